"""A bundle names its features, so what a name stands for must never change.

If a test here fails, leave its numbers alone. Give the changed feature a new name in
`rgnn.model.feature_set` beside the old one, or text handling a new version, and pin that too.
"""

import numpy as np
import pytest

from rgnn.model.biases import leanings
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.feature_set import CURRENT, FORMAT_1
from rgnn.model.features import node_features, review_sentiments, review_traits, summarise
from rgnn.model.graph import build_graphs
from rgnn.model.ratings import Histories
from rgnn.ranking.approval import Standings
from rgnn.ranking.items import Described
from rgnn.ranking.learned import AUDIENCE, LINKED, STRENGTHS, TOPICS
from rgnn.ranking.signals import Interests
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn.text.analysis import Analyser
from rgnn.text.corpus import Corpus
from rgnn.text.vocabulary import Vocabulary

ANALYSER = Analyser({"en": ["the", "is", "a", "and", "at", "me", "or"]}, ["en"])

TEXT = {
    3: {
        "The lid<br/>doesn't close &amp; LEAKS": "lid not close leaks",
        "Write me at ann@example.com or https://example.com/ann": "write",
        "Cafe\u0301 2 kettles, 1500W": "café kettles 1500w",
        "Ask dana84 at gmail.com or bit.ly/3xAb": "ask",
        "Press <Enter> once": "press enter once",
        "水壶很好": "水壶 很好",
    }
}

# Each is the sum of a column, with weights that tell its rows apart.
CHECKSUMS = {
    "nodes": {
        "holders": -27.2114,
        "history_length": -19.3579,
        "share": 17.9542,
        "idf": -19.0891,
        "lift": -30.0205,
        "damped_lift": -33.6737,
        "excess": -1.1348,
        "uses": 5.0176,
        "repeat": 12.1799,
        "recency": 29.7448,
        "rating": -14.3494,
        "sentiment": -2.5698,
        "negated": 1.118,
        "in_title": 4.0724,
        "negator": 1.0,
        "unknown": 17.049,
        "once": 24.8973,
    },
    "summaries": {
        "newness": 0.7214,
        "shortness": 1.9477,
        "rating": -0.5135,
        "extremity": 0.4124,
        "top_share": -0.0833,
        "length": -0.4475,
        "sentiment": -0.1789,
    },
    "leanings": {
        "bias": -0.575,
        "uncertain_bias": -0.37,
        "noise": 1.8966,
        "clipped_residual": 0.0694,
        "reliable_residual": 0.5126,
        "fast_drift": -0.1235,
        "medium_drift": -0.0864,
        "slow_drift": -0.073,
    },
    "ranking": {
        "approval": -1.1061,
        "recent_approval": 4.0921,
        "quality": -6.2504,
        "topic": 0.9657,
        "taste": 0.4443,
        "audience": 0.9657,
        "links": 2.1886,
        "brand": 1.2666,
        "category": 0.9163,
    },
}


def computed():
    said = [
        (5, "Great kettle", "The kettle boils fast, and the lid is sturdy. Fast! Zorblax"),
        (1, "", "The lid is not sturdy and the zorblax leaks"),
        (4, "Lid", "A quiet kettle, zorblax or not"),
        (2, "", "The toaster leaks crumbs"),
        (5, "", "A fast toaster"),
    ]
    ratings, histories = np.array([float(row[0]) for row in said]), Histories.in_turn([3, 2])
    corpus = Corpus.of([ANALYSER(Review("ann", "kettle", *row, lang="en")) for row in said])
    known = ANALYSER(Review("ann", "kettle", 5, text="kettle lid fast sturdy leaks", lang="en"))
    keys = np.append(np.uint64(0), np.array([word.key for word in known.words], np.uint64))
    order = np.argsort(keys)
    steps, vectors = order.astype(float), np.ones((6, 1))
    repeats = (steps + 1) / 10, (steps + 1) / 8
    vocabulary = Vocabulary(
        keys[order], np.array(100), steps * 7, (steps - 2) / 4, *repeats, vectors, np.zeros(1)
    )
    norms = Norms(mean=4, spread=1.2, residual=0.9, top=5, top_share=0.5, log_length=2)
    rows = vocabulary.rows(corpus.keys)
    graphs = build_graphs(corpus, ratings, histories, vocabulary, GraphConfig(), rows)
    sentiments = review_sentiments(corpus, vocabulary.sentiment[rows])
    traits = review_traits(corpus.lengths, ratings, sentiments, norms)

    general = Standings(Scale(), 4, 2).signals(*np.array([[9, 30], [4.5, 2], [3, -20]]), 0, 0)
    links = {LINKED: np.array([1, 2], np.uint64), STRENGTHS: np.array([0.5, 2])}

    def items(vectors, shelves):
        padded = (np.pad(vectors, [(0, 0), (0, size - 2)]) for size in (TOPICS, AUDIENCE))
        return Described(np.hstack([general, *padded]), None, np.array(shelves))

    own, taste = items(np.eye(2), [[1, 3], [2, 3]]), np.pad([0.3, -0.2], (0, TOPICS - 2))
    interests = Interests.of(np.array([1, 0.5]), own, [links, None], taste)
    ranking = interests.signals(items([[0.6, 0.8], [1, 0]], [[1, 3], [2, 0]]), links[LINKED])
    return {
        "nodes": node_features(graphs, histories.lengths, "item", vocabulary, norms),
        "summaries": summarise(histories, traits),
        "leanings": leanings(histories, np.array([0.3, -0.7]), ratings - 3.5, ratings, norms, True),
        "ranking": ranking,
    }


@pytest.mark.parametrize("kind", CHECKSUMS)
def test_each_declared_feature_is_computed_as_it_always_was(kind):
    columns = computed()[kind]
    sums = np.sqrt(np.arange(len(columns)) + 1) @ columns
    found = dict(zip(getattr(CURRENT, kind), sums.tolist(), strict=True))
    assert found == pytest.approx(CHECKSUMS[kind], abs=1e-3)


def test_text_is_read_as_its_declared_version_always_was():
    for text, words in TEXT[CURRENT.text].items():
        found = ANALYSER(Review("ann", "kettle", 5, text=text, lang="en")).words
        assert " ".join(word.spelling for word in found) == words


def test_a_model_of_format_1_can_still_be_fed():
    FORMAT_1.check()
    assert [len(FORMAT_1.columns(kind)) for kind in ("nodes", "summaries", "leanings")] == [
        17,
        7,
        8,
    ]
