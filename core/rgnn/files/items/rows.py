"""From a row of a plain catalogue to its entry. The platforms' readers build on this one."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, ClassVar

from rgnn.files.cells import NO_ID, IdReader, checked_id
from rgnn.files.columns import ColumnFinder, listing
from rgnn.files.dates import DateReader
from rgnn.files.items import names, values
from rgnn.files.items.entries import Entry
from rgnn.files.items.numbers import NumberReader, is_gap
from rgnn.files.names import NO, YES, status_word
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError
from rgnn.files.tables.schema import words
from rgnn.files.tables.table import Cause, SkippedRowError, Table, is_blank, unusable
from rgnn.item import MAX_LABEL_LENGTH

ABSENT = float("nan")
"""A JSON record lacks the key, so the field stays. It is blank to whatever does not ask."""

Cells = Mapping[int, object]
"""A row's cells by their position in the header."""

_NESTED = "attributes."
_FOOTER = re.compile(r"(?:Grand )?(?:Totals?|TOTALS?)|Sum|Summe|Gesamt|```")


class ItemReader:
    """Reads rows that hold the table's cells at `positions`."""

    layout: ClassVar[str] = ""
    field_names: ClassVar[Mapping[str, Sequence[Collection[str]]]] = names.NAMES

    def __init__(self, table: Table, options: ReadOptions) -> None:
        table.absent = ABSENT
        self.table = table
        self._finder = finder = ColumnFinder(table, options)
        finder.names = [re.sub(f"(?<=price){names.CURRENCY}$", "", name) for name in finder.names]
        found = {field: finder.find(field, ranks) for field, ranks in self.field_names.items()}
        self._fields = {field: positions[0] for field, positions in found.items() if positions}
        if "item" not in self._fields:
            problem = f"found no column for item; add --column item=NAME. {listing(table)}"
            raise OtherContentError(table.name, problem)
        self._published = frozenset(map(status_word, options.published))
        statuses = [p for p in finder.among(names.STATUS) if table.mostly(p, self._is_a_status)]
        flags = finder.among(names.AVAILABILITY | names.UNAVAILABILITY)
        self._availability = finder.chosen.get("available", flags + statuses)
        self._options = self._find_options()
        used = {*self._fields.values(), *self._availability}
        named = ((self._attribute_name(p), p) for p in range(len(table.header)) if p not in used)
        self._attributes = {name: position for name, position in named if name}
        self.positions = sorted(used.union(self._attributes.values(), *self._options))
        self.left_out: Counter[str] = Counter()
        """How many of each attribute's values were too long or too nested to keep."""

        self._own_layout = finder.names[self._fields["item"]] == "item"
        verbatim = self._own_layout and not table.hand_edited
        self._ids = {f: IdReader(table, p, verbatim) for f, p in self._fields.items()}
        prices = self._at("price", "sale_price")
        amounts = [p for name, p in self._attributes.items() if not _is_a_code(name)]
        numeric = prices + self._at("stock") + amounts
        self._numbers = NumberReader(table, numeric, prices, options.decimal)
        self._dates = DateReader(table, self._at("sale_start", "sale_end"), options.dates)

    def by_field(self) -> dict[str, list[int]]:
        used = {field: [position] for field, position in self._fields.items()}
        options = [values for _, values in self._options]
        attributes = [*self._attributes.values(), *options]
        return used | {"available": self._availability, "attributes": attributes}

    def ids_of(self, cells: Cells) -> list[str]:
        """The items that a row is about, even if the rest of it cannot be read."""
        return [self._item(cells)]

    def entries(self, cells: Cells) -> list[Entry]:
        item = self._item(cells)
        fields = self._described(cells) | self._priced(cells) | self._offered(cells)
        if self._has(cells, "stock") and (stock := self._number(cells, "stock")) is not None:
            fields.setdefault("available", stock > 0)
        if self._has(cells, "group"):
            group = self._id(cells, "group")
            fields["group"] = group if group and (self._own_layout or group != "0") else None
        return [Entry(item, fields)]

    def _item(self, cells: Cells) -> str:
        item = self._id(cells, "item")
        is_untitled = self.table.hand_edited and is_blank(self._cell(cells, "title"))
        if is_untitled and _FOOTER.fullmatch(item):
            raise unusable(Cause.NO_ITEM, item)
        if item:
            return item
        rivals = (p for rank in self._finder.ranked(names.NAMES["item"]) for p in rank)
        filled = (p for p in rivals if not is_blank(cells.get(p)))
        held = {self.table.header[p].strip(): str(cells[p])[:50] for p in filled}
        raise SkippedRowError(Cause.NO_ITEM, values=held)

    def _find_options(self) -> list[tuple[int, int]]:
        """The pairs of columns that give an option's name and its values."""
        return []

    def _attribute_name(self, position: int) -> str | None:
        """The attribute that a column without a field holds, if it is one."""
        name = self.table.header[position].strip().removeprefix(_NESTED)
        return None if name.startswith("Unnamed: ") else name[:MAX_LABEL_LENGTH]

    def _described(self, cells: Cells) -> dict[str, Any]:
        readers: dict[str, Callable[[object], object]] = {
            **dict.fromkeys(("title", "description", "brand"), self._text),
            **dict.fromkeys(("url", "image"), values.first_url),
        }
        given = (field for field in readers if self._has(cells, field))
        fields: dict[str, Any] = {
            field: readers[field](self._cell(cells, field)) for field in given
        }
        if self._has(cells, "category") or self._has(cells, "categories"):
            paths = map(values.category, self._categories(cells))
            fields["categories"] = list(dict.fromkeys(filter(None, paths)))
        held = ((name, p) for name, p in self._attributes.items() if cells[p] is not ABSENT)
        if attributes := {name: self._attribute(name, p, cells[p]) for name, p in held}:
            fields["attributes"] = attributes
        return fields

    def _text(self, cell: object) -> str | None:
        return values.text(cell)

    def _categories(self, cells: Cells) -> list[str]:
        """A `category` is one, whatever commas it has."""
        cell = self._cell(cells, "category")
        one = [values.text(cell) or ""] if values.as_list(cell) is None else values.texts(cell)
        return one + values.texts(self._cell(cells, "categories"))

    def _attribute(self, name: str, position: int, cell: object) -> object:
        if position in self._numbers.numeric:
            number = self._numbers.read(position, cell)
            if number is not None or is_gap(cell):
                return number
        try:
            return values.attribute(cell, is_code=_is_a_code(name), is_list=name.lower() == "tags")
        except SkippedRowError:
            self.left_out[name] += 1
            return None

    def _priced(self, cells: Cells) -> dict[str, Any]:
        sale = self._price(cells, "sale_price")
        if sale and self._is_on_sale(cells):
            return {"price": sale}
        return {"price": self._price(cells, "price")} if self._has(cells, "price") else {}

    def _price(self, cells: Cells, field: str) -> float | None:
        cell = self._cell(cells, field)
        if is_gap(cell):
            return None
        price = 0.0 if str(cell).strip().lower() == "free" else self._number(cells, field)
        if price is None or price < 0:
            raise unusable(Cause.BAD_PRICE, cell)
        return price

    def _sale_period(self, cells: Cells) -> Sequence[object]:
        return self._cell(cells, "sale_start"), self._cell(cells, "sale_end")

    def _is_on_sale(self, cells: Cells) -> bool:
        start, end = map(self._dates.read, self._sale_period(cells))
        now = datetime.now(UTC)
        return (start or now) <= now and now.date() <= (end or now).date()

    def _offered(self, cells: Cells) -> dict[str, Any]:
        """Any column can make it unavailable. With all of them blank, nothing changes."""
        verdicts = []
        for position in self._availability:
            cell = cells[position]
            if not is_gap(cell):
                verdict = self._verdict(position, status_word(str(cell)[:100].lstrip("'")))
                if verdict is None:
                    held = {self.table.header[position].strip(): str(cell)[:50]}
                    raise SkippedRowError(Cause.BAD_AVAILABILITY, values=held)
                verdicts.append(verdict)
        return {"available": all(verdicts)} if verdicts else {}

    def _verdict(self, position: int, word: str) -> bool | None:
        if self._finder.names[position] in names.UNAVAILABILITY:
            return False if word in YES else True if word in NO else None
        word = word.removeprefix("https").removeprefix("http").removeprefix("schemaorg")
        if word in self._published or word in names.AVAILABLE:
            return True
        # `Available` may count the units in stock.
        return (
            False if word in names.UNAVAILABLE or word.startswith("-") else word.isdigit() or None
        )

    def _is_a_status(self, value: str) -> bool:
        return status_word(value) in names.AVAILABLE | names.UNAVAILABLE | self._published

    def _at(self, *fields: str) -> list[int]:
        return [self._fields[field] for field in fields if field in self._fields]

    def _has(self, cells: Cells, field: str) -> bool:
        return self._cell(cells, field) is not ABSENT

    def _cell(self, cells: Cells, field: str) -> object:
        return cells[self._fields[field]] if field in self._fields else ABSENT

    def _number(self, cells: Cells, field: str) -> float | None:
        return self._numbers.read(self._fields[field], self._cell(cells, field))

    def _id(self, cells: Cells, field: str) -> str:
        found = self._ids[field].read(self._cell(cells, field)) if field in self._ids else ""
        if field in ("sku", "parent"):
            found = found.removeprefix("'")  # Exports guard a SKU from spreadsheets in this way.
        is_a_gap = found.lower() in NO_ID and not (self._own_layout and field == "item")
        return checked_id(field, found) if found and not is_a_gap else ""


@lru_cache(maxsize=1024)
def _is_a_code(name: str) -> bool:
    return not names.CODES.isdisjoint(words(name)[-1:])
