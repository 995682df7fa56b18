"""Tables with one row for an order, read as if they had one for each of its lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import orjson

from rgnn.files.tables.schema import plain
from rgnn.files.tables.table import Cause, Row, SkippedRowError, Table, is_blank, unusable

_KEYS = {
    "product_id": ("product_id", "item", "id_product"),
    "sku": ("sku",),
    "name": ("name", "title"),
    "quantity": ("quantity", "qty"),
}
_PACKED = re.compile(r"lineitems|lineitem\d+")
_LISTS = ("products", "items")
_SPREAD = re.compile(r"productitem(\d+)(id|sku|name|quantity)")
_NEXT_LINE = re.compile(r"(?<!\\);(?=(?:id|name|product_id):)")
_PAIR = re.compile(r"(?:^|\|)(\w+):((?:\\.|[^|\\])*)")

_Line = Mapping[str, object]


def by_line(table: Table) -> Table:
    """The table itself, unless its rows hold lists of lines."""
    names = [plain(column) for column in table.header]
    packed = [p for p, name in enumerate(names) if _PACKED.fullmatch(name)] or [
        p for p, name in enumerate(names) if name in _LISTS and table.mostly(p, _is_a_list)
    ]
    spread: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for position, match in enumerate(() if packed else map(_SPREAD.fullmatch, names)):
        if match:
            spread[match[1]]["product_id" if match[2] == "id" else match[2]] = position
    return _LineTable(table, packed, list(spread.values())) if packed or spread else table


def _is_a_list(cell: str) -> bool:
    return cell.startswith("[")


class _LineTable(Table):
    """A line's fields are further columns, called as in `line_items.sku`."""

    def __init__(self, orders: Table, packed: list[int], spread: list[dict[str, int]]) -> None:
        self._orders, self._packed, self._spread = orders, packed, spread
        self.name, self.format, self.unit = orders.name, orders.format, orders.unit
        self.separator, self.hand_edited = orders.separator, orders.hand_edited
        self.header = [*orders.header, *(f"line_items.{key}" for key in _KEYS)]

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        width = len(self._orders.header)
        spread = [position for columns in self._spread for position in columns.values()]
        read = [*(p for p in positions if p < width), *self._packed, *spread]
        for number, row in self._orders.rows(read):
            try:
                if isinstance(row, SkippedRowError):
                    raise SkippedRowError(row.cause, row.detail)
                cells = dict(zip(read, row, strict=True))
                lines = [line for position in self._packed for line in _unpacked(cells[position])]
            except SkippedRowError as why:
                why.candidates = [[None] * len(positions)]
                yield number, why
                continue
            lines += ({key: cells[p] for key, p in columns.items()} for columns in self._spread)
            for line in [line for line in lines if not all(map(is_blank, line.values()))] or [{}]:
                own = [next((line[k] for k in keys if k in line), None) for keys in _KEYS.values()]
                yield number, [cells[p] if p < width else own[p - width] for p in positions]


def _unpacked(cell: object) -> list[_Line]:
    """From JSON, or from text such as `name:Mug|product_id:12|sku:M-1|quantity:2`."""
    if is_blank(cell):
        return []
    if isinstance(cell, str):
        with suppress(orjson.JSONDecodeError):
            cell = orjson.loads(cell)
    if isinstance(cell, str):
        lines = [dict(_PAIR.findall(line)) for line in _NEXT_LINE.split(cell)]
        if all(lines):
            return [*lines]
    elif isinstance(cell, dict):
        return [cell]
    elif isinstance(cell, list):
        return [line if isinstance(line, dict) else {"item": line} for line in cell]
    raise unusable(Cause.MALFORMED, cell)
