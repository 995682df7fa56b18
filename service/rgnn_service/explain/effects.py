"""What each of an item's words does to a predicted rating, without encoding the item again.

A word reaches the rating through the item's topic and gist, and through the mean length and
sentiment of its reviews. Without the word, each has a closed form. The word's path through the
graph layers is left out; `benchmarks/faithfulness.py` measures what that costs.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array, unit
from rgnn.model.feature_set import CURRENT
from rgnn.model.features import length_weights, summarise
from rgnn.model.profile import Profile
from rgnn.model.taste import word_weights
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.terms import Term

_LENGTH, _SENTIMENT = map(CURRENT.summaries.index, ("length", "sentiment"))
_TINY = 1e-12


@dataclass(frozen=True, slots=True)
class Effects:
    """What the item's profile owes to each term and, in the last row, to all that is said."""

    offsets: Array  # [terms + 1]
    vectors: Array  # [terms + 1, the start of a profile's vector and then its end]
    factors: int  # the size of that start, which is the FM's cross term

    @classmethod
    def of(cls, mentions: Mentions, terms: list[Term]) -> Self:
        encoding, arrays = mentions.window.encoding, mentions.model.bundle.arrays
        kept = np.ones((len(terms) + 1, len(encoding.words)))
        for row, term in enumerate(terms):
            kept[row, term.node] = 0
        kept[-1] = 0

        # The FM's value at z, less that at z - Δ. Its pairs with the rest of z are added in `on`.
        z = np.append(encoding.encoded.embeddings, encoding.summaries)
        delta = np.hstack([_embedding_shares(mentions, kept), _summary_shares(mentions, terms)])
        w, v = (arrays[f"fm.item.{name}"][: len(z)] for name in ("weights", "factors"))
        cross, own_pairs = delta @ v, (z * delta - delta**2 / 2) @ np.square(v).sum(axis=1)
        offsets = delta @ w - np.square(cross).sum(axis=1) / 2 - own_pairs
        vectors = np.hstack([cross, _topic_shares(mentions, kept)], dtype=np.float32)
        return cls(offsets, vectors, cross.shape[1])

    def on(self, user: Profile, item: Profile) -> Array:
        """[terms + 1], in stars."""
        start, end = slice(self.factors), slice(self.factors - self.vectors.shape[1], None)
        if item.doubt:  # Its words reach the rating through its topic alone.
            return np.asarray(self.vectors[:, -len(user.topic) :] @ user.topic)
        partner = np.append(user.vector[start] + item.vector[start], user.vector[end])
        return np.asarray(self.offsets + self.vectors @ partner)


def _topic_shares(mentions: Mentions, kept: Array) -> Array:
    encoding, vocabulary = mentions.window.encoding, mentions.model.vocabulary
    weights = kept * word_weights(encoding.graphs, vocabulary)
    centred = unit(weights) @ vocabulary.vectors[encoding.graphs.nodes["row"]]
    centred -= vocabulary.topic_centre * weights.any(axis=1, keepdims=True)
    word_topics = np.vstack([encoding.topics, unit(centred)])
    topics = mentions.window.said.blend(word_topics, encoding.histories.lengths)
    traits = np.hstack([mentions.model.basis.curves(topics), topics])
    return np.asarray(traits[0] - traits[1:])


def _embedding_shares(mentions: Mentions, kept: Array) -> Array:
    """Only the gist has a closed form: the words' mean under softmax(β)."""
    encoding = mentions.window.encoding
    embedding, scores = encoding.encoded.embeddings[0], encoding.encoded.scores
    words = mentions.model.bundle.arrays["words"][encoding.graphs.nodes["row"]]
    weights = np.vstack([np.ones(len(scores)), kept]) * np.exp(scores - scores.max(initial=-np.inf))
    gists = (weights / (weights.sum(axis=1, keepdims=True) + _TINY)) @ words
    shares, size = np.zeros((len(kept), len(embedding))), words.shape[1]
    if mentions.model.config.gist:
        shares[:, -size:] = gists[0] - gists[1:]
    return shares


def _summary_shares(mentions: Mentions, terms: list[Term]) -> Array:
    corpus, encoding = mentions.corpus, mentions.window.encoding
    rows, reviews = len(terms) + 1, len(corpus)
    row = np.full(len(corpus.words), len(terms))  # The last row takes the words of no term.
    for n, term in enumerate(terms):
        row[term.mentions] = n

    def tally(values: Array) -> tuple[Array, Array]:
        """Each review's sum [reviews], and that sum without each term [terms, reviews]."""
        sums = np.bincount(row * reviews + mentions.review, values, rows * reviews)
        sums = sums.reshape(rows, reviews)
        return sums.sum(axis=0), sums.sum(axis=0) - sums[:-1]

    weights = mentions.model.vocabulary.sentiment[mentions.rows][corpus.words]
    length, shorter = tally(np.ones(len(row)))
    distinct, fewer = tally(corpus.first_use)
    sentiment, rest = tally(weights * corpus.first_use)
    changes = (
        np.log1p(length) - np.log1p(shorter),
        sentiment * length_weights(distinct) - rest * length_weights(fewer),
    )
    # A summary is a damped mean, so each review has the same weight in it.
    weight = summarise(encoding.histories, np.ones((1, reviews)))[0, -1] / max(reviews, 1)
    shares = np.zeros((rows, encoding.summaries.shape[1]))
    shares[:-1, [_LENGTH, _SENTIMENT]] = weight * np.sum(changes, axis=2).T
    shares[-1, _SENTIMENT] = encoding.summaries[0, _SENTIMENT]
    return shares
