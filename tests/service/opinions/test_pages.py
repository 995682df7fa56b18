from base64 import urlsafe_b64decode
from dataclasses import replace
from datetime import timedelta, timezone

import orjson
import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import Review, newest_first
from rgnn_service.recommender import Recommender
from tests.service.http.servers import in_process
from tests.service.stores.steps import day


def pages(recommender, *item, cursor=None, **options):
    while True:
        page = recommender.reviews(*item, cursor=cursor, **options)
        yield page
        if not (cursor := page.next):
            return


def ids(found):
    return [review.id for page in found for review in page.reviews]


def guest(n, text="", on=1):
    return Review(f"guest-{n:03}@x.test", "inn", 3, text=text, time=day(on), lang="en", id=f"{n}")


def test_totals_agree_with_the_items_page_and_each_review_marks_the_aspect(recommender, reviewed):
    page = reviewed(
        (5, "🙂 The room was clean. The staff were rude."),
        (2, "A dirty room. Yes, the room was dirty."),
        (4, "Friendly staff, but a dirty room."),
        (3, "We had a room."),
    )
    assert len(page.aspects) == 2
    for aspect in page.aspects:
        for tone, stance in (("praise", aspect.praise), ("complaint", aspect.complaints)):
            found = recommender.reviews("inn", aspect=aspect.name.title(), tone=tone)
            assert found.total == len(found.reviews) == stance.reviews
            assert {quote.id for quote in stance.quotes} <= set(ids([found]))
            for review in found.reviews:
                [span] = review.text.spans
                assert (review.text.text[span.start : span.end], span.tone) == (aspect.name, tone)
    assert recommender.reviews("inn").total == page.reviews == 4
    assert recommender.reviews("inn", aspect="room").total == 3
    assert recommender.reviews("inn", tone="praise").total == 2
    assert recommender.reviews("inn", aspect="sauna").total == 0
    assert recommender.reviews("inn", lang="es").total == 0


