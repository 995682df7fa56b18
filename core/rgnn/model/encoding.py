"""What reviews' words put into a profile: from histories to graphs, and through the network."""

from dataclasses import dataclass, field

import numpy as np

from rgnn.arrays import Array, rank_in_run
from rgnn.model.bundle import Bundle
from rgnn.model.descriptions import Descriptions
from rgnn.model.features import node_features, review_sentiments, review_traits, summarise
from rgnn.model.graph import Graphs, build_graphs
from rgnn.model.onnx import Encoded, OnnxEncoder
from rgnn.model.packed import Keywords
from rgnn.model.profile import PROFILE_KEYWORDS
from rgnn.model.ratings import Histories
from rgnn.model.taste import topics
from rgnn.model.window_reviews import WindowReviews
from rgnn.review import SIDES, Side
from rgnn.text.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Texts:
    """Some reviews, with what is worked out once for all the graphs that hold them."""

    corpus: Keywords
    ratings: Array  # [reviews]
    rows: Array  # [words], in the vocabulary
    traits: Array  # [traits, reviews]


@dataclass(frozen=True, slots=True)
class Encoding:
    """What the encoder made of some histories. It depends on their own reviews alone."""

    side: Side
    histories: Histories
    graphs: Graphs
    encoded: Encoded
    words: Array  # [nodes], each in the spelling that its reviews use most
    summaries: Array  # [owners, SUMMARY_SIZE]
    topics: Array  # [owners, topics]

    def keywords(self) -> list[list[str]]:
        """Each owner's best words that can stand alone: not *durable* for "not durable"."""
        nodes, graphs = self.graphs.nodes, self.graphs
        alone = ~nodes["negator"] & (nodes["negated"] <= 0.5)
        graph = graphs.graph_of_node
        # Sorting a short row for each graph is far quicker than one sort by two keys.
        table = np.full((len(graphs), graphs.sizes.max(initial=0)), np.inf, np.float32)
        table[graph, rank_in_run(graph)] = np.where(alone, -self.encoded.scores, np.inf)
        best = table.argsort(axis=1, kind="stable")[:, :PROFILE_KEYWORDS]
        best += graphs.node_starts[:-1, None]
        counts = np.bincount(graph[alone], minlength=len(graphs)).tolist()
        return [self.words[own[:n]].tolist() for own, n in zip(best, counts, strict=True)]


@dataclass(frozen=True, slots=True)
class EncodedWindow:
    """One user's or item's newest reviews, and their graph."""

    reviews: WindowReviews = field(repr=False)
    texts: Texts = field(repr=False)
    encoding: Encoding
    said: Descriptions  # Its one row is for the item's catalogue entry.


class Encoder:
    """Feeds a bundle's networks the features that the bundle was trained on."""

    def __init__(self, bundle: Bundle, vocabulary: Vocabulary) -> None:
        self._config, self._vocabulary = bundle.manifest.config, vocabulary
        self._word_embeddings = bundle.arrays["words"]
        self._node_columns = bundle.manifest.features.columns("nodes")
        self._summary_columns = bundle.manifest.features.columns("summaries")
        self._networks = {side: OnnxEncoder(bundle.encoders[side]) for side in SIDES}

    def texts(self, corpus: Keywords, ratings: Array) -> Texts:
        rows = self._vocabulary.rows(corpus.keys)
        sentiments = review_sentiments(corpus, self._vocabulary.sentiment[rows])
        traits = review_traits(corpus.lengths, ratings, sentiments, self._config.norms)
        return Texts(corpus, ratings, rows, traits)

    def __call__(
        self, side: Side, texts: Texts, histories: Histories, embeddings: Array | None
    ) -> Encoding:
        """Without the owners' `embeddings`, the network computes e from their summaries."""
        vocabulary, config, corpus = self._vocabulary, self._config, texts.corpus
        graphs = build_graphs(
            corpus, texts.ratings, histories, vocabulary, config.graph, texts.rows
        )
        features = node_features(graphs, histories.lengths, side, vocabulary, config.norms)
        summaries = summarise(histories, texts.traits).take(self._summary_columns, axis=1)
        encoded = self._networks[side](
            self._word_embeddings.take(graphs.nodes["row"], axis=0),
            features.take(self._node_columns, axis=1),
            *graphs.edges(config.graph),
            graphs.graph_of_node,
            summaries if embeddings is None else embeddings,
        )
        words = corpus.spellings[graphs.nodes["form"]]
        return Encoding(
            side, histories, graphs, encoded, words, summaries, topics(graphs, vocabulary)
        )
