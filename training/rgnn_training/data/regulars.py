"""Learning the basis of tastes from the users with long histories, where there are enough."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from rgnn.arrays import Array
from rgnn.model.config import Norms
from rgnn.model.descriptions import Descriptions
from rgnn.model.statistics import Residuals
from rgnn.model.taste_basis import TasteBasis
from rgnn.model.traits import item_traits
from rgnn.review import Side
from rgnn_training.data.dataset import Dataset

_LONG_HISTORY = 10
_FEWEST_REGULARS, _MOST_REGULARS = 300, 2_000
_PRIOR_REGULARS = 200  # The belief that all traits count alike weighs as much as so many.
_LANDMARKS = 256
_CURVES = 32
_CURVE_SCALE = 0.7
_SAMPLED_REVIEWS = 10_000
_DAMPING = 6.0


@dataclass(frozen=True, slots=True)
class Regulars:
    data: Dataset
    norms: Norms
    damping: Mapping[Side, float]
    window: int

    def basis(self, said: Descriptions, word_topics: Array) -> TasteBasis:
        """The basis that all the reviews teach."""
        ratings = self.data.ratings
        if np.count_nonzero(np.bincount(ratings.index["user"]) >= _LONG_HISTORY) < _FEWEST_REGULARS:
            return TasteBasis.untaught(word_topics.shape[1])
        rated = np.random.default_rng(0).choice(ratings.index["item"], _SAMPLED_REVIEWS)
        every = np.ones(len(ratings), bool)
        return self.retaught(_with_curves(word_topics[rated]), said, word_topics, every)

    def retaught(
        self, basis: TasteBasis, said: Descriptions, word_topics: Array, known: Array
    ) -> TasteBasis:
        """The same curves, with the covariance of the tastes in the reviews that a mask allows."""
        if not basis.landmarks.size:
            return basis
        settled = self.data.settled(known, self.norms, self.damping, self.window)
        items = item_traits(settled.residuals("item"), self.data.written, said, word_topics, basis)
        lengths = np.bincount(self.data.ratings.index["user"], known).clip(max=self.window)
        regulars = np.flatnonzero(lengths >= _LONG_HISTORY)[:_MOST_REGULARS]
        return replace(basis, root=_root(settled.residuals("user", regulars), items))


def _with_curves(topics: Array) -> TasteBasis:
    """The main directions of the kernel (a · b)² over these topics, by Nyström's method."""
    landmarks = np.unique(topics[: 4 * _LANDMARKS], axis=0)
    landmarks = np.random.default_rng(0).permutation(landmarks)[:_LANDMARKS]
    whitening = _power(np.square(landmarks @ landmarks.T), -0.5)
    features = np.square(topics @ landmarks.T) @ whitening
    directions = np.linalg.eigh(features.T @ features).eigenvectors[:, -_CURVES:]
    mixing = (_CURVE_SCALE * whitening @ directions).astype(np.float32)
    return TasteBasis(landmarks, mixing, np.zeros((0, 0), np.float32))


def _root(users: Residuals, items: Array) -> Array:
    """Stretch the prior where the users' tastes vary more than it expects, and shrink it elsewhere.

    This is one step of MacKay's update, for a whole matrix. More steps began to fit noise.
    """
    alike = np.eye(items.shape[1])
    found, expected = np.zeros((2, *alike.shape))
    for start, end in pairwise(users.histories.starts):
        x = items[users.neighbour[start:end]]
        posterior = np.linalg.inv(x.T @ x + _DAMPING * alike)
        taste = posterior @ (users.values[start:end] @ x) / users.norms.residual
        found += np.outer(taste, taste)
        expected += alike / _DAMPING - posterior
    prior = (expected / max(len(users.histories), 1) + 1e-4 * alike) * _PRIOR_REGULARS
    return (_power(found + prior, 0.5) @ _power(expected + prior, -0.5)).astype(np.float32)


def _power(symmetric: Array, exponent: float) -> Array:
    """Directions that are as good as empty stay so."""
    values, vectors = np.linalg.eigh(symmetric.astype(np.float64))
    kept = values > 1e-3
    return np.asarray(vectors[:, kept] * values[kept] ** exponent @ vectors[:, kept].T)
