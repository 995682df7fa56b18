"""The options for reading files, for what a file's content does not settle."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from rgnn.errors import InvalidInputError
from rgnn.event import EVENT_TYPES, EventType
from rgnn.review import check_id
from rgnn.scale import Scale

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]
FIELDS = {
    "reviews": (
        "user",
        "item",
        "rating",
        "title",
        "text",
        "time",
        "updated",
        "lang",
        "id",
        "status",
    ),
    "items": (
        *("item", "title", "description", "category", "categories", "brand", "price"),
        *("sale_price", "url", "image", "group", "available", "stock"),
    ),
    "events": ("user", "item", "type", "time", "order", "status", "quantity"),
}
_ANY_FIELD = dict.fromkeys(name for names in FIELDS.values() for name in names)
_NOT_FOR = {
    "reviews": ("type",),
    "items": ("scale", "item", "type"),
    "events": ("scale", "published"),
}

_NUMBER = r"(-?\d{1,9}(?:[.,]\d{1,9})?)"
_SCALE = re.compile(rf"{_NUMBER} ?(?:-|–|\.\.|:|to) ?{_NUMBER}")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """The column for a field, or several for the text. An empty name says that there is none."""
    scale: Scale | None = None
    known_scale: Scale | None = None
    """The store's scale. Unlike `scale`, it refuses a file that is plainly on another."""
    dates: DateOrder | None = None
    encoding: str | None = None
    strict: bool = False
    published: Sequence[str] = ()
    """Status values that mean published, beside the known ones."""
    separator: str | None = None
    header: Sequence[str] = ()
    """The names of the columns, for a CSV file or a sheet that has no header row."""
    item: str | None = None
    """The item that every row is about."""
    decimal: DecimalMark | None = None
    """What a catalogue puts before the fraction of a number."""
    type: EventType | None = None
    """The type of every event, for a file that has no column for it."""

    @property
    def chosen(self) -> dict[str, list[str]]:
        """The columns that are named for each field, as a list that may be empty."""
        lists = {name: [c] if isinstance(c, str) else c for name, c in self.columns.items()}
        return {name: list(filter(None, columns)) for name, columns in lists.items()}

    def __post_init__(self) -> None:
        for name, value in (("published", self.published), ("header", self.header)):
            if isinstance(value, str):
                raise InvalidInputError(name, f"must be a list, as in [{value!r}]")
        self._check_fields(_ANY_FIELD)
        for name, columns in self.chosen.items():
            if name in ("item", "rating") and not columns:
                raise InvalidInputError("column", f"gives {name} no column; every row has one")
            if name != "text" and len(columns) > 1:
                raise InvalidInputError("column", f"gives {name} twice; only text takes several")
        if self.item is not None:
            check_id("item", self.item)
            if "item" in self.columns:
                raise InvalidInputError("item", "is given as an id and as a column; give one")
        if self.separator is not None and not re.fullmatch(r'[^"\r\n\0]+', self.separator):
            raise InvalidInputError("separator", "cannot be empty, a quote or a line break")
        if self.dates not in (None, *get_args(DateOrder)):
            raise InvalidInputError("dates", "must be day-first, month-first or year-first")
        if self.decimal not in (None, *get_args(DecimalMark)):
            raise InvalidInputError("decimal", "must be point or comma")
        if self.type not in (None, *EVENT_TYPES):
            raise InvalidInputError("type", "must be view, cart or purchase")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except LookupError:
            problem = f"{self.encoding!r} is unknown; give a name such as utf-8 or cp1252"
            raise InvalidInputError("encoding", problem) from None

    def check_use(self, holds: str) -> None:
        """Refuse the options that mean nothing for a file of "reviews", "items" or "events"."""
        self._check_fields(FIELDS[holds])
        for name in _NOT_FOR[holds]:
            if getattr(self, name):
                raise InvalidInputError(name, f"is no option for a file of {holds}")

    def _check_fields(self, fields: Collection[str]) -> None:
        for name in self.columns:
            if name not in fields:
                known = ", ".join(fields)
                raise InvalidInputError("column", f"names {name!r}; the fields are {known}")


def parse_scale(text: str) -> Scale:
    """Read a scale as it is typed: `1-10`, `0.5-5`, `-1..1`."""
    match = _SCALE.fullmatch(text.strip())
    if not match:
        raise InvalidInputError("scale", f"is {text!r}; give its two ends, as in 1-10")
    low, high = (float(end.replace(",", ".")) for end in match.groups())
    return Scale(low, high)


def parse_columns(assignments: Iterable[str]) -> dict[str, list[str]]:
    """Read `field=column` texts, such as `user=Customer No`."""
    columns: dict[str, list[str]] = {}
    for assignment in assignments:
        name, equals, column = assignment.partition("=")
        if not equals:
            raise InvalidInputError("column", f"is {assignment!r}; write it as in user=Email")
        columns.setdefault(name.strip().lower(), []).append(column.strip())
    return columns
