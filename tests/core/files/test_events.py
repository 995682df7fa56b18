import io
import json
from datetime import UTC, datetime
from functools import partial

import polars as pl
import pytest

from rgnn.event import Event
from rgnn.files import check_events
from tests.core.files import shortcuts
from tests.core.files.shortcuts import SHOPS

opened = partial(shortcuts.opened, check=check_events)
refusal = partial(shortcuts.refusal, check=check_events)


def read(content, **options):
    with opened(content, **options) as checked:
        return list(checked.events())


def lines(events):
    return [(event.order, event.item) for event in events]


def at(day, hour, minute=0):
    return datetime(2024, 3, day, hour, minute, tzinfo=UTC)


def test_a_plain_table():
    assert read(SHOPS / "events.csv") == [
        Event("ann", "0042", "view", at(13, 10)),
        Event("ann", "0042", "cart", at(13, 10, 5)),
        Event("ann", "0042", "purchase", at(13, 10, 10), "1001"),
        Event("zoë", "0043", "purchase", at(25, 9), "1002"),
    ]


def test_under_our_own_names_every_value_is_an_id():
    line = '{"user": "guest", "item": "0", "type": "view"}\n'
    assert read(line) == [Event("guest", "0", "view")]


def test_the_type_is_given_or_follows_from_an_order():
    assert "--type view" in refusal("user,item\na,b\n")
    assert read("user,item\na,b\n", type="cart") == [Event("a", "b", "cart")]
    assert read("user,item,order\na,b,1\na,c,\n") == [Event("a", "b", "purchase", order="1")]
    assert "'type' is 'shoe' in 1" in refusal("user,item,type\na,b,shoe\n")


def test_only_a_purchase_needs_a_quantity():
    assert read("user,item,type,quantity\na,b,view,0\na,b,buy,0\n") == [Event("a", "b", "view")]


def test_rows_that_are_no_event_are_reported():
    rows = ["a,b,view,", "a,b,wishlist,", ",b,view,", "a,,view,", "a,b,view,soon", "a,b,refund,"]
    with opened("\n".join(["user,item,type,time", *rows, ""])) as checked:
        assert {str(cause): s.lines for cause, s in checked.files[0].skipped.items()} == {
            "another type of event": [3],
            "no user": [4],
            "no item": [5],
            "unreadable date": [6],
            "cancelled, refunded or unpaid": [7],
        }
        assert list(checked.taken_back()) == [Event("a", "b", "purchase")]


def test_a_refund_in_a_plain_table_leaves_the_orders_other_lines():
    rows = "u,a,purchase,1\nu,b,purchase,1\nu,a,refund,1\n"
    assert lines(read(f"user,item,type,order\n{rows}")) == [("1", "b")]


def test_dates_and_cuts_are_judged_as_in_reviews():
    assert "--dates day-first" in refusal("user,item,order,date\na,b,1,02/04/2024\n")
    rows = "".join(f"a,b,{k},2024-03-1{k}\n" for k in range(5))
    assert "is truncated" in refusal(f"user,item,order,date\n{rows}a,b,9,2024-03-1")


@pytest.mark.parametrize("reverse", [False, True])
def test_shopifys_lines_take_their_orders_fields_wherever_they_stand(reverse):
    frame = pl.read_csv(SHOPS / "shopify-orders.csv", infer_schema=False)
    with opened((frame.reverse() if reverse else frame).write_csv()) as checked:
        events = sorted(checked.events(), key=lambda event: (event.order, event.item))
        assert events[:2] == [
            Event("ann@example.com", "00452", "purchase", at(13, 9), "#1001"),
            Event("ann@example.com", "Wool Hat - Classic - Grey", "purchase", at(13, 9), "#1001"),
        ]
        assert [event.order for event in events[2:]] == ["#1003", "#1003", "#1005"]
        # Stored guests depend on this id.
        assert events[2].user == events[3].user == "guest-c03b99e53b7232c76948"
        taken_back = [("#1002", "00452"), ("#1002", "UMB-1"), ("#1004", "UMB-1")]
        assert sorted(lines(checked.taken_back())) == taken_back
        assert (checked.count, checked.files[0].guests) == (5, 2)


def test_of_two_exports_the_refund_holds_and_so_does_the_payment():
    header = "order_id,billing_email,product_id,status\n"
    early = f"{header}1,a@example.com,7,completed\n2,a@example.com,8,pending\n"
    late = f"{header}1,a@example.com,7,wc-refunded\n2,a@example.com,8,processing\n"
    with opened([io.StringIO(late), io.StringIO(early)]) as checked:
        assert (lines(checked.events()), lines(checked.unpaid())) == ([("2", "8")], [])


def test_woocommerce_with_one_row_a_line():
    with opened(SHOPS / "woocommerce-orders.csv") as checked:
        assert lines(checked.events()) == [("501", "POT-L"), ("501", "Tea Cosy"), ("503", "CUP")]
        assert lines(checked.unpaid()) == [("501", "CUP"), ("502", "CUP")]
    header = "order_id,billing_email,item_id,item_product_id,item_quantity,item_refunded_qty\n"
    rows = "1,a@example.com,900,12,2,-1\n1,a@example.com,901,20,1,-1\n,,902,21,1,0\n"
    assert lines(read(header + rows)) == [("1", "12"), ("1", "21")]


ORDER = {"order_number": "501", "status": "completed", "customer_id": 3}
ORDER |= {"billing_email": "ann@example.com", "order_date": "2024-03-13 10:00:00"}
LINES = [
    {"id": 900, "name": "Teapot; Large", "product_id": 12, "sku": "POT-L", "quantity": 1},
    {"id": 901, "name": "Gone", "product_id": 0, "sku": "OLD", "quantity": 2},
]
PACKED = ["|".join(f"{key}:{value}" for key, value in line.items()) for line in LINES]


@pytest.mark.parametrize(
    "cells",
    [
        {"line_item_1": PACKED[0], "line_item_2": PACKED[1], "line_item_3": ""},
        {"line_items": ";".join(PACKED)},
        {"line_items": json.dumps(LINES)},
        {"Product Item 1 id": 12, "Product Item 2 id": 0, "Product Item 2 SKU": "OLD"},
    ],
)
def test_woocommerce_with_one_row_an_order(cells):
    assert read(pl.DataFrame([ORDER | cells]).write_csv()) == [
        Event("ann@example.com", item, "purchase", at(13, 10), "501") for item in ("12", "OLD")
    ]


def test_woocommerces_rest_api():
    order = {"id": 88, "number": "501", "customer_id": 0, "billing": {"email": "ann@example.com"}}
    order |= {"date_created": "2024-03-13T11:00:00", "date_created_gmt": "2024-03-13T10:00:00"}
    orders = [
        order | {"status": "processing", "line_items": LINES[:1]},
        order | {"number": "502", "status": "failed", "line_items": LINES},
        order | {"number": "503", "status": "completed", "line_items": []},
    ]
    for content in (json.dumps(orders), json.dumps({"orders": orders}, indent=2)):
        assert read(content) == [Event("ann@example.com", "12", "purchase", at(13, 10), "501")]
