"""Who chooses a product, as a short vector, and what its entry says about that."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from scipy.linalg import null_space
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd

from rgnn.arrays import Array, unit
from rgnn.item import Item
from rgnn.model.descriptions import term_matrix
from rgnn.model.entry_terms import EntryTerms
from rgnn.ranking.learned import AUDIENCE
from rgnn.ranking.prospects import Prospects, digests, shelves
from rgnn.ranking.shopper import SEVERAL
from rgnn_training.data.catalogue import commonest_terms
from rgnn_training.ranking.activity import Activity

_POPULARITY_DAMPING = 10.0
_CONTEXT_DAMPING = 3.0
_RIDGE = 1.5
_MAX_PRODUCTS = 20_000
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


class Entries(NamedTuple):
    """The catalogue as ranking reads it."""

    terms: EntryTerms  # of every item
    digests: Array  # [items]
    shelves: Array  # [products, 2]
    leading: Array  # [products]: the item whose entry stands for each

    @classmethod
    def of(cls, activity: Activity, read: Callable[[list[Item | None]], EntryTerms]) -> Self:
        filled, leading = [activity.entry(i).filled() for i in activity.items], activity.leading()
        by_product = shelves([filled[k] for k in leading])
        return cls(read(filled), digests(filled), by_product, leading)


def fit_prospects(entries: Entries, demand: Array, choosers: Array, audience: Array) -> Prospects:
    """Ridge regression from the entries of chosen products to their demand and their audience."""
    keys, idf = commonest_terms(entries.terms)
    matrix = term_matrix(entries.terms, keys, idf)[entries.leading]
    is_described = np.diff(matrix.indptr) > 0
    rows = np.flatnonzero(is_described & (choosers > 0))
    if len(rows) < _LEAST_PRODUCTS or not len(keys):
        return Prospects.untaught()
    share = len(rows) / np.count_nonzero(is_described)
    rows = np.random.default_rng(0).permutation(rows)[:_MAX_PRODUCTS]

    def fitted(targets: Array, trust: Array) -> Array:
        ridge = Ridge(_RIDGE, solver="sparse_cg", tol=1e-3).fit(matrix[rows, :-1], targets, trust)
        return np.vstack([ridge.coef_.reshape(targets.shape[1], -1).T, ridge.intercept_])

    logs = fitted(np.log1p(demand[rows, None]), np.ones(len(rows)))
    # The entry of a product that one or two people chose would come to stand for their other ones.
    trust = (choosers / (choosers + _CONTEXT_DAMPING) * (choosers >= SEVERAL))[rows]
    vectors = fitted(audience[rows], trust) if trust.any() else np.zeros((len(logs), AUDIENCE))
    return Prospects(keys, idf, np.hstack([logs, vectors], dtype=np.float32), np.array(share))
