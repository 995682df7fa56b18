import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.arrays import SORTED_GROUPS, sort_pairs
from rgnn.model.config import GraphConfig
from rgnn.model.ratings import Ratings
from rgnn.model.review_table import ReviewTable
from rgnn.progress import silent
from rgnn.review import SIDES, newest_first
from rgnn.text.corpus import Corpus
from rgnn.text.tokens import Tokenizer
from rgnn_training.data.languages import stop_words

tokenize = Tokenizer(stop_words(), ("en",), GraphConfig())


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


@pytest.mark.parametrize("count", [0, 300])
def test_a_stream_in_any_order_and_in_blocks_reads_as_the_sorted_list(shop, count, monkeypatch):
    ordered = newest_first(shop[:count])
    corpus, ratings = Corpus.of(map(tokenize, ordered)), Ratings.of(ordered)
    monkeypatch.setattr("rgnn.text.corpus._REVIEWS_A_BLOCK", 7)
    shuffled = [ordered[k] for k in np.random.default_rng(0).permutation(count)]
    analysed = ReviewTable.of(shuffled, tokenize, silent)
    for column in Corpus.__dataclass_fields__:
        assert np.array_equal(getattr(analysed.corpus, column), getattr(corpus, column))
    assert analysed.written.tolist() == [review.written for review in ordered]
    assert analysed.ratings.ids == ratings.ids
    assert np.array_equal(analysed.ratings.values, ratings.values)
    assert all(np.array_equal(analysed.ratings.index[s], ratings.index[s]) for s in SIDES)


def test_a_review_holds_each_of_its_words_once(shop):
    read = [tokenize(review) for review in shop[:50]]
    corpus = Corpus.of(read)
    for tokens, row in zip(read, corpus.holds.toarray(), strict=True):
        assert np.array_equal(row, np.isin(corpus.keys, tokens.keywords["key"]))
