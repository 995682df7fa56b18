"""Who chooses a product, as a short vector, and what its entry says about that."""

import numpy as np
import scipy.sparse as sp
from scipy.linalg import null_space
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd

from rgnn.arrays import Array
from rgnn.ranking.items import unit
from rgnn.ranking.learned import AUDIENCE
from rgnn.ranking.prospects import Features, Prospects

_POPULARITY_DAMPING = 10.0
_CONTEXT_DAMPING = 3.0
_RIDGE = 1.0
_MAX_PRODUCTS, _MAX_FEATURES = 30_000, 50_000
_LEAST_PRODUCTS = 10


def audiences(chosen: sp.csr_array) -> Array:
    """[products, AUDIENCE]: an SVD of who chose what, without the direction of popularity."""
    found = np.zeros((chosen.shape[1], AUDIENCE), np.float32)
    chosen = chosen[np.flatnonzero(np.diff(chosen.indptr) > 1)]  # One choice relates nothing.
    if min(chosen.shape) < 2:
        return found
    by_user = sp.diags_array(np.maximum(chosen.sum(axis=1), 1) ** -0.5)
    by_product = sp.diags_array((chosen.sum(axis=0) + _POPULARITY_DAMPING) ** -0.5)
    matrix = sp.csr_array(by_user @ chosen @ by_product, dtype=np.float32)
    # A small shop has few real directions, and keeping all would make every product unrelated.
    size = min(AUDIENCE, max(min(matrix.shape) // 4, 1)) + 1
    _, strengths, directions = randomized_svd(matrix, size, random_state=0)
    vectors = directions.T * strengths
    vectors = vectors @ null_space(matrix.sum(axis=0)[None] @ vectors)[:, : size - 1]
    vectors[np.linalg.norm(vectors, axis=1) < 1e-4 * abs(vectors).max()] = 0
    found[:, : size - 1] = unit(vectors)
    return found


def contexts(chosen: sp.csr_array, topics: Array) -> Array:
    """[products, topics]: the topics of all that a product's choosers chose."""
    by_user = chosen @ topics / np.sqrt(chosen.sum(axis=1) + 1)[:, None]
    return np.asarray(chosen.T @ by_user / (chosen.sum(axis=0) + _CONTEXT_DAMPING)[:, None])


def fit_prospects(features: Features, demand: Array, choosers: Array, audience: Array) -> Prospects:
    """Ridge regression from the entries of chosen products to their demand and their audience."""
    lengths = np.diff(features.starts)
    rows = np.flatnonzero((lengths > 0) & (choosers > 0))
    if len(rows) < _LEAST_PRODUCTS:
        return Prospects.none()
    share = len(rows) / np.count_nonzero(lengths)
    rows = np.random.default_rng(0).permutation(rows)[:_MAX_PRODUCTS]
    is_read = np.isin(np.arange(len(lengths)), rows).repeat(lengths)
    keys, holders = np.unique(features.keys[is_read], return_counts=True)
    keys = np.sort(keys[np.argsort(-holders, kind="stable")[:_MAX_FEATURES]])
    matrix = features.matrix(keys)[rows][:, 1:]

    def fitted(targets: Array, trust: Array) -> Array:
        ridge = Ridge(_RIDGE, solver="sparse_cg", tol=1e-3).fit(matrix, targets, trust)
        return np.vstack([ridge.intercept_, ridge.coef_.reshape(targets.shape[1], -1).T])

    logs = fitted(np.log1p(demand[rows, None]), np.ones(len(rows)))
    vectors = fitted(audience[rows], choosers[rows] / (choosers[rows] + _CONTEXT_DAMPING))
    return Prospects(keys, np.hstack([logs, vectors], dtype=np.float32), np.array(share))
