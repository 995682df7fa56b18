import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.arrays import SORTED_GROUPS, sort_pairs
from rgnn.model.ratings import Ratings
from rgnn.model.review_table import ReviewTable
from rgnn.review import SIDES
from rgnn.text.analysis import Analyser
from rgnn.text.corpus import Corpus
from rgnn_training.data.languages import stop_words

analyse = Analyser(stop_words(), ("en",))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, SORTED_GROUPS - 1]), st.sampled_from([0, 1, 2**31 - 1]))
    )
)
def test_packed_pairs_sort_as_tuples_do_up_to_their_limits(pairs):
    order, is_new = sort_pairs(*np.array(pairs, np.int64).reshape(-1, 2).T)
    assert order.tolist() == sorted(range(len(pairs)), key=pairs.__getitem__)
    assert [pairs[k] for k in order[is_new]] == sorted(set(pairs))


def assert_alike(table, reviews):
    ordered = reviews
    corpus, ratings = Corpus.of(map(analyse, ordered)), Ratings.of(ordered)
    for column in ("starts", "positions", "negated", "in_title", "first_use"):
        assert np.array_equal(getattr(table.corpus, column), getattr(corpus, column))
    assert np.array_equal(table.corpus.keys[table.corpus.words], corpus.keys[corpus.words])
    assert np.array_equal(
        table.corpus.spellings[table.corpus.forms], corpus.spellings[corpus.forms]
    )
    assert table.written.tolist() == [review.written for review in ordered]
    assert table.ratings.ids == ratings.ids
    assert np.array_equal(table.ratings.values, ratings.values)
    assert all(np.array_equal(table.ratings.index[s], ratings.index[s]) for s in SIDES)


@pytest.mark.parametrize("count", [0, 300])
def test_a_stream_in_blocks_reads_as_the_whole_list(shop, count, monkeypatch):
    shuffled = [shop[k] for k in np.random.default_rng(0).permutation(count)]
    with monkeypatch.context() as patch:
        patch.setattr("rgnn.text.corpus._REVIEWS_A_BLOCK", 7)
        table = ReviewTable.of(shuffled, analyse)
    assert_alike(table, shuffled)


def test_a_review_holds_each_of_its_words_once(shop):
    analyses = [analyse(review) for review in shop[:50]]
    corpus = Corpus.of(analyses)
    for analysis, row in zip(analyses, corpus.holds.toarray(), strict=True):
        assert set(corpus.keys[row == 1].tolist()) == {word.key for word in analysis.words}
        assert row.max(initial=0) <= 1
