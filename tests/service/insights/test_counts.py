from collections import Counter
from datetime import UTC, date, datetime

import numpy as np
import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import Review
from rgnn.text.corpus import Corpus
from rgnn_service.insights.results import ItemCounts
from rgnn_service.stores.changes import Write


def votes_of(model, reviews):
    tokens = Corpus.of(model.analyser.many(reviews)).tokens
    votes = model.opinion_reader.read(tokens, np.array([r.rating for r in reviews])).votes()
    names = [aspect.name for aspect in model.opinion_reader.aspects]
    rows = zip(votes.review, votes.aspect, votes.tone.tolist(), strict=True)
    return [(reviews[review], names[aspect], tone) for review, aspect, tone in rows]


def test_counts_are_the_readers_votes_between_both_days(whole, shop):
    since, until = shop[2_000].time.date(), shop[2_600].time.date()
    reviews = [review for review in shop if since <= review.time.date() <= until]
    votes = votes_of(whole.model(), reviews)
    found = whole.insights(since=since, until=until, k=100)
    assert found.reviews == len(reviews)
    assert {aspect.aspect for aspect in found.aspects} == {name for _, name, _ in votes}
    assert found.aspects == sorted(found.aspects, key=lambda aspect: -aspect.complaints)

    months = Counter(f"{review.time:%Y-%m}" for review in reviews)
    sizes = Counter(review.item for review in reviews)
    for aspect in found.aspects:
        praise, complaints = (
            [r for r, *vote in votes if vote == [aspect.aspect, tone]] for tone in (1, -1)
        )
        assert (aspect.praise, aspect.complaints) == (len(praise), len(complaints))
        assert [(p.period, p.reviews) for p in aspect.periods] == sorted(months.items())
        by_month = Counter(f"{review.time:%Y-%m}" for review in complaints)
        assert Counter({p.period: p.complaints for p in aspect.periods}) == by_month
        by_item = Counter(review.item for review in complaints)
        excess = {i: n - sizes[i] * len(complaints) / len(reviews) for i, n in by_item.items()}
        worst = aspect.most_criticised
        assert all((w.complaints, w.reviews) == (by_item[w.item], sizes[w.item]) for w in worst)
        assert [excess[w.item] for w in worst] == pytest.approx(sorted(excess.values())[::-1][:5])
        for quotes, own in ((aspect.praise_quotes, praise), (aspect.complaint_quotes, complaints)):
            assert bool(quotes) == bool(own)
            assert {(q.item, q.written) for q in quotes} <= {(r.item, r.time.date()) for r in own}


def test_undated_reviews_count_far_beyond_the_window(live):
    size = 3 * live.model().window
    texts = ["The design is ugly."] * 2 + ["It arrived."] * (size - 2)
    reviews = [Review(f"{n:04}", "{x}:y", 2, text=text) for n, text in enumerate(texts)]
    live.store.reviews.apply([Write(review) for review in reviews])
    found = live.insights(item="{x}:y")
    [design] = found.aspects
    assert (found.reviews, found.undated, found.latest) == (size, size, None)
    assert (design.periods, design.most_criticised) == ([], [ItemCounts("{x}:y", size, 0, 2)])
    assert [(q.written, q.quote.text) for q in design.complaint_quotes] == [(None, texts[0])]
    assert live.insights(item="{x}:y", until=date.max).reviews == 0


def test_a_blocked_review_is_counted_and_not_quoted(whole):
    whole.add_review(Review("ann", "new", 1, text="The design is ugly."))
    assert whole.insights(item="new").aspects[0].complaint_quotes
    whole.block_review("ann", "new")
    [design] = whole.insights(item="new").aspects
    assert (design.complaints, design.complaint_quotes) == (1, [])


def test_nothing_to_count_is_an_empty_answer_and_a_bad_question_is_refused(whole):
    for empty in ({"item": "unknown"}, {"until": date.min}, {"since": date.max}):
        found = whole.insights(**empty)
        assert (found.reviews, found.aspects) == (0, [])
    backwards = {"since": date(2024, 2, 1), "until": date(2024, 1, 1)}
    for bad in (backwards, {"since": datetime.now(UTC)}, {"until": "May"}, {"k": 0}, {"item": ""}):
        with pytest.raises(InvalidInputError, match=next(iter(bad))):
            whole.insights(**bad)


def test_a_quote_is_found_without_reading_the_rest_of_its_day(live, monkeypatch):
    texts = ["The design is ugly."] + ["It arrived."] * 300
    reviews = [Review(f"{n:04}", "new", 2, text=text) for n, text in enumerate(texts)]
    live.store.reviews.apply([Write(review) for review in reviews])
    live.insights(item="new")
    read, older = [], live.store.reviews.older
    monkeypatch.setattr(live.store.reviews, "older", lambda *a: read.extend(r := older(*a)) or r)
    [design] = live.insights(item="new").aspects
    assert [own.quote.text for own in design.complaint_quotes] == texts[:1]
    assert 0 < len(read) < 20


def test_an_older_quote_stands_in_for_many_that_are_unfit(whole):
    texts = ["The design is ugly."] + ["The design is fucking ugly."] * 10
    times = [datetime(2024, 1, 1 + n, tzinfo=UTC) for n in range(len(texts))]
    whole.add_reviews([Review(n, "new", 1, text=t, time=times[n]) for n, t in enumerate(texts)])
    [design] = whole.insights(item="new").aspects
    assert (design.complaints, [q.quote.text for q in design.complaint_quotes]) == (11, texts[:1])
