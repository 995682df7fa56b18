"""Links between products that the same people choose more often than chance would have it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array, chunks, starts_of
from rgnn.model.profile import Learned
from rgnn.partitions.workers import Workers
from rgnn.ranking.learned import FANS, LINKED, STRENGTHS, TOGETHER

MAX_LINKS = 150
"""Kept for each product."""

_DAMPING = 10.0
_ROUNDING = 1e-9
_PAIRS_AT_ONCE = 2_000_000
_LARGEST_ORDER = 100  # A larger one stocks a shelf, and its pairs would be too many.
# Two best sellers share a few orders by chance, so a pair needs this share of the rarer's buyers.
_OFTEN = 0.02
_MOST_COUNTED = 255


@dataclass(frozen=True, slots=True)
class Links:
    """Product k's links are the rows `starts[k]:starts[k + 1]`."""

    starts: Array  # [products + 1]
    linked: Array  # [links]: products' numbers
    strengths: Array  # [links]; a product's strongest is 1 on average
    counts: dict[str, Array]  # [links]: under FANS and TOGETHER, as bytes

    @classmethod
    def of(cls, chosen: sp.csr_array, workers: Workers) -> Self:
        """From how much each user wants each product, in time linear in the entries."""
        lengths = chosen.sum(axis=1)
        # Somebody who chooses everything says little about any one pair.
        say = sp.diags_array(np.maximum(lengths, 1) ** -0.5)
        by_product = sp.csr_array((say @ chosen).T)
        pairs = by_product @ lengths - by_product.multiply(chosen.T).sum(axis=1)
        chance = pairs / np.sqrt(max(pairs.sum(), 1))
        spread = np.sqrt(chosen.sum(axis=0) + _DAMPING)

        shared = [workers.share(value) for value in (chosen, chance, spread)]
        runs = chunks(_costs(by_product, chosen), _PAIRS_AT_ONCE)
        blocks = [(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))]
        blocks += workers.map(_links, ((rows, by_product[rows], *shared) for rows in runs))
        counts, linked, strengths = map(np.concatenate, zip(*blocks, strict=True))

        starts = starts_of(counts)
        if len(strengths):
            strengths /= np.maximum.reduceat(strengths, starts[:-1][counts > 0]).mean()
        return cls(starts, linked, strengths.astype(np.float16), {})

    def counted(self, fans: sp.csr_array, choosers: sp.csr_array, workers: Workers) -> Self:
        """With the people behind each link. Each matrix has a 1 for each product of a user."""
        return replace(self, counts={FANS: self._shared(fans, choosers, workers)})

    def ordered(self, orders: sp.csr_array, choices: sp.csr_array, workers: Workers) -> Self:
        """With the people who had both ends of a link in one order, however often each did.

        A choice is a user with a product. The matrices are [orders, choices], [choices, products].
        """
        sizes = np.diff(orders.indptr)
        orders = orders[np.flatnonzero((sizes > 1) & (sizes <= _LARGEST_ORDER))]
        if not orders.nnz:
            return self
        ordered_with = sp.csr_array(orders.T) @ (orders @ choices.astype(bool))
        people, choosers = self._shared(choices, ordered_with, workers), choices.sum(axis=0)
        rarer = np.minimum(choosers.repeat(np.diff(self.starts)), choosers[self.linked])
        people[people < np.minimum(_OFTEN * rarer, _MOST_COUNTED)] = 0
        return replace(self, counts=self.counts | {TOGETHER: people})

    def learned(self, product: int, fingerprints: Array) -> Learned:
        own = slice(self.starts[product], self.starts[product + 1])
        if own.start == own.stop:
            return {}
        counts = {name: values[own] for name, values in self.counts.items()}
        return {LINKED: fingerprints[self.linked[own]], STRENGTHS: self.strengths[own], **counts}

    def _shared(self, sources: sp.csr_array, targets: sp.csr_array, workers: Workers) -> Array:
        """[links]: how many rows hold a link's source in one matrix and its target in the other."""
        by_product, size = sp.csr_array(sources.T), len(self.starts) - 1
        links = sp.csr_array(
            (np.ones(len(self.linked), bool), self.linked, self.starts), (size,) * 2
        )
        runs, shared = chunks(_costs(by_product, targets), _PAIRS_AT_ONCE), workers.share(targets)
        found = workers.map(_count, ((links[rows], by_product[rows], shared) for rows in runs))
        return np.concatenate([np.empty(0, np.uint8), *found])


def _costs(by_product: sp.csr_array, by_user: sp.csr_array) -> Array:
    """[products]: how many pairs each one's row of the matrices' product takes."""
    return np.asarray(by_product.astype(bool) @ np.diff(by_user.indptr).astype(np.int64))


def _links(
    rows: Array, choosers: sp.csr_array, chosen: sp.csr_array, chance: Array, spread: Array
) -> tuple[Array, Array, Array]:
    """The task that finds some products' links, from their rows of the [products, users] matrix."""
    block = choosers @ chosen
    source, target = np.repeat(rows, np.diff(block.indptr)), block.indices
    excess = block.data - chance[source] * chance[target]
    is_link = (source != target) & (excess > _ROUNDING)
    block.data = excess * is_link / (spread[source] * spread[target])
    return _strongest(block)


def _strongest(block: sp.csr_array) -> tuple[Array, Array, Array]:
    """The length of each row, and the columns and values, once the weak entries are dropped."""
    block.eliminate_zeros()
    for row in np.flatnonzero(np.diff(block.indptr) > MAX_LINKS):
        values = block.data[block.indptr[row] : block.indptr[row + 1]]
        values[np.argpartition(values, -MAX_LINKS)[:-MAX_LINKS]] = 0
    block.eliminate_zeros()
    return np.diff(block.indptr), block.indices.copy(), block.data.astype(np.float32)


def _count(block: sp.csr_array, sources: sp.csr_array, targets: sp.csr_array) -> Array:
    """The task that gives `sources @ targets` at each of the block's entries, as a byte."""
    if not block.nnz:
        return np.empty(0, np.uint8)
    # Finding an entry in a long, unsorted row is slow, so the other entries go first.
    kept = (sources @ targets).multiply(block.copy().astype(bool))
    return np.asarray(kept[block.tocoo().coords].clip(max=_MOST_COUNTED), np.uint8)
