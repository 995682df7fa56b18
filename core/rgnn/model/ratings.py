"""Ratings as arrays: the one place where ids become indices."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array, chunks, first_places, rank_in_run, rows_of, starts_of
from rgnn.review import SIDES, Review, Side


@dataclass(frozen=True, slots=True)
class Histories:
    """Some owners' windows. Owner k's reviews are `reviews[starts[k]:starts[k + 1]]`."""

    starts: Array  # [owners + 1]
    reviews: Array  # [entries], newest first within an owner
    owner: Array  # [entries]
    age: Array  # [entries]; 0 for an owner's newest review

    @classmethod
    def in_turn(cls, lengths: Sequence[int]) -> Self:
        """Windows of these lengths, whose reviews stand one after another."""
        owner = np.repeat(np.arange(len(lengths)), lengths)
        return cls(starts_of(np.array(lengths)), np.arange(len(owner)), owner, rank_in_run(owner))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def of(self, owner: int) -> Array:
        """The rows of one owner's reviews."""
        return self.reviews[self.starts[owner] : self.starts[owner + 1]]

    def take(self, owners: Array) -> Self:
        entries, owner = rows_of(self.starts, owners)
        starts = starts_of(np.bincount(owner, minlength=len(owners)))
        return type(self)(starts, self.reviews[entries], owner, self.age[entries])

    def parts(self, entries: int) -> Iterator[Self]:
        """Consecutive owners, in groups of about so many entries."""
        return map(self.take, chunks(self.lengths + 1, entries))

    def total(self, values: Array) -> Array:
        """The sum of each owner's entries."""
        return np.bincount(self.owner, values, len(self)).astype(np.float64, copy=False)


@dataclass(frozen=True, slots=True)
class Ratings:
    """One row a review, in the order of `newest_first`."""

    values: Array
    index: dict[Side, Array]
    ids: dict[Side, list[str]]

    @classmethod
    def of(cls, reviews: Sequence[Review]) -> Self:
        owners = {side: [review.owner(side) for review in reviews] for side in SIDES}
        return cls.of_columns(owners, [review.rating for review in reviews])

    @classmethod
    def of_columns(cls, owners: Mapping[Side, Sequence[str]], values: Sequence[float]) -> Self:
        index, ids = {}, {}
        for side in SIDES:
            numbers: dict[str, int] = {}
            numbered = [numbers.setdefault(id_, len(numbers)) for id_ in owners[side]]
            index[side], ids[side] = np.array(numbered, np.int64), list(numbers)
        return cls(np.array(values, np.float64), index, ids)

    @classmethod
    def joined(cls, parts: Sequence["Ratings"]) -> Self:
        """The parts' rows, one part after another."""
        index, ids = {}, {}
        for side in SIDES:
            numbers: dict[str, int] = {}
            columns = []
            for part in parts:
                own = [numbers.setdefault(id_, len(numbers)) for id_ in part.ids[side]]
                columns.append(np.array(own, np.int64)[part.index[side]])
            index[side], ids[side] = np.concatenate(columns), list(numbers)
        return cls(np.concatenate([part.values for part in parts]), index, ids)

    def __len__(self) -> int:
        return len(self.values)

    def numbers(self, rows: Array) -> dict[Side, Array]:
        """The numbers of these rows' ids, in the order in which `take` numbers them anew."""
        own = {side: self.index[side][rows] for side in SIDES}
        return {side: numbers[first_places(numbers)] for side, numbers in own.items()}

    def take(self, rows: Array) -> tuple[dict[Side, Array], Self]:
        """The numbers here of the ids of these rows, and the rows, with their ids numbered anew."""
        numbers, index, ids = {}, {}, {}
        for side in SIDES:
            found, firsts, places = np.unique(self.index[side][rows], True, True)
            order = np.argsort(firsts)
            numbers[side], index[side] = found[order], np.argsort(order)[places]
            ids[side] = [self.ids[side][k] for k in numbers[side].tolist()]
        return numbers, type(self)(self.values[rows], index, ids)

    def pairs(self) -> Iterator[tuple[str, str]]:
        users, items = (map(self.ids[s].__getitem__, self.index[s].tolist()) for s in SIDES)
        return zip(users, items, strict=True)

    def newest_first(self, written: Array) -> Array:
        """The order that `rgnn.review.newest_first` would give the rows, by these dates."""
        places = (np.argsort(np.argsort(np.array(self.ids[s], object))) for s in SIDES)
        user, item = (own[self.index[side]] for own, side in zip(places, SIDES, strict=True))
        return np.lexsort((item, user, written))[::-1]

    def histories(self, side: Side, window: int, known: Array | None = None) -> Histories:
        """Each owner's newest reviews, among the rows that the mask `known` allows."""
        rows = np.arange(len(self)) if known is None else np.flatnonzero(known)
        counts = np.bincount(self.index[side][rows], minlength=len(self.ids[side]))
        # Sorting numbers that end in the row is several times quicker than sorting indices.
        rows |= self.index[side][rows] << 32
        rows.sort()
        lengths = counts.clip(max=window)
        starts, owner = starts_of(lengths), np.arange(len(counts), dtype=np.int32).repeat(lengths)
        age = np.arange(len(owner), dtype=np.int32) - starts[:-1].astype(np.int32).repeat(lengths)
        newest = rows[starts_of(counts)[:-1].repeat(lengths) + age]
        return Histories(starts, newest.astype(np.int32), owner, age)
