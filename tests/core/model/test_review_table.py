import pickle
from dataclasses import astuple, replace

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


def keywords(corpus):
    columns = corpus.starts, corpus.positions, corpus.negated, corpus.in_title, corpus.first_use
    words = corpus.keys[corpus.words], corpus.spellings[corpus.forms]
    return [column.tolist() for column in (*columns, *words)]


def tokens(corpus):
    table, distinct = corpus.tokens, list(map(astuple, corpus.tokens.distinct))
    return table.starts.tolist(), table.opens.tolist(), [distinct[form] for form in table.forms]


def assert_alike(table, reviews):
    corpus, ratings = Corpus.of(map(analyse, reviews)), Ratings.of(reviews)
    assert keywords(table.corpus) == keywords(corpus)
    assert tokens(table.corpus) == tokens(corpus)
    assert table.written.tolist() == [review.written for review in reviews]
    assert table.ratings.ids == ratings.ids
    assert np.array_equal(table.ratings.values, ratings.values)
    assert all(np.array_equal(table.ratings.index[s], ratings.index[s]) for s in SIDES)


@pytest.mark.parametrize("count", [0, 300])
def test_a_stream_in_blocks_reads_as_the_whole_list(shop, count, monkeypatch):
    shuffled = [shop[k] for k in np.random.default_rng(0).permutation(count)]
    with monkeypatch.context() as patch:
        patch.setattr("rgnn.text.corpus._REVIEWS_A_BLOCK", 7)
        patch.setattr("rgnn.text.analysis._REVIEWS_A_BATCH", 11)
        table = ReviewTable.of(shuffled, analyse)
    assert_alike(table, shuffled)


def test_a_review_holds_each_of_its_words_once(shop):
    analyses = [analyse(review) for review in shop[:50]]
    corpus = Corpus.of(analyses)
    for analysis, row in zip(analyses, corpus.holds.toarray(), strict=True):
        assert set(corpus.keys[row == 1].tolist()) == {word.key for word in analysis.words}
        assert row.max(initial=0) <= 1


def test_pieces_that_were_sent_join_into_the_corpus_of_their_reviews(shop):
    # "Sin" is a negator in Spanish alone, so one spelling has two keys.
    reviews = [*shop[:20], *(replace(shop[0], text="sin 电池", lang=x) for x in ("es", "en"))]
    analyses = list(analyse.many(reviews))
    whole, rows = Corpus.of(analyses), np.random.default_rng(0).permutation(len(reviews))
    expected = Corpus.of(analyses[k] for k in rows)

    def sent(cut):
        pieces = pickle.dumps([cut(own) for own in np.split(rows, [0, 5, 6])])
        return Corpus.joined(pickle.loads(pieces))

    assert keywords(sent(whole.keywords_of)) == keywords(sent(whole.take)) == keywords(expected)
    assert tokens(sent(whole.take))[2] == [astuple(t) for k in rows for t in analyses[k].tokens]
    assert len(sent(whole.keywords_of).spellings) == len(expected.spellings)
    first = whole.keywords_of(np.array([0]))
    assert set(first.spellings) == {word.spelling for word in analyses[0].words}
