"""From a row's cells to what it says of an event."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from rgnn.event import EventType
from rgnn.files.cells import NO_ID, IdReader, checked_id, to_text
from rgnn.files.columns import ColumnFinder, listing
from rgnn.files.dates import DateReader
from rgnn.files.events import names
from rgnn.files.events.line_items import by_line
from rgnn.files.names import NO, NO_ROW, is_shared, status_word
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError
from rgnn.files.samples import IdSample
from rgnn.files.tables.table import Cause, SkippedRowError, Table, is_blank

GoesByAddress = Callable[[Mapping[str, str]], bool | None]
"""Given some accounts with their addresses, whether a store knows its users by the address."""

_SAMPLED_ROWS = 2_000
_ITEM_FIELDS = ("item", "sku", "name")


class Standing(IntEnum):
    """What became of an order or one of its lines. Of two, the later one here holds."""

    STANDS = 0
    UNPAID = 1
    TAKEN_BACK = 2


@dataclass(slots=True)
class Line:
    """What is None here may stand in another row of the order."""

    order: str | None = None
    user: str | None = None
    time: datetime | None = None
    standing: Standing | None = None
    item: str | None = None
    type: EventType = "purchase"
    is_empty: bool = False
    """None of it was bought, or all was refunded. The order's other lines stand."""
    is_refund: bool = False
    """Its time is that of the refund, and not that of the purchase."""
    fault: SkippedRowError | None = None


