import io
from functools import partial

import polars as pl
import pytest

from rgnn.errors import InvalidInputError
from rgnn.files import UnusableFileError, check, check_items
from rgnn.item import Item
from tests.core.files import shortcuts
from tests.core.files.shortcuts import SHOPS

opened = partial(shortcuts.opened, check=check_items)
skips = partial(shortcuts.skips, check=check_items)
refusal = partial(shortcuts.refusal, check=check_items)


def read(content, **options):
    with opened(content, **options) as checked:
        return {item.item: item for item in checked.items()}


def prices(*cells, **options):
    rows = "".join(f"{k}\t{cell}\n" for k, cell in enumerate(cells))
    return [item.price for item in read(f"item\tprice\n{rows}", **options).values()]


def test_other_columns_become_attributes_and_a_category_is_one():
    assert read(SHOPS / "items.csv")["0043"] == Item(
        "0043",
        available=False,
        title="Café Pale",
        description='Light "table" beer.',
        categories=("Ale, Pale",),
        brand="Hill Brewery",
        price=1299,
        attributes={"abv": 3.5, "added": "2024-03-14"},
    )


def test_a_frame_keeps_its_lists_and_nested_attributes():
    row = {"item": 7, "categories": ["A>B", "C, D"], "attributes": {"vegan": True, "fit": ["S"]}}
    assert read(pl.DataFrame([row]))["7"] == Item(
        "7", categories=("A > B", "C, D"), attributes={"vegan": True, "fit": ("S",)}
    )


def test_a_key_that_a_record_lacks_stays_and_a_null_clears():
    lines = '{"item": "a", "price": 3}\n{"item": "b", "title": null, "abv": null}\n'
    with opened(lines) as checked:
        assert dict(checked.updates()) == {
            "a": {"price": 3},
            "b": {"title": None, "attributes": {"abv": None}},
        }


def test_an_api_answer_is_unwrapped():
    product = '{"id": 5, "name": "Mug", "categories": [{"name": "Cups"}], "images": [{"src": "m"}]}'
    assert read(f'{{"products": [{product}], "total": 1}}') == {
        "5": Item("5", title="Mug", categories=("Cups",), image="m")
    }


@pytest.mark.parametrize(
    ("cell", "price"),
    [
        *[(cell, 1299) for cell in ("1.299,00 €", "$1,299.00", "1\u202f299,00\xa0zł", "1.299 €")],
        *[
            (cell, 1299)
            for cell in ("CHF 1'299.-", "¥1,299", "Rs. 1,299", "1299,- kr", "1.299E+03")
        ],
        *[(cell, 12.5) for cell in ("12.50 USD", "12,5", "R$ 12,50", "EUR12.50", "12.500 KWD")],
        ("₹1,29,900", 129_900),
        ("0,125", 0.125),
        ("Free", 0),
        ("n/a", None),
    ],
)
def test_prices_as_people_write_them(cell, price):
    assert prices(cell) == [price]


def test_other_prices_or_an_option_settle_a_doubtful_one():
    assert prices("1.299", "4,50") == [1299, 4.5]
    assert prices("1.299", "4.50") == [1.299, 4.5]
    assert prices("1.299", "45", decimal="comma") == [1299, 45]
    assert "could be 1.299 or 1299; add --decimal" in refusal("item,price\na,1.299\nb,45\n")


@pytest.mark.parametrize("cell", ["10-20", "from 5", "-4", "1.2.3", "1e999", "9" * 400])
def test_a_row_with_an_unreadable_price_is_skipped_but_still_listed(cell):
    content = f"item,price\na,{cell}\nb,1\n"
    assert skips(content) == {"unreadable price": [2]}
    with opened(content) as checked:
        assert checked.lists("a") and not checked.unidentified


def test_only_columns_of_quantities_hold_numbers():
    header = "item;abv;weight;zip;part;barcode;model;vegan"
    rows = ["a;5,2 %;1.250;10115;007;40063;XPS 13;TRUE", "b;n/a;0,5;20095;12;40064;XPS 15;false"]
    found = read("\n".join([header, *rows, "c;6;?;;;;13;", ""]))
    assert found["a"].attributes == {
        **{"abv": 5.2, "weight": 1250, "zip": "10115", "part": "007", "barcode": "40063"},
        **{"model": "XPS 13", "vegan": True},
    }
    assert (found["b"].attributes.get("abv"), found["c"].attributes) == (
        None,
        {"abv": 6, "model": "13"},
    )


def test_a_long_attribute_is_left_out_and_its_item_kept():
    with opened(f"item,title,story\na,Mug,{'x' * 501}\n") as checked:
        assert list(checked.items()) == [Item("a", title="Mug")]
        assert "1 value of 'story' left out" in "\n".join(checked.describe())


