"""Which items a list shows, given their scores: filters, exclusions, groups and paging."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array, first_places
from rgnn.errors import InvalidInputError
from rgnn.filters import Criteria, ItemFilter
from rgnn.ranking.signals import best, fingerprint
from rgnn.review import Id, as_ids, check_count
from rgnn_service.recommend.index import UNKNOWN
from rgnn_service.recommend.visit import Visit

MAX_K = 1_000
MAX_OFFSET = 10_000
MAX_EXCLUDED = 1_000
MAX_SEARCHED = 10_000
"""How far beyond its offset a list looks for items that the user does not own."""

SHORTLIST = 200
"""During a reload, a page is chosen from so many items more than reach its end."""

_SPARE = 200  # Sorting these costs little, and most lists then need no second pass.
_ROUNDING = 1e-5  # The index predicts in single precision, so it may differ from the rating shown.


class Chosen(NamedTuple):
    item: str
    score: float
    relative: str | None
    """The parent or variant whose entry fills the gaps in this item's."""


@dataclass(frozen=True, slots=True)
class Selection:
    """What a request asks of a list, whatever it is ordered by."""

    filter: ItemFilter
    exclude: list[str]
    offset: int
    k: int
    min_rating: float | None

    @classmethod
    def of(
        cls,
        filter: Criteria | None,
        exclude: Sequence[Id],
        offset: int,
        k: int,
        min_rating: float | None = None,
    ) -> Self:
        check_length("exclude", excluded := as_ids("exclude", exclude), MAX_EXCLUDED)
        check_count("offset", offset, 0, MAX_OFFSET)
        check_count("k", k, 1, MAX_K)
        if min_rating is not None and not math.isfinite(min_rating):
            raise InvalidInputError("min_rating", "must be a finite number")
        return cls(ItemFilter.of(filter), excluded, offset, k, min_rating)

    def widened(self) -> Self:
        """For the shortlist that this page is chosen from. Ratings are left to that choice."""
        return replace(self, offset=0, k=self.offset + self.k + SHORTLIST, min_rating=None)

    def best(self, visit: Visit, scores: Array, viewed: Sequence[str]) -> list[Chosen]:
        """The page, from a score for each row. It overwrites the scores."""
        left_out, _ = visit.index.rows_of_products(_products(visit, [*viewed, *self.exclude]))
        scores[left_out[left_out < len(scores)]] = -np.inf
        passing = self.passing(visit)
        if self.filter.conditions:
            leave_out(scores, passing)
        rows = self._one_a_product(visit, scores, passing)
        if visit.has_older:
            searched = islice(rows, self.offset + MAX_SEARCHED)
            rows = _unowned(visit, searched, 4 * (self.offset + self.k))
        page = [
            Chosen(visit.index.ids[row], float(scores[row]), _relative(visit, row, passing))
            for row in islice(rows, self.offset, self.offset + self.k)
        ]
        return [chosen for chosen in page if chosen.item]  # One deleted just now has no name.

    def among(self, visit: Visit, candidates: Sequence[str]) -> list[Chosen]:
        """The page, from distinct candidates. Ties keep their order."""
        rows, scores = visit.rows(candidates), visit.scores(candidates)
        excluded = np.isin(_products(visit, candidates), _products(visit, self.exclude))
        passing = self.passing(visit)
        kept = passing[rows] & ~excluded
        order = np.argsort(-scores, kind="stable")
        return [
            Chosen(candidates[k], float(scores[k]), _relative(visit, int(rows[k]), passing))
            for k in order[kept[order]][self.offset : self.offset + self.k].tolist()
        ]

    def passing(self, visit: Visit) -> Array:
        return visit.index.facets.passing(self.filter, len(visit.columns.barred))

    def _one_a_product(self, visit: Visit, scores: Array, passing: Array) -> Iterator[int]:
        """The row that stands for each product, best first."""
        columns, seen = visit.columns, set()
        depth = first = self.offset + self.k + _SPARE
        while True:
            top = best(scores, columns.fingerprints, depth)
            rows = top[self._well_rated(visit, top)]
            rows = rows[first_places(columns.products[rows])]
            for row, product in zip(rows.tolist(), columns.products[rows].tolist(), strict=True):
                if product in seen:
                    continue
                seen.add(product)
                parent = _parent(visit, row)
                stands_in = parent and (parent == row or columns.copies[row])
                if stands_in and _stands_for_nothing(visit, parent, passing):
                    continue
                ties = parent and scores[parent] >= scores[row]
                yield parent if ties and self._well_rated(visit, np.array([parent]))[0] else row
            if len(top) < depth:
                return
            # Rating the whole catalogue costs as much as scoring it, so it waits until now.
            if self.min_rating is not None and depth == first:
                scores[~self._well_rated(visit, slice(None))] = -np.inf
            depth *= 4

    def _well_rated(self, visit: Visit, rows: Array | slice) -> Array:
        if self.min_rating is None:
            return np.ones_like(visit.columns.barred[rows])
        return visit.ratings(rows) >= self.min_rating - _ROUNDING


def leave_out(scores: Array, passing: Array) -> None:
    """Give -inf to the rows that do not pass."""
    # With `np.where`, a filter that half of the items pass would take thrice as long here.
    np.minimum(scores, np.copysign(np.inf, passing - np.float32(0.5)), out=scores)


def check_length(field: str, ids: Sequence[str], limit: int) -> None:
    if len(ids) > limit:
        raise InvalidInputError(field, f"has {len(ids):,} ids; the limit is {limit:,}")


def _products(visit: Visit, items: Sequence[str]) -> Array:
    """An id that is no item may still be a group's."""
    rows, own = visit.rows(items), np.array([fingerprint(item) for item in items], np.uint64)
    return np.where(rows == UNKNOWN, own, visit.columns.products[rows])


def _parent(visit: Visit, row: int) -> int:
    """The row of the parent of this row's group, or UNKNOWN."""
    parent = visit.index.parent_of(int(visit.columns.products[row]))
    return parent if parent < len(visit.columns.barred) else UNKNOWN


def _variants(visit: Visit, parent: int, passing: Array) -> tuple[Array, Array]:
    """Their rows, and whether each is available and passes."""
    rows, _ = visit.index.rows_of_products(visit.columns.products[[parent]])
    rows = rows[(rows != parent) & (rows < len(passing))]
    rows = rows[~visit.columns.copies[rows]]
    return rows, passing[rows] & ~visit.columns.barred[rows]


def _stands_for_nothing(visit: Visit, parent: int, passing: Array) -> bool:
    rows, offered = _variants(visit, parent, passing)
    return bool(visit.columns.represented[rows].any() and not offered.any())


def _relative(visit: Visit, row: int, passing: Array) -> str | None:
    relative = _parent(visit, row)
    if relative and relative == row:
        rows, offered = _variants(visit, row, passing)
        # The fingerprint decides, so that every replica shows the same variant.
        relative = min(rows[offered], key=visit.columns.fingerprints.item, default=UNKNOWN)
    return visit.index.ids[relative] or None


def _unowned(visit: Visit, rows: Iterator[int], at_once: int) -> Iterator[int]:
    """Ask the store about the best items only, so that a long history costs no more."""
    while batch := list(islice(rows, at_once)):
        members, which = visit.index.rows_of_products(visit.columns.products[batch])
        ids = [visit.index.ids[row] for row in members.tolist()]
        owned = visit.owned([item for item in ids if item])
        taken = {place for item, place in zip(ids, which.tolist(), strict=True) if item in owned}
        yield from (row for place, row in enumerate(batch) if place not in taken)
        at_once *= 4
