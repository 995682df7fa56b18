"""Links between items that the same people review more often than chance would have it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array, chunks, starts_of
from rgnn.model.profile import Learned
from rgnn.model.ratings import Ratings
from rgnn.ranking.signals import FANS, LINKED, STRENGTHS

MAX_LINKS = 150
"""Kept for each item."""

_USER_WINDOW = 500  # A user's pairs grow with the square of this.
_DAMPING = 10.0
_PAIRS_AT_ONCE = 4_000_000


@dataclass(frozen=True, slots=True)
class Links:
    """Item k's links are the rows `starts[k]:starts[k + 1]`."""

    starts: Array  # [items + 1]
    linked: Array  # [links]: fingerprints
    strengths: Array  # [links]; an item's strongest is 1 on average
    fans: Array  # [links]: how many who liked the item chose the linked one too, up to 255

    @classmethod
    def of(
        cls, ratings: Ratings, known: Array, fingerprints: Array, liked: Array | None = None
    ) -> Self:
        """From the rows that the mask `known` allows, in time linear in their number.

        Without the mask `liked` no fans are counted.
        """
        histories = ratings.histories("user", _USER_WINDOW, known)
        items, lengths = ratings.index["item"][histories.reviews], histories.lengths
        shape = len(histories), len(fingerprints)
        by_user = sp.csr_array((np.ones(len(items)), items, histories.starts), shape)
        # Somebody who reviews everything says little about any one pair.
        say = lengths[histories.owner] ** -0.5
        by_item = sp.csr_array((say, (items, histories.owner)), shape[::-1])
        fond = np.zeros(len(items)) if liked is None else liked[histories.reviews].astype(float)
        fans_by_item = sp.csr_array((fond, (items, histories.owner)), shape[::-1])
        fans_by_item.eliminate_zeros()

        pairs = by_item @ (lengths - 1)
        chance = pairs / np.sqrt(max(pairs.sum(), 1))
        spread = np.sqrt(np.diff(by_item.indptr) + _DAMPING)
        costs = np.bincount(items, lengths[histories.owner], shape[1])

        blocks = []
        for rows in chunks(costs, _PAIRS_AT_ONCE):
            block = by_item[rows] @ by_user
            source, target = np.repeat(rows, np.diff(block.indptr)), block.indices
            excess = np.maximum(block.data - chance[source] * chance[target], 0)
            block.data = excess * (source != target) / (spread[source] * spread[target])
            blocks.append((*_strongest(block), _at(block, fans_by_item[rows] @ by_user)))
        counts, linked, strengths, fans = map(np.concatenate, zip(*blocks, strict=True))

        starts = starts_of(counts)
        if len(strengths):
            strengths /= np.maximum.reduceat(strengths, starts[:-1][counts > 0]).mean()
        return cls(starts, fingerprints[linked], strengths.astype(np.float16), fans)

    def learned(self, item: int) -> Learned:
        own = slice(self.starts[item], self.starts[item + 1])
        if own.start == own.stop:
            return {}
        return {LINKED: self.linked[own], STRENGTHS: self.strengths[own], FANS: self.fans[own]}


def _strongest(block: sp.csr_array) -> tuple[Array, Array, Array]:
    """The length of each row, and the columns and values, once the weak entries are dropped."""
    block.eliminate_zeros()
    for row in np.flatnonzero(np.diff(block.indptr) > MAX_LINKS):
        values = block.data[block.indptr[row] : block.indptr[row + 1]]
        values[np.argpartition(values, -MAX_LINKS)[:-MAX_LINKS]] = 0
    block.eliminate_zeros()
    return np.diff(block.indptr), block.indices.copy(), block.data.astype(np.float32)


def _at(block: sp.csr_array, counts: sp.csr_array) -> Array:
    """The count at each of the block's entries, as a byte."""
    if not block.nnz:
        return np.empty(0, np.uint8)
    # Finding an entry in a long, unsorted row is slow, so the other entries go first.
    kept = counts.multiply(block.copy().astype(bool))
    return np.asarray(kept[block.tocoo().coords].clip(max=255), np.uint8)
