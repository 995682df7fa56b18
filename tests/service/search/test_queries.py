import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import Review
from rgnn_service.models.publishing import publish
from rgnn_service.opinions.phrasing import LANGUAGES
from rgnn_service.recommender import Recommender
from tests.service.search.conftest import found


@pytest.mark.parametrize(
    ("query", "items"),
    [
        ("quiet", {"calm"}),
        ("QUIET!", {"calm"}),
        ("clean", {"calm"}),
        ("not clean", {"never"}),
        ("noisy", {"disco"}),
        ("not noisy", {"calm", "hushed"}),
        ("no noise", {"calm", "hushed"}),
        ("hotel without noise", {"calm", "hushed"}),
        ("sauna or wifi, not damp", {"lodge"}),
        ("breakfast", {"seaside", "far"}),
        ("great breakfast", {"seaside"}),
        ("beaches", {"calm", "seaside"}),
        ("no pets near the beach", {"calm", "seaside"}),
        ("wifi", {"hushed"}),
        ("wi fi", {"hushed"}),
        ("una habitación tranquila", {"posada"}),
        ("una habitación que no sea ruidosa", {"posada"}),
        ("sauna", {"lodge"}),
        ("mountain", {"lodge"}),
        ("pets", {"lodge"}),
        ("66", {"lodge"}),
        ("no pool", {"lodge"}),
        ("sauna or wifi or submarines", {"lodge", "hushed"}),
        ("pool", set()),
        ("garden", set()),
        ("submarine", set()),
        ("yellow submarine hotel", set()),
        ("the", set()),
        ("?!", set()),
        ("_", set()),
        ("🙂 " + "x" * 400, set()),
    ],
)
def test_what_a_query_finds(hotels, query, items):
    assert set(found(hotels, query)) == items


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("quiet hotel near the beach", "A quiet hotel near the beach.", "quiet hotel"),
        ("clean", "Quiet, and clean too.", "clean"),
        ("not clean", "The room was not clean.", "not clean"),
        ("great breakfast", "A great breakfast.", "great breakfast"),
    ],
)
def test_the_reason_quotes_what_supports_the_query(hotels, query, text, marked):
    reason = hotels.recommend(query=query).items[0].reason
    quote = reason.quote
    assert (reason.kind, quote.text, quote.text[quote.start : quote.end]) == (
        "mentioned", text, marked,
    )  # fmt: skip


def test_a_quote_leaves_out_the_clause_that_contradicts_the_query(local):
    texts = "The lobby is clean, but the bathroom is dirty.", "Ask for John, he keeps it clean."
    local.add_reviews([Review(f"u{n}", "inn", 5, text=text) for n, text in enumerate(texts)])
    quotes = {pick.item: pick.reason.quote for pick in local.recommend(query="clean").items}
    assert quotes["inn"].text == "The lobby is clean…"


def test_the_sentence_counts_reviewers_or_cites_the_listing_in_every_language(hotels):
    def texts(query):
        return [hotels.recommend(query=query, lang=lang).items[0].reason.text for lang in LANGUAGES]

    assert texts("quiet")[0] == "Reviews mention “quiet” (3)."
    assert texts("great breakfast")[0] == "Reviews mention “great breakfast” (1)."
    assert texts("sauna")[0] == "The shop's listing mentions “sauna”."
    assert len({*texts("quiet"), *texts("sauna"), *texts("beach")}) == 3 * len(LANGUAGES)


@pytest.mark.parametrize(("query", "item"), [("beach", "seaside"), (" cafe LODGE-66", "lodge")])
def test_an_exact_title_comes_first(hotels, query, item):
    pick = hotels.recommend(query=query).items[0]
    assert (pick.item, pick.reason.kind) == (item, "title")


def test_filters_exclusions_and_pages_apply(hotels):
    assert found(hotels, "beach", filter={"price": {"min": 100}}) == ["calm"]
    assert found(hotels, "beach", exclude=["seaside"]) == ["calm"]
    whole = found(hotels, "hotel")
    assert len(whole) == 4
    assert [item for n in range(5) for item in found(hotels, "hotel", offset=n, k=1)] == whole


def test_a_variant_that_passes_a_filter_matches_through_its_parent(local):
    for beds in 1, 2:
        local.update_item(f"calm/{beds}", group="calm", attributes={"beds": beds})
    assert found(local, "quiet") == ["calm"]
    [pick] = local.recommend(query="quiet", filter={"beds": 2}).items
    assert (pick.item, pick.reason) == ("calm/2", local.recommend(query="quiet").items[0].reason)


def test_a_shop_without_reviews_is_searched_by_its_catalogue(tmp_path, trained):
    with Recommender(tmp_path / "shop.db") as shop:
        shop.update_item("dry", title="Limonade", description="Sie ist ganz ohne Zucker gemacht.")
        shop.update_item("sweet", title="Limonade", description="Sie ist mit viel Zucker gemacht.")
        publish(shop.store, trained)
        assert found(shop, "Limonade ohne Zucker") == ["dry"]
        assert found(shop, "Zucker") == ["sweet"]


def test_a_user_finds_what_they_own_and_reorders_only_what_matches(hotels):
    assert found(hotels, "quiet", "calm-0", items=["calm"]) == ["calm"]
    orders = {tuple(found(hotels, "hotel", items=[item])) for item in found(hotels, "hotel")}
    assert len(orders) > 1
    assert {frozenset(order) for order in orders} == {frozenset(found(hotels, "hotel"))}


def test_a_blank_query_is_none_and_a_long_one_is_refused(hotels):
    assert hotels.recommend(query=" ") == hotels.recommend()
    with pytest.raises(InvalidInputError, match="query"):
        hotels.recommend(query="quiet " * 100)


def test_one_reviewer_cannot_stuff_an_item_to_the_top(local):
    local.add_review(Review("owner", "dump", 5, text="Quiet hotel near the beach. " * 100))
    assert found(local, "quiet hotel near the beach")[0] == "calm"
    assert found(local, "quiet") == ["calm", "dump"]


def test_one_reviewer_cannot_put_a_name_or_a_slur_on_a_page(local):
    local.add_review(Review("troll", "calm", 1, text="Gregor Vanterpool works in this shithole."))
    [pick] = local.recommend(query="Gregor Vanterpool").items
    assert (pick.reason.text, pick.reason.quote) == ("Reviews mention what you searched for.", None)
    assert not found(local, "shithole")


def test_of_equal_matches_the_one_that_is_like_the_leaders_goes_first(local):
    def written(item, text, count):
        return [Review(f"{item}-{n}", item, 5, text=text) for n in range(count)]

    kettle, toaster = "This kettle boils water for tea.", "This toaster browns bread and bagels."
    leaders = [r for n in range(10) for r in written(f"kettle-{n}", f"{kettle} It is teal.", 3)]
    local.add_reviews([*leaders, *written("a", toaster, 3), *written("b", kettle, 3)])
    local.add_reviews([Review("ann", item, 5, text="It is teal.") for item in "ab"])
    *_, kettle, toaster = local.recommend(query="teal", k=20).items
    assert (kettle.item, toaster.item) == ("b", "a")
    assert kettle.score > toaster.score + 0.1  # The usual score could add no more than this.
