"""However a shop is cut into parts, they hold what one table of it would."""

from dataclasses import replace

import numpy as np
import pytest

from rgnn.model.ratings import Ratings
from rgnn.partitions import parts
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import SIDES, Review, newest_first
from rgnn.text.analysis import Analyser
from rgnn_training.data.languages import stop_words

analyse = Analyser(stop_words(), ("en",))


def keywords(corpus, row):
    return corpus.spellings[corpus.forms[corpus.starts[row] : corpus.starts[row + 1]]].tolist()


@pytest.mark.parametrize("count", [0, 3, 300])
def test_each_part_has_all_of_its_owners_reviews_in_the_shops_order(shop, monkeypatch, count):
    monkeypatch.setattr("rgnn.partitions.reviews._REVIEWS_A_PIECE", 1)
    # Without dates, the ids decide the order.
    reviews = [r if k % 3 else replace(r, time=None) for k, r in enumerate(shop[:count])]
    found, ordered = PartitionedReviews.of(reviews, analyse), newest_first(reviews)
    assert list(found.ratings.pairs()) == [(r.user, r.item) for r in ordered]
    assert found.ratings.ids == Ratings.of(ordered).ids
    assert found.keywords.tolist() == [len(analyse(r).words) for r in ordered]
    for side in SIDES:
        rows = [part.rows for part in found.parts[side]]
        assert sorted(np.concatenate(rows)) == list(range(count))
        for number, part in enumerate(found.parts[side]):
            assert (found.part_of[side][part.numbers[side]] == number).all()
            own = [ordered[row] for row in part.rows]
            assert list(part.table.ratings.pairs()) == [(r.user, r.item) for r in own]
            assert part.table.ratings.values.tolist() == [r.rating for r in own]
            for row, review in enumerate(own):
                expected = [word.spelling for word in analyse(review).words]
                assert keywords(part.table.corpus, row) == expected


def test_a_partition_that_changed_before_it_was_read_again_keeps_its_rows():
    ann, bob = Review("ann", "bag", 5, text="Sturdy zipper"), Review("bob", "bag", 1, text="Leaks")
    first = PartitionedReviews.of([ann, bob], analyse)
    rows = np.arange(2)
    share = parts.Share(rows, *first.ratings.take(rows), first.written)
    _, [again] = parts.read([Review("cy", "bag", 3, text="Heavy"), ann], analyse)
    _, [part, _] = parts.split(again, analyse, share, 1)
    assert list(part.table.ratings.pairs()) == [("bob", "bag"), ("ann", "bag")]
    assert [keywords(part.table.corpus, row) for row in rows] == [[], ["sturdy", "zipper"]]


def test_a_review_that_has_gone_from_an_amended_part_takes_nobody_elses_words():
    ann, bob = Review("ann", "bag", 5, text="Sturdy zipper"), Review("bob", "bag", 1, text="Leaks")
    first, edited = PartitionedReviews.of([ann], analyse), replace(ann, text="Rusty")
    dropped, rows = np.ones(1, bool), np.arange(2)
    amended = first.amended(dropped, ["bag"], lambda _: [edited, bob], analyse)
    share = parts.Share(rows, *amended.ratings.take(rows), amended.written)
    _, [again] = parts.amend(first.parts["item"][0], dropped, lambda _: [edited], ["bag"])
    _, [part, _] = parts.split(again, analyse, share, 1)
    assert [keywords(part.table.corpus, row) for row in rows] == [[], ["rusty"]]
