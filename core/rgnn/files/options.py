"""What a user can say about a file when it does not speak for itself."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from rgnn.errors import InvalidInputError
from rgnn.scale import Scale

DateOrder = Literal["day-first", "month-first"]
FIELDS = ("user", "item", "rating", "title", "text", "time", "updated", "lang", "id", "status")

_NUMBER = r"(-?\d{1,9}(?:[.,]\d{1,9})?)"
_SCALE = re.compile(rf"{_NUMBER} ?(?:-|–|\.\.|:|to) ?{_NUMBER}")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column for a field. An empty name says that the file has none."""
    scale: Scale | None = None
    known_scale: Scale | None = None
    """The store's scale. Unlike `scale`, it refuses a file that is plainly on another."""
    dates: DateOrder | None = None
    encoding: str | None = None
    strict: bool = False
    published: Sequence[str] = ()
    """Status values that mean published, beside the known ones."""

    def __post_init__(self) -> None:
        if isinstance(self.published, str):
            raise InvalidInputError("published", f"must be a list, as in [{self.published!r}]")
        for name, column in self.columns.items():
            if name not in FIELDS:
                known = ", ".join(FIELDS)
                raise InvalidInputError("column", f"names {name!r}; the fields are {known}")
            if name in ("item", "rating") and not column:
                raise InvalidInputError("column", f"gives {name} no column; every review has one")
        if self.dates not in (None, *get_args(DateOrder)):
            raise InvalidInputError("dates", "must be day-first or month-first")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except LookupError:
            problem = f"{self.encoding!r} is unknown; give a name such as utf-8 or cp1252"
            raise InvalidInputError("encoding", problem) from None


def parse_scale(text: str) -> Scale:
    """Read a scale as it is typed: `1-10`, `0.5-5`, `-1..1`."""
    match = _SCALE.fullmatch(text.strip())
    if not match:
        raise InvalidInputError("scale", f"is {text!r}; give its two ends, as in 1-10")
    low, high = (float(end.replace(",", ".")) for end in match.groups())
    return Scale(low, high)


def parse_columns(assignments: Iterable[str]) -> dict[str, str]:
    """Read `field=column` texts, such as `user=Customer No`."""
    columns = {}
    for assignment in assignments:
        name, equals, column = assignment.partition("=")
        if not equals:
            raise InvalidInputError("column", f"is {assignment!r}; write it as in user=Email")
        columns[name.strip().lower()] = column.strip()
    return columns
