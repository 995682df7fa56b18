"""What was found in one file of reviews."""

from collections import Counter
from dataclasses import dataclass, field

from rgnn.files.report import FileReport
from rgnn.phrasing import counted


@dataclass
class ReviewReport(FileReport):
    unrated: int = 0
    """Rows that are off the scale because their 0 or -1 means "not rated"."""
    ratings: Counter[float] = field(default_factory=Counter, repr=False)
    tops: set[float] = field(default_factory=set, repr=False)
    """The tops of the scale that ratings such as "4/10" state."""

    @property
    def faulty(self) -> int:
        return super().faulty - self.unrated

    def remarks(self) -> list[str]:
        lines = []
        if "text" not in self.columns:
            lines.append("no column of review text was found; name it with --column text=NAME")
        if self.replaced:
            rows = counted(self.replaced, "row")
            lines.append(f"{rows} replaced by a later review of the same item by the same user")
        return lines
