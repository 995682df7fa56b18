"""From a row's cells to a review, a retraction, or the cause for skipping it."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from itertools import product
from typing import Any, NamedTuple

from rgnn.errors import InvalidInputError
from rgnn.files.cells import NO_ID, IdReader, is_rounded, to_text
from rgnn.files.dates import DateReader
from rgnn.files.names import EMAILS, GUEST_PREFIX, HANDLES, NO, NO_ROW, is_shared, status_word
from rgnn.files.options import ReadOptions
from rgnn.files.reviews import names
from rgnn.files.reviews.columns import ReviewColumns
from rgnn.files.reviews.moderation import Moderation
from rgnn.files.reviews.ratings import RatingReader
from rgnn.files.reviews.retraction import Retraction
from rgnn.files.tables.schema import plain
from rgnn.files.tables.table import Cause, SkippedRowError, Table, is_blank
from rgnn.review import MAX_ID_LENGTH, Review, as_id, check_id, microseconds

ANY_GUEST = f"{GUEST_PREFIX}*"

_Cells = dict[str | int, Any]
"""A row's cells by their field, or by their position where a field has several."""


class Outcome(NamedTuple):
    change: Review | Retraction | None
    skip: SkippedRowError | None
    """Why the row is no review. A hidden row has this beside its retraction."""
    pairs: set[tuple[str, str]]
    """Its user and item, or those that a faulty row may have."""


