"""The tasks that read a shop into parts by item, and regroup those into parts by user."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.model.ratings import Ratings
from rgnn.model.review_table import ReviewTable
from rgnn.review import Review, Side
from rgnn.text.analysis import Analyser, unload_if_worker
from rgnn.text.corpus import Corpus


class Share(NamedTuple):
    """Which of a shop's reviews a part holds. It has no text."""

    rows: Array  # [reviews]: each one's row in the shop's ratings, ascending
    numbers: dict[Side, Array]  # for each id of `ratings`, its number in the shop's ratings
    ratings: Ratings
    written: Array


@dataclass(frozen=True, slots=True)
class Part:
    """All the reviews of some items, or of some users. A part by user has no tokens."""

    rows: Array  # As in `Share`, and likewise below.
    numbers: dict[Side, Array]
    table: ReviewTable


class Listing(NamedTuple):
    """What a partition held when it was read, without its text."""

    ratings: Ratings
    written: Array
    languages: Counter[str]  # of the reviews that leave no doubt of theirs


class Sizes(NamedTuple):
    keywords: Array  # [reviews]
    tokens: Array  # [reviews]
    languages: Counter[str]


class _Read(NamedTuple):
    clear: ReviewTable
    doubtful: list[Review]  # These wait until the whole shop has shown its usual languages.


class _Piece(NamedTuple):
    rows: Array
    corpus: Corpus
    langs: list[str]


def read(reviews: Iterable[Review], analyser: Analyser) -> tuple[Listing, list[_Read]]:
    doubtful: list[Review] = []
    clear = ReviewTable.of(reviews, analyser, None if analyser.languages else doubtful)
    ratings = Ratings.joined([clear.ratings, Ratings.of(doubtful)])
    written = np.append(clear.written, np.array([r.written for r in doubtful], np.int64))
    return Listing(ratings, written, Counter(clear.langs)), [_Read(clear, doubtful)]


def amend(
    part: Part,
    dropped: Array,
    reread: Callable[[Sequence[str]], Iterable[Review]],
    items: list[str],
) -> tuple[Listing, list[_Read]]:
    """As `read`, but most reviews are analysed already. In `split`, a new one takes precedence."""
    kept, new = np.flatnonzero(~dropped), list(reread(items))
    ratings = Ratings.joined([part.table.ratings.take(kept)[1], Ratings.of(new)])
    written = np.append(part.table.written[kept], np.array([r.written for r in new], np.int64))
    return Listing(ratings, written, Counter()), [_Read(part.table, new)]


def split(
    found: _Read, analyser: Analyser, share: Share, count: int
) -> tuple[Sizes, list[Part | _Piece]]:
    """The part by item, and then a piece of it for each of `count` parts by user.

    A partition that is read again after a worker's death may have changed. Its part still has
    the share's reviews, and one that has gone is blank.
    """
    blank = Review("nobody", "nothing", 0)
    tables = (
        found.clear,
        ReviewTable.of(found.doubtful, analyser),
        ReviewTable.of([blank], analyser),
    )
    pairs = [pair for table in tables[:-1] for pair in table.ratings.pairs()]
    place = {pair: k for k, pair in enumerate(pairs)}
    order = np.array([place.get(pair, len(pairs)) for pair in share.ratings.pairs()], np.int64)
    corpus = Corpus.joined([table.corpus for table in tables]).take(order)
    langs = np.array([lang for table in tables for lang in table.langs], object)[order]

    table = ReviewTable(share.ratings, share.written, corpus, langs.tolist())
    part = Part(share.rows, share.numbers, table)
    pieces = [
        _Piece(share.rows[own], corpus.keywords_of(own), langs[own].tolist())
        for own in rows_by_user_part(part, count)
    ]
    lengths = (x.astype(np.int16) for x in (corpus.lengths, np.diff(corpus.tokens.starts)))
    return Sizes(next(lengths), next(lengths), Counter(table.langs)), [part, *pieces]


def join(pieces: Sequence[_Piece], share: Share) -> tuple[None, list[Part]]:
    unload_if_worker()  # Every review has been analysed by now.
    order = np.argsort(np.concatenate([piece.rows for piece in pieces]))
    corpus = Corpus.joined([piece.corpus for piece in pieces]).take(order)
    langs = np.array([lang for piece in pieces for lang in piece.langs], object)[order]
    table = ReviewTable(share.ratings, share.written, corpus, langs.tolist())
    return None, [Part(share.rows, share.numbers, table)]


def rows_by_user_part(part: Part, count: int) -> list[Array]:
    """For each of `count` parts by user, the rows of this part's table that belong there."""
    return rows_by_part(part.numbers["user"][part.table.ratings.index["user"]] % count, count)


def rows_by_part(part_of_row: Array, count: int) -> list[Array]:
    sizes = np.bincount(part_of_row, minlength=count)
    return np.split(np.argsort(part_of_row, kind="stable"), sizes.cumsum()[:-1])
