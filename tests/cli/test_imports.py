import json
from pathlib import Path

from tests.core.files.shortcuts import SHOPS

PRODUCTS, ORDERS = SHOPS / "shopify-products.csv", SHOPS / "shopify-orders.csv"
SHOP = SHOPS / "judgeme-reviews.csv", "--items", PRODUCTS, "--events", ORDERS


def test_a_shops_three_exports_are_imported_at_once(rgnn):
    status, out, err = rgnn("import", *SHOP, "--scale", "1-5")
    assert (status, "Warning" in err) == (0, False)
    results = [line for line in out.splitlines() if "created" in line]
    assert results == [
        "Items: 9 created",
        "Reviews: 3 created, 3 linked to the catalogue by a handle, SKU or title",
        "Events: 5 created, 2 linked to the catalogue by a handle, SKU or title",
    ]
    again = map(json.loads, rgnn("import", *SHOP, "--json").out.splitlines())
    assert [result["stored"]["unchanged"] for result in again] == [9, 3, 5]


def test_a_dry_run_or_one_refused_file_stores_nothing(rgnn, tmp_path):
    assert rgnn("import", *SHOP, "--dry-run").out.endswith("Dry run: nothing was stored\n")
    assert rgnn("import", "--items", PRODUCTS, "--events", "missing.csv").status == 1
    for arguments in ([], ["--items", "--sync", PRODUCTS]):
        assert rgnn("import", *arguments).status == 2
    assert list(tmp_path.iterdir()) == []


def test_a_sync_is_rehearsed_and_mismatched_ids_are_pointed_out(rgnn):
    Path("all.csv").write_text("sku,price\na,1.299\nb,2\nc,3\nd,4\n")
    Path("most.csv").write_text("sku,price\na,1\nb,2\nc,3\n")
    assert rgnn("import", "--items", "all.csv", "--decimal", "comma").status == 0
    assert (
        "Would withdraw 1 item " in rgnn("import", "--sync", "--dry-run", "--items", "most.csv").out
    )
    Path("reviews.csv").write_text("user_id,product_id,sku,rating\nu,1,a,5\nu,2,b,5\nu,3,c,4\n")
    assert "add --column item='sku'" in rgnn("import", "reviews.csv", "--dry-run").err
    Path("views.csv").write_text("user,item\nu,a\n")
    assert rgnn("import", "--events", "views.csv", "--type", "view").out.endswith("1 created\n")


def test_buyers_go_by_account_if_the_reviews_beside_them_do(rgnn):
    Path("reviews.csv").write_text("comment_post_ID,user_id,rating\n7,3,5\n")
    Path("orders.csv").write_text("order_id,customer_id,billing_email,sku\n1,3,a@example.com,7\n")
    assert "user = customer_id /" in rgnn("import", "reviews.csv", "--events", "orders.csv").out