def test_availability_comes_from_flags_statuses_and_stock():
    rows = ["a,active,no,3", "b,draft,no,3", "c,active,yes,3", "d,,,0", "e,soon,no,1"]
    content = "\n".join(["item,status,discontinued,stock", *rows, ""])
    assert [item.available for item in read(content).values()] == [True, False, False, False]
    assert skips(content) == {"unknown availability": [6]}
    assert read(content, published=["soon"])["e"].available
    assert read("item,status\na,vintage\n")["a"].attributes == {"status": "vintage"}


def test_ids_get_the_same_care_as_in_reviews():
    assert list(read("id,title\n1.0,A\n2.0,B\nnan,C\n")) == ["1", "2"]
    assert skips("sku,title\n007,A\n8.48313E+12,B\n") == {"id rounded by a spreadsheet": [3]}
    assert "mostly unusable" in refusal("sku,title\n8.48313E+12,B\n")
    assert "--strict refuses it" in refusal("sku,title\n1,A\n,B\n", strict=True)


def test_a_row_with_an_impossible_id_is_skipped():
    rows = [r'{"Handle": "\ud800", "Variant Price": 1}', '{"Handle": "mug", "Variant Price": 1}']
    assert skips("\n".join(rows)) == {"invalid field": [1]}


def test_a_sheets_total_is_no_item():
    assert list(read("sku,name,price\nTotal,Total Eclipse,3\nb,Moon,4\nTOTAL,,7\n")) == [
        "Total",
        "b",
    ]


def test_a_later_row_of_an_item_adds_to_an_earlier_one():
    files = [io.BytesIO(b"item,title,abv\na,Ale,5\n"), io.BytesIO(b"item,price,ibu\na,3,40\n")]
    assert read(files) == {"a": Item("a", title="Ale", price=3, attributes={"abv": 5, "ibu": 40})}


def test_a_file_that_is_cut_in_its_last_cell_is_refused():
    rows = "".join(f"{k},12.50\n" for k in range(30))
    assert "is truncated" in refusal(f"item,price\n{rows}x,12")
    assert read(f"item,price\n{rows}x,13.50")["x"].price == 13.5


def test_files_of_the_wrong_kind_are_refused_with_the_way_out():
    assert "looks like reviews or events" in refusal(SHOPS / "judgeme-reviews.csv")
    assert "looks like reviews or events" in refusal(SHOPS / "events.csv")
    with pytest.raises(UnusableFileError, match="put --items or --events before each file"):
        check(SHOPS / "shopify-orders.csv")
    with pytest.raises(InvalidInputError, match="the fields are item, title"):
        opened(SHOPS / "items.csv", columns={"rating": "abv"})


def test_shopify_gives_a_product_and_a_variant_for_each_sku():
    found = read(SHOPS / "shopify-products.csv")
    assert found["rain-coat"] == Item(
        "rain-coat",
        title="Rain Coat",
        description="Keeps you dry & warm. Taped seams",
        categories=("Coats", "Apparel & Accessories > Clothing"),
        brand="Drizzle",
        price=89,  # The cheapest is sold out.
        url="/products/rain-coat",
        image="https://example.com/coat.jpg",
        attributes={"tags": ("rain", "autumn"), "size": ("M", "L"), "colour": ("Red", "Blue")}
        | {"variants": ("00451", "00452", "00453")},
    )
    large = found["00453"]
    assert (large.title, large.group, large.price) == ("Rain Coat - L / Blue", "rain-coat", 95.5)
    assert (large.attributes["size"], large.image) == ("L", "https://example.com/blue.jpg")
    assert large.description == found["rain-coat"].description
    assert found["wool-hat"].attributes == {"colour": ("Grey", "Green")}
    assert (found["UMB-1"].title, found["UMB-1"].given().get("attributes")) == ("Umbrella", None)
    unavailable = {item.item for item in found.values() if not item.available}
    assert (len(found), unavailable) == (9, {"00451", "old-boots", "BOOT-1"})


def test_shopifys_new_headers_and_any_order_of_rows_give_the_same():
    frame = pl.read_csv(SHOPS / "shopify-products.csv", infer_schema=False)
    new = {
        "Handle": "URL handle",
        "Body (HTML)": "Description",
        "Published": "Published on online store",
        "Variant SKU": "SKU",
        "Variant Inventory Tracker": "Inventory tracker",
        "Variant Inventory Qty": "Inventory quantity",
        "Variant Inventory Policy": "Continue selling when out of stock",
        "Variant Price": "Price",
        "Image Src": "Product image URL",
        "Variant Image": "Variant image URL",
    }
    expected = read(SHOPS / "shopify-products.csv")
    assert read(frame.rename(new).write_csv()) == expected
    assert read(frame.sort("Title", maintain_order=True).write_csv())["00453"] == expected["00453"]


