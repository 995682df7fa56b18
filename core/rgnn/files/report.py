"""What was found in one file."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from rgnn.files.refusals import quoted
from rgnn.files.tables.table import Cause, SkippedRowError, Table
from rgnn.phrasing import counted

_LISTED_LINES = 10
_LISTED_VALUES = 10
_COUNTED_VALUES = 100
_JOINED = ("text", "attributes")
_BY_DESIGN = {Cause.SPAM, Cause.UNPUBLISHED, Cause.UNKNOWN_STATUS, Cause.REPLY, Cause.NESTED}
_BY_DESIGN |= {Cause.TAKEN_BACK, Cause.OTHER_EVENT, Cause.NO_USER}
_WAYS_IN = {
    Cause.NO_ITEM: "one column must name every row's item; --column item=NAME chooses it",
    Cause.UNKNOWN_STATUS: "they stay hidden; --published VALUE publishes those with a value",
    Cause.BAD_AVAILABILITY: "--published VALUE says that a value means available",
}


@dataclass(slots=True)
class Skipped:
    """The rows skipped for one cause: how many, the first few, and the first one's detail."""

    count: int = 0
    lines: list[int] = field(default_factory=list)
    example: str = ""
    values: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """How many rows hold each value that explains the cause, by column."""

    def describe_values(self, column: str) -> str:
        counts = self.values[column]
        listed = [f"{quoted(value)} in {n:,}" for value, n in counts.most_common(_LISTED_VALUES)]
        more = ", …" if len(counts) > _LISTED_VALUES else ""
        return f"{quoted(column)} is {', '.join(listed)}{more}"


@dataclass
class FileReport:
    noun: str
    """What it holds: "review", "item" or "event"."""
    name: str
    format: str
    unit: str
    columns: dict[str, list[str]]
    count: int = 0
    guests: int = 0
    replaced: int = 0
    """Rows that give way to another about the same thing."""
    skipped: dict[Cause, Skipped] = field(default_factory=dict)

    @classmethod
    def of(
        cls, noun: str, table: Table, columns: Mapping[str, Sequence[int]], layout: str = ""
    ) -> Self:
        """An empty report on a table, given the positions of each field's columns."""
        names = {
            field: [table.header[p].strip() for p in found] for field, found in columns.items()
        }
        used = {field: found for field, found in names.items() if found}
        form = f"{layout}, {table.format}" if layout else table.format
        return cls(noun, table.name, form, table.unit, used)

    def skip(self, line: int, why: SkippedRowError) -> None:
        skipped = self.skipped.setdefault(why.cause, Skipped(example=why.detail))
        skipped.count += 1
        if len(skipped.lines) < _LISTED_LINES:
            skipped.lines.append(line)
        for column, value in why.values.items():
            counts = skipped.values[column]
            counts[value if value in counts or len(counts) < _COUNTED_VALUES else "…"] += 1

    @property
    def faulty(self) -> int:
        """Rows that should have been read; spam, replies and refunds are normal in an export."""
        return sum(s.count for cause, s in self.skipped.items() if cause not in _BY_DESIGN)

    def describe(self) -> list[str]:
        guests = f", {self.guests:,} by guests" if self.guests else ""
        found = f"{self.name} ({self.format}): {counted(self.count, self.noun)}{guests}"
        return [printable(found), *self.details()]

    def remarks(self) -> list[str]:
        rows = counted(self.replaced, "row")
        return [f"{rows} replaced by a later one of the same {self.noun}"] if self.replaced else []

    def details(self) -> list[str]:
        mapping = [
            f"{name} = {(' + ' if name in _JOINED else ' / ').join(found)}"
            for name, found in self.columns.items()
        ]
        lines = [f"  columns: {', '.join(mapping)}", *(f"  {line}" for line in self.remarks())]
        for cause, skipped in self.skipped.items():
            where = ", ".join(map(str, skipped.lines))
            more = ", …" if skipped.count > len(skipped.lines) else ""
            unit = self.unit if skipped.count == 1 else f"{self.unit}s"
            example = f" ({skipped.example})" if skipped.example else ""
            lines.append(f"  skipped {skipped.count:,}, {cause}: {unit} {where}{more}{example}")
            lines += [f"    {skipped.describe_values(column)}" for column in skipped.values]
            if skipped.values and cause in _WAYS_IN:
                lines.append(f"    {_WAYS_IN[cause]}")
        return [printable(line) for line in lines]

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "format": self.format,
            "columns": self.columns,
            f"{self.noun}s": self.count,
            "guests": self.guests,
            "replaced": self.replaced,
            "skipped": [
                {"cause": str(cause), "count": s.count, "lines": s.lines, "example": s.example}
                | ({"values": dict(s.values)} if s.values else {})
                for cause, s in self.skipped.items()
            ],
        }


def printable(line: str) -> str:
    """Names come from the file, and must not be able to drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
