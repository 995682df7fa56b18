"""A whole shop's reviews as arrays. They are read as a stream, so their text is never all held."""

from collections.abc import Container, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from operator import length_hint
from sys import intern
from typing import Any, Protocol, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.ratings import Ratings
from rgnn.progress import Progress, silent
from rgnn.review import SIDES, Review
from rgnn.text.analysis import Analyser, Analysis
from rgnn.text.corpus import Corpus

_Row = tuple[int, str, str, float, str]
"""When a review was written, its user and item, its rating and its language."""


class ReviewSource(Sized, Iterable[Review], Protocol):
    """Reviews in any order: a list, or a view of a store."""


@dataclass(frozen=True, slots=True)
class ReviewTable:
    """One row a review, in the order of `newest_first`."""

    ratings: Ratings
    written: Array
    corpus: Corpus
    langs: list[str]

    @classmethod
    def of(cls, reviews: Iterable[Review], analyser: Analyser, progress: Progress = silent) -> Self:
        rows: list[_Row] = []
        total = length_hint(reviews)

        def analyses() -> Iterator[Analysis]:
            for review, analysis in analyser.stream(reviews):
                yield analysis
                pair = intern(review.user), intern(review.item)
                rows.append((review.written, *pair, review.rating, intern(analysis.lang)))
                if len(rows) % 1_000 == 0 or len(rows) == total:
                    progress("Reading reviews", len(rows), max(total, len(rows)))

        corpus = Corpus.of(analyses())
        return cls._sorted(rows, corpus, range(len(rows)))

    def replacing(self, users: Container[str], theirs: Self) -> Self:
        """The table in which `theirs` takes the place of these users' reviews."""
        rows = [*self._rows(), *theirs._rows()]
        kept = (k for k, row in enumerate(rows) if k >= len(self.ratings) or row[1] not in users)
        return self._sorted(rows, self.corpus.joined(theirs.corpus), kept)

    def _rows(self) -> Iterator[_Row]:
        ratings = self.ratings
        users, items = ([ratings.ids[s][k] for k in ratings.index[s].tolist()] for s in SIDES)
        columns = self.written.tolist(), users, items, ratings.values.tolist(), self.langs
        return zip(*columns, strict=True)

    @classmethod
    def _sorted(cls, rows: Sequence[_Row], corpus: Corpus, kept: Iterable[int]) -> Self:
        order = sorted(kept, key=rows.__getitem__, reverse=True)
        written, users, items, values, langs = (_column(rows, order, n) for n in range(5))
        ratings = Ratings.of_columns({"user": users, "item": items}, values)
        return cls(ratings, np.array(written), corpus.take(np.array(order, np.int64)), langs)


def _column(rows: Sequence[tuple[object, ...]], order: Sequence[int], n: int) -> list[Any]:
    return [rows[k][n] for k in order]
