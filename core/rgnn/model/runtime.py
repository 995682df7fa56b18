"""A bundle at work: reviews to profiles, and profiles to ratings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array, chunks
from rgnn.model.biases import damped_bias, leanings, reliabilities, residuals_of, settle_biases
from rgnn.model.bundle import Bundle
from rgnn.model.encoding import EncodedWindow, Encoding
from rgnn.model.features import node_features, review_traits, summarise
from rgnn.model.fm import Half
from rgnn.model.graph import build_graphs
from rgnn.model.onnx import OnnxEncoder
from rgnn.model.profile import Learned, Profile, table
from rgnn.model.ratings import Histories
from rgnn.model.review_table import ReviewSource, ReviewTable
from rgnn.model.taste import tastes, topics
from rgnn.progress import Progress, silent
from rgnn.review import SIDES, Review, Side, other
from rgnn.text.corpus import Corpus
from rgnn.text.tokens import RememberingTokenizer, Tokenizer
from rgnn.text.vocabulary import Vocabulary

_ENTRIES_A_BATCH = 2_000
_NODES_AN_ENTRY = 5  # that take about as much memory to encode as a review does to read


class Window(NamedTuple):
    """All that one id's profile is made from."""

    reviews: Sequence[Review]  # newest first
    neighbours: Sequence[Profile | None]  # the other side of each review, where it has a profile
    total: int  # of all its stored reviews
    learned: Learned | None = None


@dataclass(frozen=True, slots=True)
class _Texts:
    """Some reviews, with what is worked out once for all the graphs that hold them."""

    corpus: Corpus
    ratings: Array  # [reviews]
    rows: Array  # [words], in the vocabulary
    traits: Array  # by `review_traits`


@dataclass(frozen=True, slots=True)
class _Neighbours:
    """All that a profile reads of the other side. Only users read `topics`."""

    biases: Array
    reliability: Array
    topics: Array


