"""A whole shop's reviews as arrays. They are read as a stream, so their text is never all held."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from sys import intern
from typing import Any, Protocol, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.ratings import Ratings
from rgnn.progress import Progress
from rgnn.review import Review
from rgnn.text.corpus import Corpus
from rgnn.text.tokens import Tokenizer, Tokens


class ReviewSource(Sized, Iterable[Review], Protocol):
    """In any order, and to be read any number of times: a list, or a view of a store."""


@dataclass(frozen=True, slots=True)
class ReviewTable:
    """One row a review, in the order of `newest_first`."""

    ratings: Ratings
    written: Array
    corpus: Corpus
    langs: list[str]

    @classmethod
    def of(cls, reviews: ReviewSource, tokenizer: Tokenizer, progress: Progress) -> Self:
        rows: list[tuple[int, str, str, float, str]] = []
        total = len(reviews)

        def tokenized() -> Iterator[Tokens]:
            for review in reviews:
                yield (tokens := tokenizer(review))
                pair = intern(review.user), intern(review.item)
                rows.append((review.written, *pair, review.rating, intern(tokens.lang)))
                if len(rows) % 1_000 == 0 or len(rows) == total:
                    progress("Reading reviews", len(rows), max(total, len(rows)))

        corpus = Corpus.of(tokenized())
        order = sorted(range(len(rows)), key=rows.__getitem__, reverse=True)
        written, users, items, values, langs = (_column(rows, order, n) for n in range(5))
        ratings = Ratings.of_columns({"user": users, "item": items}, values)
        return cls(ratings, np.array(written), corpus.take(np.array(order, np.int64)), langs)


def _column(rows: Sequence[tuple[object, ...]], order: Sequence[int], n: int) -> list[Any]:
    return [rows[k][n] for k in order]
