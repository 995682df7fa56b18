"""Whether the shop shows a row's review. A value that may mean hidden never publishes one."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from itertools import islice

from rgnn.files.names import NO, YES, status_word
from rgnn.files.refusals import UnusableFileError
from rgnn.files.report import Skipped
from rgnn.files.reviews import names
from rgnn.files.tables.schema import plain, words
from rgnn.files.tables.table import Cause, SkippedRowError, Table, is_blank

_NUMBER = re.compile(r"-?\d+")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d|\d{9}|.*[A-Za-z]{3}.* (?:19|20)\d\d")
_LONGEST_VALUE = 50
_SAMPLED_VALUES = 1_000
_TELLING_ROWS = 20


class _Verdict(IntEnum):
    """What one cell says. Of a row's cells, the one that comes last here decides."""

    NOTHING = auto()
    UNDECIDED = auto()
    SHOWN = auto()
    UNKNOWN = auto()
    HIDDEN = auto()
    SPAM = auto()


STATUSES = (
    {"": _Verdict.NOTHING}
    | dict.fromkeys(names.UNDECIDED, _Verdict.UNDECIDED)
    | dict.fromkeys(names.SHOWN | YES, _Verdict.SHOWN)
    | dict.fromkeys(names.UNPUBLISHED | NO, _Verdict.HIDDEN)
    | dict.fromkeys(names.SPAM, _Verdict.SPAM)
)
_CAUSES = {
    _Verdict.UNDECIDED: Cause.UNKNOWN_STATUS,
    _Verdict.UNKNOWN: Cause.UNKNOWN_STATUS,
    _Verdict.HIDDEN: Cause.UNPUBLISHED,
    _Verdict.SPAM: Cause.SPAM,
}


class Moderation:
    """Judges one table's rows by their cells at `positions`."""

    def __init__(self, table: Table, positions: Sequence[int], published: Sequence[str]) -> None:
        self._table = table
        self._published = frozenset(map(status_word, published))
        self._columns = [_Column(table, position, self._published) for position in positions]
        self._shown: Counter[str] = Counter()

    def judge(self, cells: Sequence[object]) -> SkippedRowError | None:
        """Why the row is not shown, if it is not."""
        deciding, values = _Verdict.NOTHING, {}
        for column, cell in zip(self._columns, cells, strict=True):
            text = "" if is_blank(cell) else str(cell).strip()[:_LONGEST_VALUE]
            verdict = column.read(text)
            self._shown[column.name] += verdict in (_Verdict.SHOWN, _Verdict.NOTHING)
            if verdict > deciding:
                deciding, values = verdict, {} if verdict is _Verdict.SPAM else {column.name: text}
        return SkippedRowError(_CAUSES[deciding], values=values) if deciding in _CAUSES else None

    def refuse_if_not_understood(self, unknown: Skipped) -> None:
        """Refuse a column of mostly unknown values, which would hide most of the reviews."""
        for column, counts in unknown.values.items():
            shown = self._shown[column]
            outnumbered = max(counts.values()) > shown or counts.total() > max(shown, _TELLING_ROWS)
            if shown and (self._published or not outnumbered):
                continue
            found = unknown.describe_values(column)
            others = [other.name for other in self._columns if other.name != column]
            instead = f"{others[0]!r} to read that one alone" if others else " with no name"
            undecided = not names.UNDECIDED.isdisjoint(map(plain, counts))
            hint = ", as Judge.me's not-yet does under auto-publish" if undecided else ""
            raise UnusableFileError(
                self._table.name,
                f"cannot tell whether its reviews are published: {found}. "
                f"Add --published VALUE for each value that means so{hint}. If the column is "
                f"about something else, add --column status={instead}",
            )


