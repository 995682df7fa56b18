"""What was found in one file."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rgnn.files.refusals import quoted
from rgnn.files.tables.table import Cause
from rgnn.phrasing import counted

_LISTED_LINES = 10
_LISTED_VALUES = 10
_COUNTED_VALUES = 100
_BY_DESIGN = (Cause.SPAM, Cause.UNPUBLISHED, Cause.UNKNOWN_STATUS, Cause.REPLY, Cause.NESTED)


class ValueCounts:
    """How many rows hold each value, by column. Past a hundred values, the rest count as one."""

    def __init__(self) -> None:
        self.columns: dict[str, Counter[str]] = {}

    def add(self, column: str, value: str) -> None:
        counts = self.columns.setdefault(column, Counter())
        counts[value if value in counts or len(counts) < _COUNTED_VALUES else "…"] += 1

    def describe(self, column: str) -> str:
        counts = self.columns[column]
        listed = [f"{quoted(value)} in {n:,}" for value, n in counts.most_common(_LISTED_VALUES)]
        more = ", …" if len(counts) > _LISTED_VALUES else ""
        return f"{quoted(column)} is {', '.join(listed)}{more}"


@dataclass(slots=True)
class Skipped:
    """The rows skipped for one cause: how many, the first few, and the first one's detail."""

    count: int = 0
    lines: list[int] = field(default_factory=list)
    example: str = ""


@dataclass(slots=True)
class FileReport:
    name: str
    format: str
    unit: str
    columns: dict[str, list[str]]
    reviews: int = 0
    guests: int = 0
    replaced: int = 0
    """Reviews that give way to another row of the same user and item."""
    unrated: int = 0
    """Rows that are off the scale because their 0 or -1 means "not rated"."""
    skipped: dict[Cause, Skipped] = field(default_factory=dict)
    ratings: Counter[float] = field(default_factory=Counter, repr=False)
    tops: set[float] = field(default_factory=set, repr=False)
    """The tops of the scale that ratings such as "4/10" state."""
    statuses: dict[Cause, ValueCounts] = field(default_factory=dict, repr=False)
    """The values that kept rows from being published."""
    other_items: Counter[str] = field(default_factory=Counter, repr=False)
    """How many of the rows without an item fill each other column that could name one."""

    def skip(self, line: int, cause: Cause, detail: str = "") -> None:
        skipped = self.skipped.setdefault(cause, Skipped(example=detail))
        skipped.count += 1
        if len(skipped.lines) < _LISTED_LINES:
            skipped.lines.append(line)

    @property
    def faulty(self) -> int:
        """Rows that should have been reviews; spam and replies are a normal part of an export."""
        faults = (s.count for cause, s in self.skipped.items() if cause not in _BY_DESIGN)
        return sum(faults) - self.unrated

    def describe(self) -> list[str]:
        guests = f", {self.guests:,} by guests" if self.guests else ""
        found = f"{self.name} ({self.format}): {counted(self.reviews, 'review')}{guests}"
        return [printable(found), *self.details()]

    def details(self) -> list[str]:
        mapping = [
            f"{name} = {(' + ' if name == 'text' else ' / ').join(found)}"
            for name, found in self.columns.items()
        ]
        lines = [f"  columns: {', '.join(mapping)}"]
        if "text" not in self.columns:
            lines.append("  no column of review text was found; name it with --column text=NAME")
        if self.replaced:
            rows = counted(self.replaced, "row")
            lines.append(f"  {rows} replaced by a later review of the same item by the same user")
        for cause, skipped in self.skipped.items():
            where = ", ".join(map(str, skipped.lines))
            more = ", …" if skipped.count > len(skipped.lines) else ""
            unit = self.unit if skipped.count == 1 else f"{self.unit}s"
            example = f" ({skipped.example})" if skipped.example else ""
            lines.append(f"  skipped {skipped.count:,}, {cause}: {unit} {where}{more}{example}")
            if values := self.statuses.get(cause):
                lines += [f"    {values.describe(column)}" for column in values.columns]
            if cause is Cause.NO_ITEM and self.other_items:
                filled = ", ".join(f"{quoted(c)} in {n:,}" for c, n in self.other_items.items())
                lines.append(f"    they fill {filled}; one column must name every row's item")
            if cause is Cause.UNKNOWN_STATUS:
                lines.append("    they stay hidden; --published VALUE publishes those with a value")
        return [printable(line) for line in lines]

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "format": self.format,
            "columns": self.columns,
            "reviews": self.reviews,
            "guests": self.guests,
            "replaced": self.replaced,
            "skipped": [
                {"cause": str(cause), "count": s.count, "lines": s.lines, "example": s.example}
                | ({"values": self.statuses[cause].columns} if cause in self.statuses else {})
                | ({"filled": self.other_items} if cause is Cause.NO_ITEM else {})
                for cause, s in self.skipped.items()
            ],
        }


def printable(line: str) -> str:
    """Names come from the file, and must not be able to drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
