"""Telling a review's last cell that was cut short by the reviews that it is the start of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta

from rgnn.batches import batched
from rgnn.files.last_cell import DATES, LastCell, extends
from rgnn.files.names import GUEST_PREFIX
from rgnn.files.reviews.moderation import STATUSES
from rgnn.files.reviews.rows import Outcome
from rgnn.files.tables.table import Table
from rgnn.review import Review, Side

Stored = Callable[[Sequence[tuple[str, str]]], Sequence[Review | None]]
"""The stored review of each (user, item)."""
Counterparts = Callable[[Side, str], Iterable[str]]
"""The items that a user has reviewed, or the users who have reviewed an item."""

_LARGEST_OFFSET = timedelta(hours=14)  # A date can move this far when it loses its time zone.
_BATCH = 500


class LastReviewCell(LastCell):
    def __init__(self, table: Table, field: str, text: str, outcome: Outcome) -> None:
        super().__init__(table, field, text, outcome.skip, STATUSES)
        self.change, self.pair = outcome.change, min(outcome.pairs, default=None)

    def is_start_of(self, whole: Review) -> bool:
        """Whether this could be the start of what that review has in the same field."""
        if self.field == "status":
            return False
        value, text = getattr(whole, self.field), self.text.strip()
        if self.field in ("title", "text"):
            return extends(value, f'{self.text}"' if self.in_quotes else self.text, self.in_quotes)
        if self.in_quotes or value is None:
            return False
        if self.field == "rating":
            if not isinstance(self.change, Review):
                return not self.change and self.is_odd
            in_digits = extends(f"{value:g}", text.replace(",", "."))
            return in_digits or (text[0] in "★⭐" and self.is_odd and self.change.rating < value)
        if self.field in DATES:
            date = getattr(self.change, self.field, None)
            moved = not date or (date != value and date < value + _LARGEST_OFFSET)
            return not text or (self.is_odd and moved)
        return extends(value, text)

    def originals(self, stored: Stored, counterparts: Counterparts) -> Iterator[Review]:
        """The stored reviews that this row is a copy of, if the cut has changed its pair."""
        if not self.change or self.field == "status":
            return
        user, item = self.change.user, self.change.item
        start = self.text.strip()
        pairs: Iterator[tuple[str, str]] = iter(())
        if self.field == "item":
            pairs = ((user, i) for i in counterparts("user", user) if i.startswith(start))
        elif self.field == "user" or user.startswith(GUEST_PREFIX):
            start = start if self.field == "user" else GUEST_PREFIX
            pairs = ((u, item) for u in counterparts("item", item) if u.startswith(start))
        same = {"rating", "title", "text", "time", "id"} - {self.field}
        for batch in batched(pairs, _BATCH):
            for review in filter(None, stored(batch)):
                values = ((getattr(review, field), field) for field in same)
                if all(getattr(self.change, field, value) == value for value, field in values):
                    yield review
