import numpy as np
import pytest

from rgnn.errors import InvalidInputError
from rgnn.filters import MAX_KEYS, MAX_VALUES, ItemFilter
from rgnn.item import Item

KETTLE = Item(
    "kettle",
    categories=("Home>Kitchen >  Kettles", "Gifts"),
    brand="Großmann",
    price=19.99,
    attributes={
        "Colour": ("Red", "Steel"),
        "litres": 1.7,
        "watts": "2200",
        "code": "0042",
        "cordless": True,
        "Price": 5,
    },
)


@pytest.mark.parametrize(
    "given",
    [
        None,
        {},
        {"category": "home"},
        {"category": "Home > Kitchen"},
        {"category": "home>kitchen>kettles"},
        {"category": "Kettles"},
        {"categories": ["Gifts"]},
        {"Category": ["Toys", "Gifts"]},
        {"brand": " GROSSMANN "},
        {"price": 19.99},
        {"price": {"min": 19.99, "max": 19.99}},
        {"price": {"min": None, "max": "20"}},
        {"price": [{"max": 5}, {"min": 10}]},
        {"colour": "ｒｅｄ"},
        {"litres": "1.7", "watts": 2200, "code": "0042"},
        {"watts": {"min": np.int64(2000)}},
        {"cordless": True},
        {"cordless": "TRUE"},
    ],
)
def test_a_filter_holds(given):
    assert ItemFilter.of(given).passes(KETTLE)


@pytest.mark.parametrize(
    "given",
    [
        {"category": "Kitch"},
        {"category": "Home > Kettles"},
        {"category": "Gifts", "brand": "Acme"},
        {"price": {"max": 19.989999999}},
        {"price": {"min": 19.990000001}},
        {"price": 5},
        {"colour": {"min": 0}},
        {"code": 42},
        {"cordless": 1},
        {"cordless": False},
        {"whistles": False},
        {"weight": {"max": 100}},
    ],
)
def test_a_filter_fails(given):
    assert not ItemFilter.of(given).passes(KETTLE)


def test_an_item_without_an_entry_passes_only_an_empty_filter():
    assert ItemFilter.of({}).passes(None)
    assert not ItemFilter.of({"price": {"min": 0}}).passes(None)


def test_an_attribute_stands_in_for_a_field_that_is_not_set():
    assert ItemFilter.of({"brand": "acme"}).passes(Item("cup", attributes={"Brand": "Acme"}))


def test_a_variant_has_its_parents_values_for_the_keys_that_it_lacks():
    red = Item("kettle-red", group="kettle", price=25, attributes={"colour": "red"})
    assert ItemFilter.of({"category": "Gifts", "colour": "red", "price": 25}).passes(red, KETTLE)
    assert not ItemFilter.of({"colour": "steel"}).passes(red, KETTLE)
    assert not ItemFilter.of({"price": 19.99}).passes(red, KETTLE)


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ("category=Stout", "filter"),
        ({1: "a"}, "filter"),
        ({str(n): 1 for n in range(MAX_KEYS + 1)}, "filter"),
        ({"a": list(range(MAX_VALUES)), "b": 1}, "filter"),
        ({"brand": None}, "filter.brand"),
        ({"brand": []}, "filter.brand"),
        ({"brand": " "}, "filter.brand"),
        ({"brand": "\ud800"}, "filter.brand"),
        ({"brand": [["A"]]}, "filter.brand"),
        ({"category": {"min": 1}}, "filter.category"),
        ({"price": "cheap"}, "filter.price"),
        ({"price": True}, "filter.price"),
        ({"price": {}}, "filter.price"),
        ({"price": {"max": 5, "below": 3}}, "filter.price"),
        ({"price": {"min": 5, "max": 3}}, "filter.price"),
        ({"price": {"min": "ten"}}, "filter.price.min"),
        ({"abv": {"max": True}}, "filter.abv.max"),
        ({"abv": {"max": float("nan")}}, "filter.abv.max"),
        ({"abv": 10**400}, "filter.abv"),
    ],
)
def test_a_malformed_filter_is_refused_by_name(given, field):
    with pytest.raises(InvalidInputError) as refusal:
        ItemFilter.of(given)
    assert refusal.value.field == field
