"""Whether the shop shows a row's review. A value that may mean hidden never publishes one."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from itertools import islice

from rgnn.files import names
from rgnn.files.names import plain
from rgnn.files.refusals import UnusableFileError
from rgnn.files.report import ValueCounts
from rgnn.files.table import Cause, Table, is_blank

_NUMBER = re.compile(r"(-?\d+)(?:[.,]0+)?")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d|\d{9}|.*[A-Za-z]{3}.* (?:19|20)\d\d")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LONGEST_VALUE = 50
_SAMPLED_VALUES = 1_000
_TELLING_ROWS = 20


class _Says(IntEnum):
    """What one cell says. Of a row's cells, the one that comes last here decides."""

    NOTHING = auto()
    UNDECIDED = auto()
    SHOWN = auto()
    UNKNOWN = auto()
    HIDDEN = auto()
    SPAM = auto()


_CAUSES = {
    _Says.UNDECIDED: Cause.UNKNOWN_STATUS,
    _Says.UNKNOWN: Cause.UNKNOWN_STATUS,
    _Says.HIDDEN: Cause.UNPUBLISHED,
    _Says.SPAM: Cause.SPAM,
}


class Moderation:
    """Judges one table's rows by their cells at `positions`, and counts the values that hid one."""

    def __init__(self, table: Table, positions: Sequence[int], published: Sequence[str]) -> None:
        self._table = table
        self._published = frozenset(map(status_word, published))
        self._columns = [_Column(table, position, self._published) for position in positions]
        self._shown: Counter[str] = Counter()
        self.values = {Cause.UNPUBLISHED: ValueCounts(), Cause.UNKNOWN_STATUS: ValueCounts()}

    def cause(self, cells: Sequence[object]) -> Cause | None:
        """Why the row is not shown, if it is not."""
        verdict, column_name, value = _Says.NOTHING, "", ""
        for column, cell in zip(self._columns, cells, strict=True):
            text = "" if is_blank(cell) else str(cell).strip()[:_LONGEST_VALUE]
            says = column.read(text)
            self._shown[column.name] += says in (_Says.SHOWN, _Says.NOTHING)
            if says > verdict:
                verdict, column_name, value = says, column.name, text
        cause = _CAUSES.get(verdict)
        if cause in self.values:
            self.values[cause].add(column_name, value)
        return cause

    def refuse_if_not_understood(self) -> None:
        """Hiding most of a shop is no answer to a column that is about orders, or in Finnish."""
        unknown = self.values[Cause.UNKNOWN_STATUS]
        for column, counts in unknown.columns.items():
            shown = self._shown[column]
            outnumbered = max(counts.values()) > shown or counts.total() > max(shown, _TELLING_ROWS)
            if shown and (self._published or not outnumbered):
                continue
            others = [other.name for other in self._columns if other.name != column]
            instead = f"{others[0]!r} to read that one alone" if others else " with no name"
            undecided = not names.UNDECIDED.isdisjoint(map(plain, counts))
            hint = ", as Judge.me's not-yet does under auto-publish" if undecided else ""
            raise UnusableFileError(
                self._table.name,
                f"cannot tell whether its reviews are published: {unknown.describe(column)}. "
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
        # Numbers mean what each system likes: where 2 is published, 1 is not.
        self._own_numbers = any(map(_NUMBER.fullmatch, published))
        self.read = lru_cache(maxsize=1024)(self._read)

    def _read(self, text: str) -> _Says:
        word = status_word(text)
        if self._kind in names.HIDDEN_FLAGS | names.SPAM_FLAGS:
            says = self._hiding_flag(word, text)
        elif self._kind in names.SHOWN_FLAGS:
            says = self._showing_flag(word, text)
        elif word in self._published:
            return _Says.SHOWN
        elif self._own_numbers and _NUMBER.fullmatch(word):
            return _Says.HIDDEN
        else:
            magento = self._kind == "statusid" and word in names.MAGENTO_UNPUBLISHED
            says = _Says.HIDDEN if magento else _status(word)
        vouched = word in self._published and says in (_Says.UNKNOWN, _Says.UNDECIDED)
        return _Says.SHOWN if vouched else says

    def _hiding_flag(self, word: str, text: str) -> _Says:
        if word in names.YES or word == self._kind or _DATE.match(text):
            return _Says.SPAM if self._kind in names.SPAM_FLAGS else _Says.HIDDEN
        if word in names.NO or word in ("ham", f"not{self._kind}"):
            return _Says.NOTHING
        # Words such as "active" could as well say that the flag is set.
        return _Says.UNKNOWN if word in names.SHOWN else _status(word)

    def _showing_flag(self, word: str, text: str) -> _Says:
        if not word:
            return _Says.UNDECIDED if self._is_ever_set else _Says.NOTHING
        return _Says.SHOWN if _DATE.match(text) else _status(word)

    @cached_property
    def _is_ever_set(self) -> bool:
        """Beside rows that say yes, an empty flag is a box that nobody has ticked."""
        texts = (str(cell)[:_LONGEST_VALUE] for cell in self._table.values(self._position))
        return any(status_word(text) and self.read(text) is _Says.SHOWN for text in texts)


def _status(word: str) -> _Says:
    for words, says in (
        ({""}, _Says.NOTHING),
        (names.SPAM, _Says.SPAM),
        (names.UNPUBLISHED | names.NO, _Says.HIDDEN),
        (names.SHOWN | names.YES, _Says.SHOWN),
        (names.UNDECIDED, _Says.UNDECIDED),
    ):
        if word in words:
            return says
    return _Says.UNKNOWN


def status_word(value: str) -> str:
    """As `plain` leaves it, except that -1 is not 1, 1.0 is not 10, and a sign such as ✗ stays."""
    value = value.strip()
    if value.lower() in names.NO_VALUE:
        return ""
    number = _NUMBER.fullmatch(value)
    return number[1] if number else plain(value) or value


def looks_like_a_status(table: Table, position: int) -> bool:
    """For a column of no known name: its name hints at a status, and its values bear that out."""
    name = table.header[position][:200]
    words = {plain(word) for word in _WORD.findall(name)}
    is_flag = plain(name) in names.LIKELY_FLAGS
    if not is_flag and (words.isdisjoint(names.STATUS_WORDS) or words & names.OTHER_SUBJECTS):
        return False
    hiding = names.NO if is_flag else names.UNPUBLISHED | names.SPAM
    hides, balance = False, 0
    for cell in table.values(position):
        word = status_word(str(cell)[:_LONGEST_VALUE])
        hides |= word in hiding
        balance += -1 if _status(word) is _Says.UNKNOWN else 1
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
    words = (str(cell).strip()[:_LONGEST_VALUE] for cell in table.values(position))
    return not any(map(_is_about_moderation, words))


@lru_cache(maxsize=1024)
def _is_about_moderation(value: str) -> bool:
    is_code = len(value) == 2 and value.isupper()
    return not is_code and _status(status_word(value)) not in (_Says.UNKNOWN, _Says.NOTHING)