class _Column:
    def __init__(self, table: Table, position: int, published: frozenset[str]) -> None:
        self.name = table.header[position].strip()
        self._kind = plain(self.name)
        self._table = table
        self._position = position
        self._published = published
        # Each system numbers its statuses its own way: where 2 is published, 1 is not.
        self._own_numbers = any(map(_NUMBER.fullmatch, published))
        self.read = lru_cache(maxsize=1024)(self._read)

    def _read(self, text: str) -> _Verdict:
        word = status_word(text)
        if self._kind in names.HIDDEN_FLAGS | names.SPAM_FLAGS:
            verdict = self._hiding_flag(word, text)
        elif self._kind in names.SHOWN_FLAGS:
            verdict = self._showing_flag(word, text)
        elif word in self._published:
            return _Verdict.SHOWN
        elif self._own_numbers and _NUMBER.fullmatch(word):
            return _Verdict.HIDDEN
        else:
            magento = self._kind == "statusid" and word in names.MAGENTO_UNPUBLISHED
            verdict = _Verdict.HIDDEN if magento else _status(word)
        vouched = word in self._published and verdict in (_Verdict.UNKNOWN, _Verdict.UNDECIDED)
        return _Verdict.SHOWN if vouched else verdict

    def _hiding_flag(self, word: str, text: str) -> _Verdict:
        if word in YES or word == self._kind or _DATE.match(text):
            return _Verdict.SPAM if self._kind in names.SPAM_FLAGS else _Verdict.HIDDEN
        if word in NO or word in ("ham", f"not{self._kind}"):
            return _Verdict.NOTHING
        # Words such as "active" could as well say that the flag is set.
        return _Verdict.UNKNOWN if word in names.SHOWN else _status(word)

    def _showing_flag(self, word: str, text: str) -> _Verdict:
        if not word:
            return _Verdict.UNDECIDED if self._is_ever_set else _Verdict.NOTHING
        return _Verdict.SHOWN if _DATE.match(text) else _status(word)

    @cached_property
    def _is_ever_set(self) -> bool:
        """Beside rows that say yes, an empty flag is a box that nobody has ticked."""
        texts = (str(cell)[:_LONGEST_VALUE] for cell in self._table.values(self._position))
        return any(status_word(text) and self.read(text) is _Verdict.SHOWN for text in texts)


def _status(word: str) -> _Verdict:
    return STATUSES.get(word, _Verdict.UNKNOWN)


def looks_like_a_status(table: Table, position: int) -> bool:
    """Whether an unknown column's name hints at a status, and its values bear that out."""
    name = table.header[position][:200]
    parts = set(words(name))
    is_flag = plain(name) in names.LIKELY_FLAGS
    if not is_flag and (parts.isdisjoint(names.STATUS_WORDS) or parts & names.OTHER_SUBJECTS):
        return False
    hiding = NO if is_flag else names.UNPUBLISHED | names.SPAM
    hides, balance = False, 0
    for cell in table.values(position):
        word = status_word(str(cell)[:_LONGEST_VALUE])
        hides |= word in hiding
        balance += 1 if word in STATUSES else -1
    return hides and balance > 0


def is_a_place(table: Table, position: int) -> bool:
    """Whether a `state` is part of an address, where OK is Oklahoma and NO is Norway."""
    if plain(table.header[position]) not in names.PLACE_COLUMNS:
        return False
    values = [str(cell).strip() for cell in islice(table.values(position), _SAMPLED_VALUES)]
    codes = [value for value in values if re.fullmatch("[A-Z]{2}", value)]
    addressed = not names.ADDRESS_COLUMNS.isdisjoint(map(plain, table.header))
    if not addressed and (2 * len(codes) <= len(values) or set(codes) == {"OK"}):
        return False
    texts = (str(cell).strip()[:_LONGEST_VALUE] for cell in table.values(position))
    return not any(map(_is_about_moderation, texts))


@lru_cache(maxsize=1024)
def _is_about_moderation(value: str) -> bool:
    is_code = len(value) == 2 and value.isupper()
    return not is_code and (word := status_word(value)) in STATUSES and bool(word)
