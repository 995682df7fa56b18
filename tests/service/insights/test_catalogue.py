import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import Review


def test_a_category_counts_its_items_and_their_variants(live):
    live.update_item("a", categories=["Home > Lamps"], title="Desk lamp")
    live.update_item("a-red", group="a")
    live.update_item("b", categories=["Home > Rugs"], title="Rug")
    items = "a", "a-red", "b", "unlisted"
    live.add_reviews([Review("ann", item, 1, text="The design is ugly.") for item in items])

    found = live.insights(category="lamps")
    assert {own.item for own in found.aspects[0].most_criticised} == {"a", "a-red"}
    assert (found.category, found.reviews, found.titles) == ("lamps", 2, {"a": "Desk lamp"})
    counts = {"Home": 3, "Home>Rugs": 1, "Garden": 0}
    assert {name: live.insights(category=name).reviews for name in counts} == counts
    assert [live.insights(category="Rugs", item=item).reviews for item in "ab"] == [0, 1]


@pytest.mark.parametrize("category", [" ", ">", 7, "x" * 501], ids=["blank", "mark", "7", "long"])
def test_a_bad_category_is_refused_by_name(whole, category):
    with pytest.raises(InvalidInputError) as refused:
        whole.insights(category=category)
    assert refused.value.field == "category"


def test_each_listed_category_is_one_that_a_filter_finds(live):
    live.update_item("a", categories=["Home > Lamps"])
    live.update_item("b", categories=["Home>Rugs", "Sale"])
    names = live.categories()
    assert (names[0], sorted(names)) == ("Home", ["Home", "Lamps", "Rugs", "Sale"])
    assert all(live.recommend(filter={"category": name}).items for name in names)
