"""A shop's reviews, analysed once: workers keep the text, and the coordinator the ratings."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar
from zlib import crc32

import numpy as np

from rgnn.arrays import Array
from rgnn.model.ratings import Ratings
from rgnn.partitions import parts
from rgnn.partitions.parts import Listing, Share, rows_by_part
from rgnn.partitions.workers import IN_PROCESS, Kept, Workers
from rgnn.progress import Progress, silent
from rgnn.review import SIDES, Review, Side
from rgnn.text.analysis import Analyser
from rgnn.text.language import usual_languages

Result = TypeVar("Result")

MAX_PARTS = 256
_REVIEWS_A_PIECE = 1_000


class ReviewSource(Protocol):
    """Reviews that workers can read for themselves, such as a store's."""

    def __len__(self) -> int: ...

    def partitions(self, count: int) -> Sequence[Iterable[Review]]:
        """Each has all the reviews of its items, in any order."""


@dataclass(frozen=True)
class PartitionedReviews:
    """Every array has one row a review, in the order of `newest_first`."""

    ratings: Ratings
    written: Array
    keywords: Array  # how many each review has, and likewise below
    tokens: Array
    languages: tuple[str, ...]  # the shop's usual ones
    language_counts: Counter[str]
    workers: Workers
    parts: dict[Side, list[Kept]]  # Each is a `Part`.
    part_of: dict[Side, Array]  # [owners]: the part that has each one's reviews

    @classmethod
    def of(
        cls,
        source: ReviewSource | Sequence[Review],
        analyser: Analyser,
        workers: Workers = IN_PROCESS,
        progress: Progress = silent,
    ) -> Self:
        """The shop's languages are learned, unless the analyser has them."""
        total = len(source)
        count = count_parts(total)
        calls = ((partition, analyser) for partition in partitions_of(source, count))
        progress("Reading reviews", 0, total)
        return cls._grouped(workers.keep(parts.read, calls), total, analyser, workers, progress)

    def amended(
        self,
        dropped: Array,
        items: Iterable[str],
        reread: Callable[[Sequence[str]], Iterable[Review]],
        analyser: Analyser,
        progress: Progress = silent,
    ) -> Self:
        """Without the rows that a mask drops, and with the reviews that workers read for items."""
        workers, count = self.workers, len(self.parts["item"])
        part_of = dict(zip(self.ratings.ids["item"], self.part_of["item"].tolist(), strict=True))
        own: list[list[str]] = [[] for _ in range(count)]
        for k, item in enumerate(items):
            own[part_of.get(item, k % count)].append(item)
        shared = workers.share(reread)
        calls = (
            (part, dropped[rows], shared, its)
            for part, rows, its in zip(self.parts["item"], self.rows("item"), own, strict=True)
        )
        progress("Reading reviews", 0, len(self))
        read = workers.keep(parts.amend, calls)
        return self._grouped(read, len(self), analyser, workers, progress)

    @classmethod
    def _grouped(
        cls,
        read: Iterable[tuple[Listing, list[Kept]]],
        total: int,
        analyser: Analyser,
        workers: Workers,
        progress: Progress,
    ) -> Self:
        listings, found, done = [], [], 0
        for listing, [kept] in read:
            listings.append(listing)
            found.append(kept)
            done += len(listing.ratings)
            progress("Reading reviews", done, max(total, done))
        counts = sum((listing.languages for listing in listings), Counter[str]())
        analyser = analyser.in_languages(analyser.languages or usual_languages(counts))
        ratings, written, part_of_item = _merged(listings)
        del listings
        count = len(found)
        part_of_user = np.arange(len(ratings.ids["user"])) % count
        part_of: dict[Side, Array] = {"user": part_of_user, "item": part_of_item}
        rows = {s: rows_by_part(part_of[s][ratings.index[s]], count) for s in SIDES}

        def shares(side: Side) -> Iterator[Share]:
            return (Share(own, *ratings.take(own), written[own]) for own in rows[side])

        keywords, tokens = np.zeros((2, len(ratings)), np.int16)
        kept_parts: dict[Side, list[Kept]] = {side: [] for side in SIDES}
        counts, pieces = Counter(), []
        calls = ((found.pop(0), analyser, share, count) for share in shares("item"))
        for k, (sizes, [part, *own]) in enumerate(workers.keep(parts.split, calls, 1 + count)):
            keywords[rows["item"][k]], tokens[rows["item"][k]] = sizes.keywords, sizes.tokens
            counts += sizes.languages
            kept_parts["item"].append(part)
            pieces.append(own)
            progress("Grouping reviews by user", k + 1, 2 * count)
        theirs = (([own.pop(0) for own in pieces], share) for share in shares("user"))
        for k, (_, [part]) in enumerate(workers.keep(parts.join, theirs)):
            kept_parts["user"].append(part)
            progress("Grouping reviews by user", count + k + 1, 2 * count)

        sizes_and_languages = keywords, tokens, analyser.languages, counts
        return cls(ratings, written, *sizes_and_languages, workers, kept_parts, part_of)

    def __len__(self) -> int:
        return len(self.ratings)

    def map(self, side: Side, task: Callable[..., Result], *shared: Any) -> Iterator[Result]:
        """`task(part, *shared)` for each of the side's parts."""
        kept = [self.workers.share(value) for value in shared]
        return self.workers.map(task, ((part, *kept) for part in self.parts[side]))

    def owners(self, side: Side) -> list[Array]:
        """The numbers of each part's owners, in the order of its own table's ids."""
        return rows_by_part(self.part_of[side], len(self.parts[side]))

    def rows(self, side: Side) -> list[Array]:
        """Each part's `rows`."""
        return rows_by_part(self.part_of[side][self.ratings.index[side]], len(self.parts[side]))


def count_parts(reviews: int) -> int:
    """Each part by item gives a piece to each part by user, and small pieces would cost most."""
    return min(math.isqrt(reviews // _REVIEWS_A_PIECE) + 1, MAX_PARTS)


def partitions_of(
    source: ReviewSource | Sequence[Review], count: int
) -> Sequence[Iterable[Review]]:
    if not isinstance(source, Sequence):
        return source.partitions(count)
    partitions: list[list[Review]] = [[] for _ in range(count)]
    for review in source:
        partitions[crc32(review.item.encode()) % count].append(review)
    return partitions


def _merged(listings: Sequence[Listing]) -> tuple[Ratings, Array, Array]:
    """The shop's ratings, their dates, and the partition of each item."""
    every = Ratings.joined([listing.ratings for listing in listings])
    written = np.concatenate([listing.written for listing in listings])
    order = every.newest_first(written)
    numbers, ratings = every.take(order)
    sizes = [len(listing.ratings.ids["item"]) for listing in listings]
    return ratings, written[order], np.repeat(np.arange(len(sizes)), sizes)[numbers["item"]]