def test_woocommerce_joins_variations_by_id_or_sku():
    path = SHOPS / "woocommerce-products.csv"
    found = read(path)
    assert found["12"] == Item(
        "12",
        title="Teapot",
        description="Pours well. Glazed clay. Holds heat.",
        categories=("Kitchen > Pots, Pans & Kettles", "Gifts"),
        brand="Potter",
        price=29.5,
        url="/?p=12",
        image="https://example.com/pot.jpg",
        attributes={"sku": "POT", "weight": 0.8, "tags": ("tea", "clay")}
        | {"size": "Large", "brand": "Potter", "variants": ("13", "14")},
    )
    small, large = found["13"], found["14"]
    assert (small.group, small.available, large.group, large.available) == ("12", False, "12", True)
    assert (large.categories, large.attributes["sku"]) == (found["12"].categories, "POT-L")
    assert (found["20"].price, found["20"].categories) == (6, ())  # Its sale is over.
    assert not found["21"].available
    assert skips(path) == {"a variant of a product that is not in the file": [7]}


def test_woocommerce_in_the_sites_language():
    header = "ID,Typ,Artikelnummer,Name,Veröffentlicht,Vorrätig?,Regulärer Preis"
    header += ",Übergeordnetes Produkt,Attribut 1 Name,Attribut 1 Wert(e)"
    rows = [
        "1,variable,K,Kanne,1,1,,,Farbe,Rot",
        '2,variation,,Kanne - Rot,1,0,"24,90",K,Farbe,Rot',
    ]
    found = read("\n".join([header, *rows, ""]))
    assert (found["2"].available, found["1"].price, found["2"].group) == (False, 24.9, "1")


LAMP = Item(
    "0071",
    title="Desk Lamp & Bulb",
    description="Bright café light.",
    categories=("Home > Lamps", "Office"),
    brand="Lumen",
    price=1299,
    url="https://example.com/lamp?a=1&b=2",
    image="https://example.com/w_200,h_200/lamp.jpg",
    group="lamp",
    attributes={"gtin": "4006381333931", "color": "Brass"},
)
FEED = (SHOPS / "google.xml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "content",
    [
        FEED,
        f"\n\n{FEED}",
        FEED.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        FEED.replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
    ids=["plain", "after empty lines", "Latin-1", "UTF-16"],
)
def test_a_google_feed(content):
    assert read(content) == {"0071": LAMP, "0072": Item("0072", False, "Bulb", price=9.5)}


def test_shopifys_inventory_export_is_not_taken_for_its_products():
    header = "Handle,Title,Option1 Value,SKU,HS Code,COO,Location,Available"
    assert "export of products" in refusal(f"{header}\ncoat,Coat,S,C-S,,,Shop,0\n")


def test_woocommerces_rest_api_lists_categories_as_objects():
    product = '{"id": 1, "type": "simple", "tax_status": "none", "categories": [{"name": "Pots"}]}'
    assert read(f"[{product}]")["1"].categories == ("Pots",)


def test_a_google_feed_as_atom_or_as_a_table():
    atom = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">
        <entry><id>urn:1</id><g:id>a</g:id><title>Mug</title><summary>Big.</summary>
        <link href="https://example.com/a"/><link rel="edit" href="https://example.com/x"/>
        <g:availability>preorder</g:availability></entry></feed>"""
    mug = Item("a", title="Mug", description="Big.", url="https://example.com/a")
    assert read(atom) == {"a": mug}
    table = "id\timage link\tproduct type\nb\tb.jpg\tA > B,C > D\nc\t\tFood, Drink > Tea\n"
    assert [item.categories for item in read(table).values()] == [
        ("A > B", "C > D"),
        ("Food, Drink > Tea",),
    ]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rss>&b;</rss>', "an entity"),
        ('<!DOCTYPE rss [<!ENTITY a SYSTEM "other.txt">]><rss>&a;</rss>', "an entity"),
        (FEED[:-40], "is truncated"),
        (FEED.replace("&amp;", "&"), "not valid XML at line 11"),
        ("<rss>" + "<a>" * 200, "nests over 100 deep"),
        (f"<rss><item><title>{'x' * 2_200_000}", "over the limit"),
        ('<?xml version="1.0"?><shop/>', "has no <item> or <entry>"),
    ],
    ids=["expansion", "external", "cut", "ampersand", "deep", "long", "other"],
)
def test_an_unsafe_or_broken_feed_is_refused(content, problem):
    assert problem in refusal(content)
