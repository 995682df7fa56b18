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
from rgnn.files.cells import stated_top, to_id, to_rating, to_text
from rgnn.files.columns import Columns
from rgnn.files.dates import DateReader
from rgnn.files.names import plain
from rgnn.files.options import ReadOptions
from rgnn.files.retraction import Retraction
from rgnn.files.table import Cause, SkippedRowError, Table, is_blank
from rgnn.review import Review, check_id, microseconds

GUEST_PREFIX = "guest-"
ANY_GUEST = f"{GUEST_PREFIX}*"

_Cells = dict[str, Any]
_NEGATIVE_FLAGS = names.HIDDEN_FLAGS | names.SPAM_FLAGS
_POSITIVE_FLAGS = names.SHOWN_FLAGS | (names.STATUS_COLUMNS - names.PLACE_COLUMNS)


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
        marks = columns.moderation + columns.replies
        self.positions = [*used.values(), *marks]
        self._keys = list(used)
        self._marks = [header[position] for position in marks]
        if options.columns.get("status") and self._marks[0] not in _NEGATIVE_FLAGS:
            self._marks[0] = "published"  # any named column may hold a status word, or yes or no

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

    def read(self, row: Sequence[object]) -> Review | Retraction:
        cells: _Cells = dict(zip(self._keys, row, strict=False))
        marks = zip(self._marks, row[len(self._keys) :], strict=True)
        marked = {_mark(column, str(cell)[:50]) for column, cell in marks if not is_blank(cell)}
        if Cause.REPLY in marked:
            raise SkippedRowError(Cause.REPLY)
        if not any(marked):
            return self._review(cells, self._rating(cells))
        cause = Cause.SPAM if Cause.SPAM in marked else Cause.UNPUBLISHED
        rating = 0.0
        with suppress(SkippedRowError):
            rating = self._rating(cells)
        try:
            self._dates.read(cells.get("time"))
        except SkippedRowError:
            cells["time"] = None  # its id or its text can still identify the review
        try:
            r = self._review(cells, rating)
        except SkippedRowError:
            raise SkippedRowError(cause) from None
        return Retraction(r.user, r.item, cause is Cause.SPAM, r.text, r.time, r.updated, r.id)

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

        Stored guests depend on this recipe: under another, a second import would double them.
        """
        key = json.dumps([item, microseconds(time), review_id or said])
        digest = sha256(key.encode()).hexdigest()[:20]
        twin = 1 if review_id and self._unique_ids else self._occurrence(digest)
        return GUEST_PREFIX + (digest if twin == 1 else f"{digest}-{twin}")

    def _optional(self, cell: object) -> str | None:
        if isinstance(cell, str):
            return (cell.strip() or None) if self._hand_edited else cell
        return to_text(cell) or None


def _is_nobody(user: str) -> bool:
    mailbox, at, _ = user.partition("@")
    return plain(mailbox) in names.NO_MAILBOX if at else user.lower() in names.NO_USER


@lru_cache(maxsize=1024)
def _mark(column: str, cell: str) -> Cause | None:
    """What one cell of a moderation or reply column says against its row."""
    value = plain(cell)
    if column in names.PARENT_COLUMNS:
        return Cause.REPLY if value and value not in names.NO | {"null"} else None
    if column in names.TYPE_COLUMNS:
        return Cause.REPLY if value in names.NOT_REVIEWS else None
    if value in names.SPAM or (column in names.SPAM_FLAGS and value in names.YES):
        return Cause.SPAM
    hidden = column in names.HIDDEN_FLAGS and value in names.YES
    not_shown = column in _POSITIVE_FLAGS and value in names.NO
    return Cause.UNPUBLISHED if hidden or not_shown or value in names.UNPUBLISHED else None
