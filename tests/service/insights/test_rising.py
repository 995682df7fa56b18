from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from random import Random

import numpy as np
import pytest

from rgnn.review import Review
from rgnn_service.insights.candidates import of_shop
from rgnn_service.insights.mentions import MENTION, Mentions, reviewer_hash, vote_term
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.stores.changes import Write

END = datetime(2024, 12, 30, tzinfo=UTC)


def write(recommender, reviews):
    recommender.store.reviews.apply([Write(review) for review in reviews])


def saying(text, count, rating=2, item="juicer-14", end=END):
    return [
        Review(f"late-{n}", item, rating, text=text, time=end - timedelta(n)) for n in range(count)
    ]


def topics(found):
    return [(rise.item, rise.topic) for rise in found.rising]


def test_the_sample_shops_fault_is_the_one_thing_that_rises(whole, shop):
    found = whole.insights()
    [rise] = found.rising
    faulty = [review for review in shop if "seal leaks" in review.text]
    assert (rise.item, rise.topic, found.latest) == ("kettle-02", "seal leaks", END.date())
    assert (rise.complaints, rise.earlier_complaints) == (len(faulty), 0)
    assert rise.reviews + rise.earlier_reviews == sum(r.item == "kettle-02" for r in shop)
    assert len(rise.quotes) == 2
    assert all("seal leaks" in evidence.quote.text for evidence in rise.quotes)

    assert whole.insights(since=date(2024, 12, 20)).rising == found.rising
    assert topics(whole.insights(item="kettle-02")) == topics(found)
    assert not whole.insights(until=date(2024, 11, 30)).rising


@pytest.mark.parametrize(
    ("text", "rating", "topic"),
    [
        ("Mine came with a mouldy gasket.", 5, "mouldy gasket"),
        ("Rusty screws and scorched wiring.", 1, "rusty screws, scorched wiring"),
        ("The design is ugly.", 3, "design"),
    ],
)
def test_a_new_complaint_makes_one_entry_with_no_training(whole, text, rating, topic):
    write(whole, saying(text, 10, rating))
    first, second = whole.insights().rising
    assert (first.item, first.complaints, second.item) == ("juicer-14", 10, "kettle-02")
    assert topic in first.topic
    assert first.aspect == ("design" if topic == "design" else None)
    assert [evidence.quote.text for evidence in first.quotes] == [text]


def test_a_known_word_rises_beside_an_aspect_that_it_never_described(whole):
    usual = enumerate(["Ugly.", "The dial is awful."] * 70)
    write(whole, [Review(n, "juicer-14", 2, text=t, time=END - timedelta(5 * n)) for n, t in usual])
    write(whole, saying("The dial is ugly.", 6) + saying("An ugly dial.", 2))
    [rise] = [rise for rise in whole.insights().rising if rise.item == "juicer-14"]
    assert (rise.complaints, rise.earlier_complaints) == (6, 0)
    assert "ugly" in rise.topic and "dial" in rise.topic


def test_praise_in_new_words_is_no_complaint(whole):
    write(whole, saying("The gasket is excellent and wonderful.", 10, rating=5))
    assert topics(whole.insights()) == [("kettle-02", "seal leaks")]


def test_a_complaint_of_many_items_rises_in_the_shop_unless_one_reviewer_makes_it(whole, shop):
    items = sorted({review.item for review in shop})[:40]
    spread = [Review("ann", item, 1, text="The design is ugly.", time=END) for item in items]
    write(whole, spread)
    assert topics(whole.insights()) == [("kettle-02", "seal leaks")]
    whole.delete_user("ann")
    write(whole, [replace(review, user=f"late-{n}") for n, review in enumerate(spread)])
    assert [(r.item, r.aspect) for r in whole.insights().rising if r.item != "kettle-02"] == [
        (None, "design")
    ]


def test_mistyped_dates_count_but_move_nothing(whole):
    before = whole.insights()
    write(whole, saying("Fine.", 1, end=END + timedelta(365)))
    write(whole, saying("Fine.", 5, item="mixer-01", end=datetime(2199, 1, 9, tzinfo=UTC)))
    after = whole.insights()
    assert (after.latest, topics(after)) == (before.latest, topics(before))
    assert (after.reviews, after.undated) == (before.reviews + 6, 5)


def test_with_shuffled_dates_nothing_rises(tmp_path, shop, trained):
    kettles = [review for review in shop if review.item.startswith("kettle")]
    dates = Random(0).sample([review.time for review in kettles], len(kettles))
    with Recommender(tmp_path / "rgnn.db") as recommender:
        write(recommender, [replace(r, time=d) for r, d in zip(kettles, dates, strict=True)])
        publish(recommender.store, trained)
        found = recommender.insights()
    assert (found.reviews, found.rising) == (len(kettles), [])


def test_one_reviewer_of_many_items_neither_names_a_rise_nor_crowds_out_its_quotes(whole, shop):
    items, text = sorted({review.item for review in shop}), "The design is ugly."
    write(whole, [Review(i, i, 1, text=text, time=END - timedelta(2)) for i in items[:40]])
    write(whole, [Review("ann", i, 1, text=f"Kowalczyk {text}", time=END) for i in items[40:70]])
    found = whole.insights()
    [rise] = [rise for rise in found.rising if rise.item is None]
    assert rise.topic == "design, ugly"
    assert rise.quotes[0].quote.text == text
    [design] = [own for own in whole.insights(since=rise.since).aspects if own.aspect == "design"]
    assert rise.complaints == design.complaints


def test_reviewers_who_share_a_hash_all_count_in_the_shop():
    rows = np.zeros(60_000, MENTION)
    rows["term"][30_000:], rows["day"] = vote_term(0, -1), 1
    rows["reviewer"] = [reviewer_hash(f"user-{n}") for n in range(30_000)] * 2
    [tests] = of_shop(Mentions(["a"], np.array([0, len(rows)]), rows), [1])
    assert tests.outcome.tolist() == pytest.approx([30_000], rel=0.01)


@pytest.mark.parametrize(
    ("text", "word", "blocked"),
    [
        ("Dana Kowalczyk is a thief.", "kowalczyk", False),
        ("Fucking awful.", "fucking", False),
        ("Mine came with a mouldy gasket.", "gasket", True),
        ("The design is ugly.", "design", True),
    ],
)
def test_a_screened_answer_withholds_unfit_words_and_keeps_the_counts(whole, text, word, blocked):
    write(whole, saying(text, 10))
    if blocked:
        assert word in whole.insights(screened=True).rising[0].topic
        whole.block_word(word)
    plain, screened = (whole.insights(k=100, screened=own) for own in (False, True))
    assert word in plain.rising[0].topic
    assert word not in repr(screened).lower()
    assert topics(screened) == [("juicer-14", "[withheld]"), ("kettle-02", "seal leaks")]
    assert [a.periods for a in screened.aspects] == [a.periods for a in plain.aspects]


def test_a_rise_has_the_counts_of_each_month(whole, shop):
    [rise] = whole.insights().rising
    own = [review for review in shop if review.item == rise.item]
    months = Counter(f"{review.time:%Y-%m}" for review in own)
    leaks = Counter(f"{review.time:%Y-%m}" for review in own if "seal leaks" in review.text)
    expected = [(month, count, leaks[month]) for month, count in sorted(months.items())]
    assert [(p.period, p.reviews, p.complaints) for p in rise.periods] == expected