class RowReader:
    """Reads rows that hold the table's cells at `positions`.

    `occurrence` is told each guest's key, and answers how often it has seen it in this table.
    """

    def __init__(
        self,
        table: Table,
        columns: ReviewColumns,
        options: ReadOptions,
        occurrence: Callable[[str], int],
    ) -> None:
        header = [plain(column) for column in table.header]
        extras = {"email": columns.email, "name": columns.display_name}
        used = columns.fields | {key: p for key, p in extras.items() if p is not None}
        unkeyed = columns.moderation + columns.replies + columns.more_texts + columns.other_items
        self.positions = [*used.values(), *unkeyed]
        self._keys: list[str | int] = [*used, *unkeyed]
        self._table, self._columns, self._item = table, columns, options.item
        handles = (p for p in columns.other_items if header[p] in HANDLES)
        self._handle = next(map(self.positions.index, handles), None)
        self._replies = {position: header[position] for position in columns.replies}
        self.moderation = Moderation(table, columns.moderation, options.published)
        self.ratings = RatingReader(table, used["rating"])
        dated = [used[field] for field in ("time", "updated") if field in used]
        self._dates = DateReader(table, dated, options.dates)
        identifying = used.keys() & {"user", "email", "item"}
        self._ids = {key: IdReader(table, used[key], columns.verbatim) for key in identifying}

        self._wordpress = not names.WORDPRESS_COLUMNS.isdisjoint(header)
        # A `name` may be a data set's product, and its item 0 must not be lost on that evidence.
        from_a_shop = self._wordpress or any(rank.intersection(header) for rank in EMAILS)
        self._zero_is_none = {"item": from_a_shop, "user": from_a_shop or "name" in used}
        self._unique_ids = "id" in used and header[used["id"]] != "id"
        self._occurrence = occurrence

    def read(self, row: Sequence[object] | SkippedRowError) -> Outcome:
        if isinstance(row, SkippedRowError):
            return self._skipped(row, row.candidates)
        cells = self._cells(row)
        for position, column in self._replies.items():
            if not is_blank(cell := cells[position]) and _marks_a_reply(column, str(cell)[:50]):
                return Outcome(None, SkippedRowError(Cause.REPLY), set())
        statuses = self._columns.moderation
        hidden = self.moderation.judge([cells[p] for p in statuses]) if statuses else None
        try:
            change = self._retraction(cells) if hidden else self._review(cells)
        except SkippedRowError as fault:
            return self._skipped(hidden or fault, [row])
        return Outcome(change, hidden, {(change.user, change.item)})

    def last_field(self, row: Sequence[object]) -> tuple[str, str] | None:
        """The field that is read from the header's last column alone, and its text in the row."""
        cells, last = self._cells(row), len(self._table.header) - 1
        if last == self._columns.email:
            with suppress(SkippedRowError):
                return None if self._user(cells, "user") else ("user", str(cells["email"]))
        for field, position in self._columns.fields.items():
            if position == last and not (field == "text" and self._columns.more_texts):
                return field, str(cells[field])
        return ("status", str(cells[last])) if last in self._columns.moderation else None

    def handle(self, row: Sequence[object]) -> str:
        """What Shopify's catalogue calls the row's item, if the row says so beside its id."""
        cell = row[self._handle] if self._handle else None
        return cell.strip()[:MAX_ID_LENGTH] if isinstance(cell, str) else ""

    def as_written(self, row: Sequence[object]) -> set[tuple[str, str]]:
        """The row's user and item before floats and masks are recognised, if it has both."""
        cells = self._cells(row)
        with suppress(InvalidInputError):
            return {(as_id("user", cells.get("user")), as_id("item", self._item or cells["item"]))}
        return set()

    def _cells(self, row: Sequence[object]) -> _Cells:
        return dict(zip(self._keys, row, strict=True))

    def _retraction(self, cells: _Cells) -> Retraction:
        """Read what can be read of a hidden row, since a fault must not keep its review shown."""
        for key in ("time", "updated"):
            try:
                self._dates.read(cells.get(key))
            except SkippedRowError:
                cells[key] = None
        try:
            self.ratings.read(cells["rating"])
        except SkippedRowError:
            cells["rating"] = 0
        try:
            r = self._review(cells, hidden=True)
        except SkippedRowError:
            blanked: _Cells = dict.fromkeys(["title", "text", "lang", *self._columns.more_texts])
            r = self._review(cells | blanked, hidden=True)
        return Retraction(r.user, r.item, r.text, r.time, r.updated, r.id)

    def _skipped(self, why: SkippedRowError, candidates: Sequence[Sequence[object]]) -> Outcome:
        """Find whose row it may be. A guest's id needs a sound row, so it is ANY_GUEST."""
        users, items = set(), set()
        for row in candidates:
            cells = self._cells(row)
            with suppress(SkippedRowError, InvalidInputError):
                check_id("item", item := self._id(cells, "item"))
                items.add(item)
            with suppress(SkippedRowError, InvalidInputError):
                check_id("user", user := self._user(cells, "user", "email") or ANY_GUEST)
                users.add(user)
        return Outcome(None, why, set(product(users, items)))

    def _review(self, cells: _Cells, hidden: bool = False) -> Review:
        rating = self.ratings.read(cells["rating"])
        if self._wordpress and not rating and not hidden:
            raise SkippedRowError(Cause.NO_RATING)
        item = self._id(cells, "item")
        if not item:
            filled = (p for p in self._columns.other_items if not is_blank(cells[p]))
            values = {self._table.header[p].strip(): str(cells[p])[:50] for p in filled}
            raise SkippedRowError(Cause.NO_ITEM, values=values)
        title, text = to_text(cells.get("title", "")), to_text(cells.get("text", ""))
        time = self._dates.read(cells.get("time"))
        review_id = self._optional(cells.get("id"))
        user = self._user(cells, "user", "email")
        if not user:
            said = [to_text(cells.get("name")), rating, title, text]
            user = self._guest(item, time, review_id, said)
        if self._columns.more_texts:
            parts = [*(to_text(cells[position]) for position in self._columns.more_texts), text]
            text = "\n\n".join(part for part in parts if part.strip())
        updated, lang = self._dates.read(cells.get("updated")), self._optional(cells.get("lang"))
        try:
            return Review(user, item, rating, title, text, time, updated, lang, review_id)
        except InvalidInputError as error:
            raise SkippedRowError(Cause.INVALID, str(error)) from None

    def _user(self, cells: _Cells, *keys: str) -> str:
        """A name that many share would merge guests into one user, with one review an item."""
        verbatim, stock_names = self._columns.verbatim, not self._columns.own_layout
        for key in keys:
            if (user := self._id(cells, key)) and (verbatim or not is_shared(user, stock_names)):
                return user
        return ""

    def _id(self, cells: _Cells, key: str) -> str:
        if key not in self._ids:
            return self._item if key == "item" and self._item else ""
        found = self._ids[key].read(cells[key])
        no_row = found in NO_ROW and self._zero_is_none.get(key, True)
        return "" if not self._columns.own_layout and (no_row or found.lower() in NO_ID) else found

    def _guest(
        self, item: str, time: datetime | None, review_id: str | None, said: list[object]
    ) -> str:
        """An id that the next export repeats: from the review's own id, or else from its content.

        Stored guests depend on this formula: under another, a second import would double them.
        """
        key = json.dumps([item, microseconds(time), review_id or said])
        digest = sha256(key.encode()).hexdigest()[:20]
        is_unique = review_id and self._unique_ids and _tells_apart(review_id)
        twin = 1 if is_unique else self._occurrence(digest)
        return GUEST_PREFIX + (digest if twin == 1 else f"{digest}-{twin}")

    def _optional(self, cell: object) -> str | None:
        if isinstance(cell, str):
            return (cell.strip() or None) if self._table.hand_edited else cell
        return to_text(cell) or None


def _tells_apart(review_id: str) -> bool:
    """A placeholder, or an id that a spreadsheet has rounded, is shared by many reviews."""
    return review_id.lower() not in NO_ID | NO_ROW and not is_rounded(review_id)


@lru_cache(maxsize=1024)
def _marks_a_reply(column: str, cell: str) -> bool:
    word = status_word(cell)
    if column in names.PARENT_COLUMNS:
        return bool(word) and word not in NO
    return word in names.NOT_REVIEWS