def test_a_filter_reaches_past_the_window_one_window_at_a_time(recommender):
    recommender.model().window = 10
    reviews = [guest(n, "" if n % 12 else "The room was dirty.", on=n // 7) for n in range(50)]
    recommender.add_reviews(reviews)
    found = list(pages(recommender, "inn", aspect="room", k=2))
    assert [ids([page]) for page in found] == [["48"], ["36"], ["24"], ["12"], ["0"]]
    assert [page.reviews[0].counted for page in found] == [True] + [False] * 4
    assert {(page.total, page.reviews_read) for page in found} == {(1, 10)}
    assert recommender.item("inn").complaints[0].reviews == 1


def test_since_counts_as_insights_do_and_reads_no_further_back(recommender):
    recommender.model().window = 10
    reviews = [guest(n, "The room was dirty.", on=n) for n in range(40)]
    # In its own zone, this one was written on the first day that is asked for.
    eve = (day(27) - timedelta(hours=1)).astimezone(timezone(timedelta(hours=9)))
    odd = {"early": eve, "mistyped": day(40_000)}
    recommender.add_reviews(reviews + [replace(reviews[0], user=u, time=t) for u, t in odd.items()])

    found = list(pages(recommender, "inn", aspect="room", since=day(27).date()))
    assert [len(page.reviews) for page in found] == [9, 4]
    assert ids(found) == [f"{n}" for n in range(39, 26, -1)]
    lately = day(35).date()
    [room] = recommender.insights(item="inn", since=lately).aspects
    page = recommender.reviews("inn", since=lately)
    assert (page.total, room.complaints, page.next) == (5, 5, None)


@pytest.mark.parametrize("wanted", [{}, {"aspect": "room"}])
@pytest.mark.parametrize("k", [4, 10])
def test_writes_between_pages_neither_repeat_nor_skip_a_review(recommender, wanted, k):
    recommender.model().window = 10
    reviews = newest_first(guest(n, "The room was dirty.", on=n // 9) for n in range(25))
    recommender.add_reviews(reviews)
    seen = []
    for n, page in enumerate(pages(recommender, "inn", k=k, **wanted)):
        seen += ids([page])
        recommender.delete_user(guest(int(seen[-1])).user)
        recommender.add_reviews([guest(100 + 2 * n + m, "A dirty room.", on=2) for m in (0, 1)])
    assert seen == [review.id for review in reviews]


@pytest.mark.parametrize("wanted", [{}, {"aspect": "room"}])
def test_a_page_of_very_many_sentences_ends_early_and_skips_no_review(recommender, wanted):
    lengths = 3_500, 1_400, 1_400, 1_400, 1
    reviews = [guest(n, "The room was dirty. " + "a. " * count) for n, count in enumerate(lengths)]
    recommender.add_reviews(reviews)
    found = list(pages(recommender, "inn", **wanted))
    assert [len(page.reviews) for page in found] == [3, 1, 1]
    assert ids(found) == [review.id for review in newest_first(reviews)]


def test_a_cursor_hides_the_author_and_opens_only_its_own_history(recommender, tmp_path):
    recommender.add_reviews([guest(n) for n in range(3)])
    page = recommender.reviews("inn", k=1)
    assert b"guest" not in orjson.dumps(page) + urlsafe_b64decode(page.next)
    with Recommender(tmp_path / "shop.db") as replica:
        assert ids([replica.reviews("inn", cursor=page.next)]) == ["1", "0"]
    for item, cursor in [("other", page.next), ("inn", page.next[4:]), ("inn", "é"), ("inn", "A")]:
        with pytest.raises(InvalidInputError, match="cursor"):
            recommender.reviews(item, cursor=cursor)


def test_what_is_unfit_to_show_is_left_out_and_its_review_still_counts(recommender, reviewed):
    reviewed(
        (1, "What a shit place. Fuck it. The room was dirty. Write to ann@example.com now."),
        (1, "The room was dirty."),
        (1, "The room was awful."),
    )
    recommender.block_review("author-en-1", "inn")
    page = recommender.reviews("inn", aspect="room")
    found = {review.id: (review.text.text, review.withheld) for review in page.reviews}
    assert found == {
        "en0": ("[…] The room was dirty. Write to [e-mail] now.", True),
        "en1": ("", True),
        "en2": ("The room was awful.", False),
    }
    marks = [r.text.text[s.start : s.end] for r in page.reviews for s in r.text.spans]
    assert (page.total, marks) == (3, ["room", "room"])
    whole = recommender.reviews("inn", unscreened=True).reviews
    assert [review.text.text[:12] for review in whole] == ["The room was"] * 2 + ["What a shit "]
    assert not any(review.withheld or "ann@" in review.text.text for review in whole)


def test_a_history_and_unscreened_text_need_a_key_that_writes(recommender, reviewed, tmp_path):
    reviewed((5, "The room was clean."))
    with in_process(tmp_path / "shop.db", api_key="writer", read_key="reader") as api:

        def get(query, key):
            return api.get(f"/reviews?{query}", headers={"Authorization": f"Bearer {key}"})

        assert get("item=inn&aspect=room&tone=praise", "reader").json()["total"] == 1
        for query in ("user=author-en-0", "k=1&%75ser=author-en-0", "item=inn&unscreened=1"):
            assert get(query, "reader").status_code == 403
        assert get("user=author-en-0", "writer").json()["reviews"][0]["item"] == "inn"


@pytest.mark.parametrize(
    ("field", "options"),
    [
        ("item", {"item": None}),
        ("item", {"user": "ann"}),
        ("tone", {"tone": "angry"}),
        ("k", {"k": 101}),
        ("lang", {"lang": "Spanish"}),
        ("since", {"since": day(1)}),
    ],
)
def test_a_bad_request_names_its_field(recommender, field, options):
    with pytest.raises(InvalidInputError) as refusal:
        recommender.reviews(**{"item": "inn"} | options)
    assert refusal.value.field == field


def marks(review):
    return [review.text.text[span.start : span.end] for span in review.text.spans]


def test_a_keyword_leads_to_as_many_reviews_as_it_counts(recommender, reviewed):
    reviewed(
        (5, "Clean rooms, and a clean bed."),
        (2, "The room was not clean."),
        (1, "The pool was not clean. The bed was not comfortable."),
        (3, "The bed was not very comfortable."),
    )
    keywords = recommender.item("inn", k=20).keywords
    assert "not comfortable" in [keyword.word for keyword in keywords]
    for keyword in keywords:
        assert recommender.reviews("inn", word=keyword.word).total == keyword.reviews, keyword.word
    found = recommender.reviews("inn", word="Room, clean").reviews
    assert sorted(map(marks, found)) == [["Clean", "rooms", "clean"], ["room", "clean"]]
    assert recommender.reviews("inn", word="the").total == 0


def test_a_quote_leads_to_its_review(recommender, reviewed):
    page = reviewed((2, "We came late and, although the pool was lovely, the room was dirty " * 4))
    quotes = [opinion.quote for opinion in page.praise + page.complaints]
    assert any("…" in quote.text for quote in quotes)
    for quote in quotes:
        [found] = recommender.reviews("inn", quote=quote.text).reviews
        assert marks(found) == [quote.text.strip("… ")]
    assert recommender.reviews("inn", quote="…").total == 0


def test_a_search_does_not_tell_what_a_withheld_sentence_says(recommender, reviewed):
    reviewed((1, "The room was dirty. Ask Kowalczyk about the pool."))
    for sought in ({"word": "kowalczyk"}, {"word": "pool"}, {"quote": "Ask Kow"}):
        assert recommender.reviews("inn", **sought).total == 0
        assert recommender.reviews("inn", **sought, unscreened=True).total == 1


def test_moderation_names_the_authors_and_pages_through_blocked_and_hidden_reviews(recommender):
    reviews = [guest(n, "The room was dirty.", on=n // 2) for n in range(9)]
    recommender.add_reviews(reviews)
    for review in reviews[:5]:
        recommender.set_hidden(review.user, "inn", True)
    recommender.block_review(reviews[6].user, "inn")

    def listed(which):
        found = pages(recommender, "inn", moderation=which, k=2)
        return [(r.id, r.moderation.blocked, r.moderation.hidden) for p in found for r in p.reviews]

    assert listed("hidden") == [(f"{n}", False, True) for n in (4, 3, 2, 1, 0)]
    assert listed("blocked") == [("6", True, False)]
    assert listed("shown") == [(f"{n}", n == 6, False) for n in (8, 7, 6, 5)]
    [own] = recommender.reviews(user=reviews[0].user, moderation="hidden").reviews
    assert own.moderation.user == reviews[0].user
    assert {review.moderation for review in recommender.reviews("inn").reviews} == {None}
