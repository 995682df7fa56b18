"""A review that its shop has taken down."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from rgnn.review import Review

CLOCK_SLACK = timedelta(days=1)  # A webhook and an export may differ in time zone or precision.


@dataclass(frozen=True, slots=True)
class Retraction:
    """A row that its shop does not show, or may not, with what identifies its review."""

    user: str
    item: str
    text: str = ""
    time: datetime | None = None
    updated: datetime | None = None
    id: str | None = None

    def covers(self, stored: Review) -> bool:
        """Whether this is about the stored review, not an earlier or later one of the pair."""
        if (stored.user, stored.item) != (self.user, self.item):
            return False
        if self.updated and stored.updated and stored.updated >= _end_of(self.updated):
            return False
        if self.id and stored.id:
            return self.id == stored.id
        same_text = self.text == stored.text
        if self.time and stored.time:
            apart = abs(self.time - stored.time)
            return not apart or (same_text and apart < CLOCK_SLACK)
        return same_text


def _end_of(date: datetime) -> datetime:
    """An export may leave out the fraction of a second, or the time of day."""
    return date + (timedelta(seconds=1) if date.hour or date.minute else timedelta(days=1))
