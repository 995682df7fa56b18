from collections import Counter
from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.arrays import SORTED_GROUPS
from rgnn.model.config import GraphConfig
from rgnn.model.graph import EdgeType, build_graphs
from rgnn.model.ratings import Histories
from rgnn.review import Review
from rgnn.text.corpus import Corpus
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.languages import stop_words

NO_WORDS = Vocabulary(
    np.zeros(1, np.uint64), np.array(100), *np.zeros((4, 1)), np.zeros((1, 2)), np.zeros(2)
)


def graph_of(*texts, title="", ratings=None, **options):
    """The nodes by word, and the edges as (source, target, type)."""
    config = GraphConfig(**options)
    analyse = config.analyser(stop_words(), ("en",))
    corpus = Corpus.of(analyse(Review("u", "i", 5, title, text, lang="en")) for text in texts)
    ratings = np.array(ratings or [5.0] * len(texts))
    graphs = build_graphs(corpus, ratings, Histories.in_turn([len(texts)]), NO_WORDS, config)
    words = corpus.spellings[graphs.nodes["form"]]
    ends, types = graphs.edges(config)
    edges = [(*words[pair], EdgeType(kind)) for pair, kind in zip(ends.T, types, strict=True)]
    assert len(edges) == len(set(edges))
    return dict(zip(words, graphs.nodes, strict=True)), set(edges)


def forward(edges):
    return {(a, b) for a, b, kind in edges if kind == EdgeType.FORWARD}


def test_the_papers_example():
    nodes, edges = graph_of("My son likes this beautiful looking football")
    pairs = {
        ("son", "likes"),
        ("likes", "beautiful"),
        ("beautiful", "looking"),
        ("beautiful", "football"),
        ("looking", "football"),
    }
    assert set(nodes) == {"son", "likes", "beautiful", "looking", "football"}
    assert edges == (
        {(a, b, EdgeType.FORWARD) for a, b in pairs}
        | {(b, a, EdgeType.BACKWARD) for a, b in pairs}
        | {(word, word, EdgeType.SELF) for word in nodes}
    )


def test_no_edge_crosses_from_a_title_or_between_reviews():
    assert forward(graph_of("loud", "hum", title="cable")[1]) == set()


def test_the_commoner_order_wins_and_a_tie_ignores_the_order_of_reviews():
    assert forward(graph_of("loud hum", "hum loud", "hum loud")[1]) == {("hum", "loud")}
    assert graph_of("loud hum", "hum loud")[1] == graph_of("hum loud", "loud hum")[1]


def test_nodes_count_reviews_and_average_their_ratings():
    nodes, _ = graph_of("hum hum hums", "not hum", "quiet", ratings=[1.0, 4.0, 5.0])
    hum = nodes["hum"]
    assert (hum["reviews"], hum["uses"], hum["rating"]) == (2, 4, 2.5)
    assert hum["negated"] == 0.25


def test_a_full_graph_keeps_its_negator_and_its_most_shared_words():
    nodes, _ = graph_of("clamp broke", "clamp rusted", "not loose", nodes=2)
    assert set(nodes) == {"clamp", "not"}


def test_each_type_of_edge_can_be_left_out():
    switches = ("forward_edges", "backward_edges", "self_loops")
    for kind, switch in zip(EdgeType, switches, strict=True):
        _, edges = graph_of("loud hum", **{switch: False})
        assert {found for *_, found in edges} == set(EdgeType) - {kind}


def test_no_reviews_and_no_words_make_an_empty_graph():
    assert graph_of() == graph_of("", "the") == ({}, set())


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["the", "amp", "hum", "loud", "tone", "jack"]), max_size=12)),
    st.integers(1, 5),
)
def test_links_agree_with_counting_them_one_by_one(reviews, omega):
    seen = Counter(
        (a, b)
        for words in reviews
        for (i, a), (j, b) in combinations(enumerate(words), 2)
        if j - i < omega and a != b and "the" not in (a, b)
    )
    links = forward(graph_of(*map(" ".join, reviews), omega=omega)[1])
    assert sorted(map(sorted, links)) == sorted(map(sorted, {frozenset(pair) for pair in seen}))
    assert all(seen[a, b] >= seen[b, a] for a, b in links)


def test_thousands_of_tiny_histories_each_get_their_own_graph():
    config, count = GraphConfig(), 2 * SORTED_GROUPS + 1
    analyse = config.analyser(stop_words(), ("en",))
    read = [analyse(Review("u", "i", 5, text=text, lang="en")) for text in ("hum", "", "loud amp")]
    corpus = Corpus.of(read * count)
    histories = Histories.in_turn([1] * len(corpus))
    graphs = build_graphs(corpus, np.ones(len(corpus)), histories, NO_WORDS, config)
    assert graphs.sizes.tolist() == [1, 0, 2] * count
    assert np.diff(graphs.link_starts).tolist() == [0, 0, 1] * count
    assert (graphs.nodes["uses"] == 1).all()