class Model:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.version = bundle.manifest.version
        self.scale = bundle.manifest.scale
        self.config = config = bundle.manifest.config
        self.window = config.graph.window
        self.average = bundle.manifest.mean_rating
        self.intercept = config.norms.mean + float(bundle.arrays["fm.intercept"])
        self._node_columns = bundle.manifest.features.columns("nodes")
        self._summary_columns = bundle.manifest.features.columns("summaries")
        self._leaning_columns = bundle.manifest.features.columns("leanings")
        self.vocabulary = Vocabulary.from_arrays(bundle.arrays)
        self.tokenizer = Tokenizer(bundle.stop_words, config.languages, config.graph)
        self._remembering = RememberingTokenizer(self.tokenizer)
        self._encoders = {side: OnnxEncoder(bundle.encoders[side]) for side in SIDES}
        self._halves = {
            side: Half(bundle.arrays[f"fm.{side}.weights"], bundle.arrays[f"fm.{side}.factors"])
            for side in SIDES
        }
        topic_size = self.vocabulary.vectors.shape[1]
        nothing = np.zeros(self._halves["user"].factors.shape[1] + topic_size)
        self._stranger = Profile.of(0, 0, 0, 1, nothing, topic_size, ())  # a missing neighbour
        self._cold = {side: self.rebuild(side, [Window([], [], 0)])[0] for side in SIDES}

    def read(
        self, side: Side, reviews: Sequence[Review], learned: Learned | None = None
    ) -> EncodedWindow:
        """Build and encode the graph of one id's reviews, given newest first."""
        reviews = reviews[: self.window]
        tokens = [self._remembering(review) for review in reviews]
        texts = self._texts(Corpus.of(tokens), np.array([review.rating for review in reviews]))
        encoding = self._encode(side, texts, Histories.in_turn([len(reviews)]), [learned])
        return EncodedWindow(
            reviews, tokens, texts.corpus.keys[encoding.graphs.nodes["word"]], encoding
        )

    def rebuild(self, side: Side, windows: Sequence[Window]) -> list[Profile]:
        """A profile for each window. Many at once cost far less each than one does alone."""
        newest = slice(self.window)
        cut = [
            w._replace(reviews=w.reviews[newest], neighbours=w.neighbours[newest]) for w in windows
        ]
        lengths = np.array([len(w.reviews) for w in cut])
        groups = ([cut[k] for k in group] for group in self._batches(lengths))
        return [profile for group in groups for profile in self._rebuild(side, group)]

    def profiles(
        self,
        reviews: ReviewSource,
        learned: Mapping[Side, Mapping[str, Learned]],
        progress: Progress = silent,
    ) -> Iterator[tuple[Side, str, Profile]]:
        """Everybody's profile, with the biases iterated to convergence. Items come first."""
        analysed = ReviewTable.of(reviews, self.tokenizer, progress)
        ratings, norms = analysed.ratings, self.config.norms
        texts = self._texts(analysed.corpus, ratings.values)
        windows = {side: ratings.histories(side, self.window) for side in SIDES}
        known = {s: [learned.get(s, {}).get(id_) for id_ in ratings.ids[s]] for s in SIDES}
        if self.config.id_embeddings:
            biases = {side: self._by_id(side, "bias", known[side]) for side in SIDES}
        else:
            biases = settle_biases(ratings, windows, norms.mean, self.config.damping)
        residuals = residuals_of(ratings, biases, norms.mean)
        item_topics = np.zeros((len(windows["item"]), self.vocabulary.vectors.shape[1]), np.float32)
        done, total = 0, sum(map(len, windows.values()))
        for side in reversed(SIDES):
            counts, opposite = np.bincount(ratings.index[side]), windows[other(side)]
            reliability = reliabilities(opposite, residuals[opposite.reviews], norms)
            others = _Neighbours(biases[other(side)], reliability, item_topics)
            for owners in self._batches(windows[side].lengths):
                histories, theirs = windows[side].take(owners), [known[side][k] for k in owners]
                encoding = self._encode(side, texts, histories, theirs)
                if side == "item":
                    item_topics[owners] = encoding.topics
                rated = ratings.values[histories.reviews]
                neighbour = ratings.index[other(side)][histories.reviews]
                found = self._profiles(encoding, rated, neighbour, others, counts[owners].tolist())
                for owner, profile in zip(owners, found, strict=True):
                    yield side, ratings.ids[side][owner], profile
                done += len(owners)
                progress("Building profiles", done, total)

    def cold(self, side: Side) -> Profile:
        return self._cold[side]

    def predict(self, user: Profile, item: Profile) -> float:
        return float(self.predict_many([user], [item])[0])

    def predict_many(self, users: Sequence[Profile], items: Sequence[Profile]) -> Array:
        return self.predict_tables(table(users), table(items)) if users else np.empty(0)

    def predict_tables(self, users: Array, items: Array) -> Array:
        """As `predict_many`, from each side's `table`."""
        ratings = np.einsum("ij,ij->i", users["vector"], items["vector"], dtype=np.float64)
        ratings = ratings + self.intercept + users["offset"] + items["offset"]
        return np.asarray(ratings.clip(self.scale.low, self.scale.high))

    def parts(self, user: Profile, item: Profile) -> dict[str, float]:
        """Named numbers that sum to the predicted rating."""
        cross = user.vector.astype(np.float64) * item.vector
        taste = float(cross[-self.vocabulary.vectors.shape[1] :].sum())
        parts = {
            "mean": self.average,
            "constant": self.intercept - self.average,
            "user_bias": user.bias,
            "item_bias": item.bias,
            "user_profile": user.offset - user.bias,
            "item_profile": item.offset - item.bias,
            "interaction": float(cross.sum()) - taste,
            "taste": taste,
        }
        total = sum(parts.values())
        return parts | {"scale_limit": self.scale.clip(total) - total}

    def _batches(self, lengths: Array) -> Iterator[Array]:
        """Groups of histories. They are kept small, as onnxruntime holds on to its peak memory."""
        return chunks(lengths + self.config.graph.nodes // _NODES_AN_ENTRY + 1, _ENTRIES_A_BATCH)

    def _rebuild(self, side: Side, windows: Sequence[Window]) -> list[Profile]:
        reviews = [review for w in windows for review in w.reviews]
        known = [profile for w in windows for profile in w.neighbours]
        ratings = np.array([review.rating for review in reviews], np.float64)
        texts = self._texts(Corpus.of(map(self._remembering, reviews)), ratings)
        histories = Histories.in_turn([len(w.reviews) for w in windows])
        encoding = self._encode(side, texts, histories, [w.learned for w in windows])
        near = table([self._stranger, *(profile or self._stranger for profile in known)])[1:]
        others = _Neighbours(near["bias"], near["reliability"].astype(float), near["topic"])
        totals = [w.total for w in windows]
        return self._profiles(encoding, ratings, histories.reviews, others, totals)

    def _texts(self, corpus: Corpus, ratings: Array) -> _Texts:
        rows = self.vocabulary.rows(corpus.keys)
        traits = review_traits(corpus, ratings, self.vocabulary.sentiment[rows], self.config.norms)
        return _Texts(corpus, ratings, rows, traits)

    def _encode(
        self, side: Side, texts: _Texts, histories: Histories, learned: Sequence[Learned | None]
    ) -> Encoding:
        vocabulary, config, corpus = self.vocabulary, self.config, texts.corpus
        graphs = build_graphs(
            corpus, texts.ratings, histories, vocabulary, config.graph, texts.rows
        )
        nodes, by_id = graphs.nodes, config.id_embeddings
        features = node_features(graphs, histories.lengths, side, vocabulary, config.norms)
        summaries = summarise(histories, texts.traits).take(self._summary_columns, axis=1)
        encoded = self._encoders[side](
            self.bundle.arrays["words"].take(nodes["row"], axis=0),
            features.take(self._node_columns, axis=1),
            *graphs.edges(config.graph),
            graphs.graph_of_node,
            self._by_id(side, "embedding", learned) if by_id else summaries,
        )
        words = corpus.singulars[nodes["word"]]
        words[nodes["plural"] > 0.5] += "s"
        id_biases = self._by_id(side, "bias", learned) if by_id else None
        found = topics(graphs, vocabulary)
        return Encoding(side, histories, graphs, encoded, words, summaries, found, id_biases)

    def _by_id(self, side: Side, name: str, learned: Sequence[Learned | None]) -> Array:
        """Each id's learned value, or the mean of them all for an id that training never saw."""
        mean = self.bundle.arrays[f"unseen.{side}.{name}"]
        return np.array([(known or {}).get(name, mean) for known in learned])

    def _profiles(
        self,
        encoding: Encoding,
        ratings: Array,
        neighbour: Array,
        others: _Neighbours,
        counts: Sequence[int],
    ) -> list[Profile]:
        """Each entry of the histories has a rating, and a neighbour's number among `others`."""
        side, histories, config = encoding.side, encoding.histories, self.config
        unexplained = ratings - config.norms.mean - others.biases[neighbour]
        biases = encoding.id_biases
        if biases is None:
            biases = damped_bias(histories, unexplained, config.damping[side])
        residuals = unexplained - biases[histories.owner]
        leaning = leanings(
            histories,
            biases,
            residuals,
            others.reliability[neighbour],
            config.norms,
            config.recency,
        ).take(self._leaning_columns, axis=1)
        z = np.hstack([encoding.encoded.embeddings, encoding.summaries, leaning])
        within, cross = self._halves[side](z)
        topic = encoding.topics
        if side == "user":
            topic = tastes(histories, neighbour, others.topics, residuals, config.taste)
            topic *= self.bundle.arrays["fm.taste_weight"]
        reliability = reliabilities(histories, residuals, config.norms)
        numbers = np.stack([biases, biases + within, reliability], axis=1).tolist()
        means = (histories.total(ratings) / np.maximum(histories.lengths, 1)).astype(object)
        means[(histories.lengths != counts) | (histories.lengths == 0) | (side == "user")] = None
        vectors, size = np.hstack([cross, topic]), topic.shape[1]
        rows = zip(counts, numbers, vectors, encoding.keywords(), means, strict=True)
        return [
            Profile.of(count, bias, offset, reliable, vector, size, keywords, mean)
            for count, (bias, offset, reliable), vector, keywords, mean in rows
        ]
