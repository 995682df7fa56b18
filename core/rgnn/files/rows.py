"""From a row's cells to a review, a retraction, or the cause for skipping it."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from itertools import product
from typing import Any

from rgnn.errors import InvalidInputError
from rgnn.files import names
from rgnn.files.cells import is_rounded, stated_top, to_id, to_rating, to_text
from rgnn.files.columns import Columns
from rgnn.files.dates import DateReader
from rgnn.files.moderation import Moderation, status_word
from rgnn.files.names import plain
from rgnn.files.options import ReadOptions
from rgnn.files.retraction import Retraction
from rgnn.files.table import Cause, SkippedRowError, Table, is_blank
from rgnn.review import Review, check_id, microseconds

GUEST_PREFIX = "guest-"
ANY_GUEST = f"{GUEST_PREFIX}*"

_Cells = dict[str, Any]


class RowReader:
    """Reads rows that hold the table's cells at `positions`.

    `occurrence` is told each guest's key, and answers how often it has seen it in this table.
    """

    def __init__(
        self, table: Table, columns: Columns, options: ReadOptions, occurrence: Callable[[str], int]
    ) -> None:
        header = [plain(column) for column in table.header]
        extras = {"email": columns.email, "name": columns.display_name}
        used = columns.fields | {key: p for key, p in extras.items() if p is not None}
        self.positions = [*used.values(), *columns.moderation, *columns.replies]
        self._keys = list(used)
        self._statuses = slice(len(used), len(used) + len(columns.moderation))
        self._reply_columns = [header[position] for position in columns.replies]
        self.moderation = Moderation(table, columns.moderation, options.published)

        dated = [used[field] for field in ("time", "updated") if field in used]
        self._dates = DateReader(table, dated, options.dates)
        self._hand_edited = table.hand_edited
        self._wordpress = not names.WORDPRESS_COLUMNS.isdisjoint(header)
        self._own_layout = columns.own_layout
        # A `name` may be a data set's product, and its item 0 must not be lost on that evidence.
        from_a_shop = self._wordpress or any(rank.intersection(header) for rank in names.EMAILS)
        self._zero_is_none = {"item": from_a_shop, "user": from_a_shop or "name" in used}
        self._unique_ids = "id" in used and header[used["id"]] != "id"
        self._occurrence = occurrence
        self.tops: set[float] = set()
        """The tops of the scale that ratings such as "4/10" state; two are enough to refuse."""

    def read(self, row: Sequence[object]) -> tuple[Review | Retraction, Cause | None]:
        """The row's review or, with the cause for hiding it, its retraction."""
        cells: _Cells = dict(zip(self._keys, row, strict=False))
        for column, cell in zip(self._reply_columns, row[self._statuses.stop :], strict=True):
            if not is_blank(cell) and _marks_a_reply(column, str(cell)[:50]):
                raise SkippedRowError(Cause.REPLY)
        cause = self.moderation.cause(row[self._statuses])
        if not cause:
            return self._review(cells, self._rating(cells)), None
        try:
            r = self._identified(cells)
        except SkippedRowError:
            raise SkippedRowError(cause) from None
        return Retraction(r.user, r.item, r.text, r.time, r.updated, r.id), cause

    def has_a_word_for_a_rating(self, row: Sequence[object]) -> bool:
        try:
            to_rating(row[self._keys.index("rating")])
        except SkippedRowError as skipped:
            return skipped.cause is Cause.BAD_RATING
        return False

    def cell(self, row: Sequence[object], position: int) -> tuple[str, str] | None:
        """The field that is read from this position of the header, and its text in the row."""
        fields = [*self._keys, *["status"] * (self._statuses.stop - self._statuses.start)]
        for field, at, cell in zip(fields, self.positions, row, strict=False):
            if at == position and field == "email":
                with suppress(SkippedRowError):
                    if not self._user({"user": row[self._keys.index("user")]}):
                        return "user", str(cell)
                return None
            if at == position and field != "name":
                return field, str(cell)
        return None

    def _identified(self, cells: _Cells) -> Review:
        """As much of a hidden row as can be read: a fault in it must not keep its review shown."""
        rating = 0.0
        with suppress(SkippedRowError):
            rating = self._rating(cells)
        for key in ("time", "updated"):
            try:
                self._dates.read(cells.get(key))
            except SkippedRowError:
                cells[key] = None
        with suppress(SkippedRowError):
            return self._review(cells, rating)
        return self._review(cells | {"title": "", "text": "", "lang": None}, rating)

    def pairs(self, readings: Sequence[Sequence[object]]) -> set[tuple[str, str]]:
        """Whose review a faulty row may be. A guest's id needs a sound row, so it is ANY_GUEST."""
        users, items = set(), set()
        for row in readings:
            cells: _Cells = dict(zip(self._keys, row, strict=False))
            with suppress(SkippedRowError, InvalidInputError):
                check_id("item", item := self._id(cells, "item"))
                items.add(item)
            with suppress(SkippedRowError, InvalidInputError):
                check_id("user", user := self._user(cells) or ANY_GUEST)
                users.add(user)
        return set(product(users, items))

    def _rating(self, cells: _Cells) -> float:
        rating = to_rating(cells["rating"])
        if self._wordpress and not rating:
            raise SkippedRowError(Cause.NO_RATING)
        if len(self.tops) < 2 and (top := stated_top(cells["rating"])):
            self.tops.add(top)
        return rating

    def _review(self, cells: _Cells, rating: float) -> Review:
        item = self._id(cells, "item")
        if not item:
            raise SkippedRowError(Cause.NO_ITEM)
        title, text = to_text(cells.get("title", "")), to_text(cells.get("text", ""))
        time = self._dates.read(cells.get("time"))
        review_id = self._optional(cells.get("id"))
        user = self._user(cells)
        if not user:
            said = [to_text(cells.get("name")), rating, title, text]
            user = self._guest(item, time, review_id, said)
        try:
            return Review(
                user=user,
                item=item,
                rating=rating,
                title=title,
                text=text,
                time=time,
                updated=self._dates.read(cells.get("updated")),
                lang=self._optional(cells.get("lang")),
                id=review_id,
            )
        except InvalidInputError as error:
            raise SkippedRowError(Cause.INVALID, str(error)) from None

    def _user(self, cells: _Cells) -> str:
        """A placeholder would merge all guests into one user, with one review an item."""
        for key in ("user", "email"):
            user = self._id(cells, key)
            if user and (self._own_layout or not _is_nobody(user)):
                return user
        return ""

    def _id(self, cells: _Cells, key: str) -> str:
        found = to_id(cells.get(key), self._hand_edited)
        no_row = found in names.NO_ROW and self._zero_is_none.get(key, True)
        return "" if not self._own_layout and (no_row or found.lower() in names.NO_ID) else found

    def _guest(
        self, item: str, time: datetime | None, review_id: str | None, said: list[object]
    ) -> str:
        """An id that the next export repeats: from the review's own id, or else from its content.

        Stored guests depend on this formula: under another, a second import would double them.
        """
        key = json.dumps([item, microseconds(time), review_id or said])
        digest = sha256(key.encode()).hexdigest()[:20]
        twin = (
            1
            if review_id and self._unique_ids and _tells_apart(review_id)
            else self._occurrence(digest)
        )
        return GUEST_PREFIX + (digest if twin == 1 else f"{digest}-{twin}")

    def _optional(self, cell: object) -> str | None:
        if isinstance(cell, str):
            return (cell.strip() or None) if self._hand_edited else cell
        return to_text(cell) or None


def _tells_apart(review_id: str) -> bool:
    """A placeholder, or an id that a spreadsheet has rounded, is shared by many reviews."""
    return review_id.lower() not in names.NO_ID | names.NO_ROW and not is_rounded(review_id)


def _is_nobody(user: str) -> bool:
    mailbox, at, _ = user.partition("@")
    return plain(mailbox) in names.NO_MAILBOX if at else user.lower() in names.NO_USER


@lru_cache(maxsize=1024)
def _marks_a_reply(column: str, cell: str) -> bool:
    word = status_word(cell)
    if column in names.PARENT_COLUMNS:
        return bool(word) and word not in names.NO
    return word in names.NOT_REVIEWS