class EventReader:
    """Reads rows that hold its table's cells at `positions`."""

    def __init__(self, table: Table, options: ReadOptions, ask: GoesByAddress | None) -> None:
        self.table = table = by_line(table)
        self._options = options
        self._finder = finder = ColumnFinder(table, options)
        self.layout, ranks = _layout(finder.names)
        found = {field: finder.find(field, ranks[field]) for field in ranks if field != "email"}
        if "user" not in finder.chosen:
            found["email"] = next(filter(None, finder.ranked(ranks["email"])), [])
        if options.item or "item" in finder.chosen:
            found |= {field: [] for field in _ITEM_FIELDS if options.item or field != "item"}
        self._fields = {field: positions[0] for field, positions in found.items() if positions}
        self._refuse_if_incomplete()
        users = [p for rank in finder.ranked([*names.PLAIN["user"], *ranks["email"]]) for p in rank]
        if self._goes_by_address(ask):
            del self._fields["user"]
        unread = [p for p in range(len(table.header)) if p not in self._fields.values()]
        self.samples = [
            IdSample.of(table, "user", self._at("user", "email")[:1], users),
            IdSample.of(table, "item", self._at(*_ITEM_FIELDS), unread),
        ]
        self.positions = list(self._fields.values())
        self._own_layout = [finder.names[p] for p in self._at("user", "item")] == ["user", "item"]
        self._verbatim = self._own_layout and not table.hand_edited
        self._ids = {f: IdReader(table, p, self._verbatim) for f, p in self._fields.items()}
        self._dates = DateReader(table, self._at("time"), options.dates)
        self._order: str | None = None

    def by_field(self) -> dict[str, list[int]]:
        joined = {
            "user": ("user", "email"),
            "item": _ITEM_FIELDS,
            "status": ("status", "cancelled"),
        }
        fields = ("user", "item", "type", "time", "order", "status", "quantity")
        return {field: self._at(*joined.get(field, [field])) for field in fields}

    def read(self, row: Sequence[object]) -> Line:
        """A faulty row gives what can be read of it, since it may hold its order's status."""
        cells, line = dict(zip(self._fields, row, strict=True)), Line()
        line.is_empty = _is_empty(cells)
        line.standing = self._standing(cells)
        try:
            line.order = self._id(cells, "order")
            line.user = self._user(cells)
            if self.layout and not (line.order or line.user) and is_blank(cells.get("time")):
                line.order = self._order  # Some exports leave out even this after the first line.
            self._order = line.order
            self._read_type(cells, line)
            line.is_empty &= line.type == "purchase"  # A log may give its views a quantity of 0.
            ids = (self._id(cells, field) for field in _ITEM_FIELDS)
            line.item = self._options.item or next(filter(None, ids), None)
            line.time = self._dates.read(cells.get("time"))
            if not line.item:
                raise SkippedRowError(Cause.NO_ITEM)
        except SkippedRowError as fault:
            line.fault = fault
        return line

    def _read_type(self, cells: Mapping[str, object], line: Line) -> None:
        if "type" not in cells:
            if "order" in cells and not (line.order or self.layout or self._options.type):
                raise SkippedRowError(Cause.OTHER_EVENT, "it has no order; --type gives its type")
            line.type = self._options.type or "purchase"
            return
        word = _word(str(cells["type"])[:50])
        if word in names.TAKEN_BACK:
            line.standing, line.is_refund = Standing.TAKEN_BACK, True
        elif type_ := names.TYPES.get(word) if word else self._options.type:
            line.type = type_
        else:
            column = self.table.header[self._fields["type"]].strip()
            raise SkippedRowError(Cause.OTHER_EVENT, values={column: str(cells["type"] or "")[:50]})

    def _standing(self, cells: Mapping[str, object]) -> Standing | None:
        if (cancelled := _word(str(cells.get("cancelled"))[:50])) and cancelled not in NO:
            return Standing.TAKEN_BACK
        word = _word(str(cells.get("status"))[:50]).removeprefix("wc")
        if word in names.TAKEN_BACK:
            return Standing.TAKEN_BACK
        if word in names.UNPAID or (word == "pending" and self.layout == "WooCommerce"):
            return Standing.UNPAID
        # Only a platform's status is that of the whole order, and left out of its later lines.
        return None if self.layout and not word else Standing.STANDS

    def _user(self, cells: Mapping[str, object]) -> str | None:
        for field in ("user", "email"):
            user = self._id(cells, field)
            if user and (self._verbatim or not is_shared(user, stock_names=not self._own_layout)):
                return user
        return None

    def _id(self, cells: Mapping[str, object], field: str) -> str | None:
        found = self._ids[field].read(cells[field]) if field in cells else ""
        if field == "sku":
            found = found.removeprefix("'")
        # A shop's own tables write 0 for a guest, and for a product that was deleted.
        no_row = found in NO_ROW and bool(self.layout or (field == "user" and "email" in cells))
        if not found or (not self._own_layout and (no_row or found.lower() in NO_ID)):
            return None
        return checked_id(field, found)

    def _at(self, *fields: str) -> list[int]:
        return [self._fields[field] for field in fields if field in self._fields]

    def _goes_by_address(self, ask: GoesByAddress | None) -> bool:
        """Unless the store says otherwise, a platform's buyers do, like most reviewers."""
        if len(both := self._at("user", "email")) < 2 or self._finder.names[both[0]] == "user":
            return False
        rows = (map(_short, cells) for _, cells in self.table.sound_rows(both))
        members = ((account, address) for account, address in rows if account not in ("", *NO_ROW))
        answer = ask(dict(islice(members, _SAMPLED_ROWS))) if ask else None
        return bool(self.layout) if answer is None else answer

    def _refuse_if_incomplete(self) -> None:
        table, options, fields = self.table, self._options, self._fields
        missing = [] if self._at("user", "email") or "user" in options.columns else ["user"]
        missing += [] if self._at(*_ITEM_FIELDS) or options.item else ["item"]
        if missing:
            advice = " ".join(f"--column {field}=NAME" for field in missing)
            problem = f"found no column for {' or '.join(missing)}; add {advice}."
            raise OtherContentError(table.name, f"{problem} {listing(table)}")
        is_of_orders = self.layout or "order" in fields or "quantity" in fields
        if not ("type" in fields or options.type or is_of_orders):
            advice = "add --column type=NAME, or --type view, --type cart or --type purchase"
            problem = f"does not say what its events are; {advice}. {listing(table)}"
            raise UnusableFileError(table.name, problem)


def _layout(header: Sequence[str]) -> tuple[str, names.Names]:
    is_shopifys_json = "financialstatus" in header and "lineitemssku" in header
    if is_shopifys_json or not names.SHOPIFY_COLUMNS.isdisjoint(header):
        return "Shopify", names.SHOPIFY
    if "eventtype" not in header and not names.WOOCOMMERCE_COLUMNS.isdisjoint(header):
        return "WooCommerce", names.WOOCOMMERCE
    return "", names.PLAIN


def _short(cell: object) -> str:
    return "" if isinstance(cell, list | dict) else to_text(cell).strip()[:100]


def _is_empty(cells: Mapping[str, object]) -> bool:
    quantity, refunded = (_short(cells.get(f)).replace(",", ".") for f in ("quantity", "refunded"))
    try:
        return float(quantity) <= abs(float(refunded or 0))
    except ValueError:
        return False


_word = lru_cache(maxsize=1024)(status_word)
