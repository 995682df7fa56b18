"""What was found in one file."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rgnn.files.table import Cause
from rgnn.phrasing import counted

_LISTED_LINES = 10
BY_DESIGN = (Cause.SPAM, Cause.UNPUBLISHED, Cause.REPLY)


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
    skipped: dict[Cause, Skipped] = field(default_factory=dict)
    ratings: Counter[float] = field(default_factory=Counter, repr=False)
    tops: set[float] = field(default_factory=set, repr=False)
    """Stated by ratings such as "4/10"."""

    def skip(self, line: int, cause: Cause, detail: str = "") -> None:
        skipped = self.skipped.setdefault(cause, Skipped(example=detail))
        skipped.count += 1
        if len(skipped.lines) < _LISTED_LINES:
            skipped.lines.append(line)

    @property
    def faulty(self) -> int:
        """Rows that should have been reviews; spam and replies are a normal part of an export."""
        return sum(s.count for cause, s in self.skipped.items() if cause not in BY_DESIGN)

    def describe(self) -> list[str]:
        guests = f", {self.guests:,} by guests" if self.guests else ""
        found = f"{self.name} ({self.format}): {counted(self.reviews, 'review')}{guests}"
        return [printable(found), *self.details()]

    def details(self) -> list[str]:
        mapping = [f"{name} = {' / '.join(found)}" for name, found in self.columns.items()]
        lines = [f"  columns: {', '.join(mapping)}"]
        if "text" not in self.columns:
            lines.append("  no column of review text was found; name it with --column text=NAME")
        for cause, skipped in self.skipped.items():
            where = ", ".join(map(str, skipped.lines))
            more = ", …" if skipped.count > len(skipped.lines) else ""
            unit = self.unit if skipped.count == 1 else f"{self.unit}s"
            example = f" ({skipped.example})" if skipped.example else ""
            lines.append(f"  skipped {skipped.count:,}, {cause}: {unit} {where}{more}{example}")
        return [printable(line) for line in lines]

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "format": self.format,
            "columns": self.columns,
            "reviews": self.reviews,
            "guests": self.guests,
            "skipped": [
                {"cause": str(cause), "count": s.count, "lines": s.lines, "example": s.example}
                for cause, s in self.skipped.items()
            ],
        }


def printable(line: str) -> str:
    """Names come from the file, and must not be able to drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
