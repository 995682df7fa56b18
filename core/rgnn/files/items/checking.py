"""Checking catalogues."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rgnn.errors import InvalidInputError
from rgnn.files.checked import Checked
from rgnn.files.items.entries import applied, with_variants
from rgnn.files.items.google import GoogleReader
from rgnn.files.items.names import NAMES
from rgnn.files.items.rows import ItemReader
from rgnn.files.items.shopify import ShopifyReader
from rgnn.files.items.spool import ItemSpool
from rgnn.files.items.woocommerce import WooCommerceReader
from rgnn.files.names import EMAILS, USERS, spellings
from rgnn.files.options import FIELDS, ReadOptions
from rgnn.files.refusals import OtherContentError, quoted
from rgnn.files.report import FileReport
from rgnn.files.samples import IdSample
from rgnn.files.tables.schema import Schema, plain
from rgnn.files.tables.sources import Source
from rgnn.files.tables.table import Cause, SkippedRowError, Table
from rgnn.item import MAX_LABEL_LENGTH, Item, ItemUpdate
from rgnn.phrasing import counted
from rgnn.progress import Progress, silent

_PLATFORMS = (ShopifyReader, WooCommerceReader, GoogleReader)
_OF_OTHER_RECORDS = spellings(
    "rating stars overall review_score text type event event_type order order_id order_number "
    "lineitem_name time timestamp"
)
_OF_SHOPIFYS_INVENTORY = spellings("handle sku hs_code coo")


@dataclass
class ItemReport(FileReport):
    variants: int = 0
    unavailable: int = 0
    left_out: Counter[str] = field(default_factory=Counter)

    def remarks(self) -> list[str]:
        kinds = [counted(self.variants, "variant")] if self.variants else []
        kinds += [f"{self.unavailable:,} unavailable"] if self.unavailable else []
        lines = [f"among them {' and '.join(kinds)}"] if kinds else []
        lines += [
            f"{counted(count, 'value')} of {quoted(name)} left out: an attribute is a number, a "
            f"text of up to {MAX_LABEL_LENGTH} characters, or a list of such texts"
            for name, count in self.left_out.items()
        ]
        return lines + super().remarks()


class CheckedItems(Checked[ItemReport, ItemSpool]):
    def __init__(self, options: ReadOptions) -> None:
        names = NAMES | {"item": (*NAMES["item"], {"urlhandle"})}
        super().__init__(options, Schema.of("items", names, options, {"item"}), ItemSpool())

    def updates(self) -> Iterator[ItemUpdate]:
        """One for each item. Its `attributes` hold those that the files have a column for."""
        return self._spool.updates()

    def items(self) -> Iterator[Item]:
        """What an empty store would hold after the updates."""
        return (applied(update, Item(update.item)) for update in self.updates())

    def fields(self, item: str) -> dict[str, Any] | None:
        """The item's update, if it has one."""
        return self._spool.fields(item)

    def lists(self, item: str) -> bool:
        """Whether a row is about the item, even one that was skipped."""
        return self._spool.lists(item)

    def _load(self, sources: Sequence[Source], progress: Progress) -> None:
        for table, reader in self._tables(sources, self._reader):
            self._read(table, reader, progress)
        for family in self._spool.products():
            product, *variants = (entry for _, _, entry in family)
            for (file, line, entry), update in zip(
                family, with_variants(product, variants), strict=True
            ):
                if entry.item:
                    self._settle(self.files[file], line, update)
        for file, line, entry in self._spool.orphans():
            self.files[file].skip(line, SkippedRowError(Cause.NO_PRODUCT, quoted(entry.parent)))
            self._spool.add_faulty(entry.item)
        for report in self.files:
            self._refuse_if_unusable(report)

    def _reader(self, table: Table) -> ItemReader:
        header = {plain(name) for name in table.header}
        is_by_users = any(rank & header for rank in (*USERS, *EMAILS))
        if is_by_users and header & _OF_OTHER_RECORDS and "item" not in self._options.columns:
            problem = "looks like reviews or events, since it has a column of users"
            raise OtherContentError(
                table.name, f"{problem}; if it is a catalogue, add --column item=NAME"
            )
        if header >= _OF_SHOPIFYS_INVENTORY:
            problem = "is Shopify's inventory export, which counts stock by location"
            raise OtherContentError(table.name, f"{problem}; import the export of products")
        platform = next((each for each in _PLATFORMS if each.recognises(header)), ItemReader)
        return platform(table, self._options)

    def _read(self, table: Table, reader: ItemReader, progress: Progress) -> None:
        columns, positions = reader.by_field(), reader.positions
        shown = {
            f: found for f, found in columns.items() if f in (*FIELDS["items"], "sku", "attributes")
        }
        report = ItemReport.of("item", table, shown, reader.layout)
        report.left_out = reader.left_out
        self.files.append(report)
        for line, row in self._rows(table, positions, progress):
            self._refuse_if_cut(table, positions, (line, row), None)
            try:
                if isinstance(row, SkippedRowError):
                    raise row
                for entry in reader.entries(dict(zip(positions, row, strict=True))):
                    self._spool.add(len(self.files) - 1, line, entry)
            except SkippedRowError as why:
                self._skip(table, positions, (line, row), why)
                rows = row.candidates if isinstance(row, SkippedRowError) else [row]
                self._note_faulty(reader, rows)
        used = columns["item"] + columns.get("sku", [])
        self.samples.append(IdSample.of(table, "item", used, range(len(table.header))))

    def _note_faulty(self, reader: ItemReader, rows: Sequence[Sequence[object]]) -> None:
        """A sync must keep the item that a skipped row is about."""
        items = []
        for row in rows:
            with suppress(SkippedRowError):
                cells = dict(zip(reader.positions, row, strict=True))
                items += reader.ids_of(cells)
        for item in items:
            self._spool.add_faulty(item)
        self.unidentified += not items

    def _settle(self, report: ItemReport, line: int, update: ItemUpdate) -> None:
        """A later row of an item sets the fields that it has, as a later import would."""
        item, fields = update.item, dict(update.fields)
        if (earlier := self._spool.fields(item)) is not None:
            attributes = earlier.get("attributes", {}) | fields.get("attributes", {})
            fields = earlier | fields | {"attributes": attributes}
        try:
            settled = applied(ItemUpdate(item, fields), Item(item))
        except InvalidInputError as error:
            report.skip(line, SkippedRowError(Cause.INVALID, str(error)))
            self._spool.add_faulty(item)
            return
        self._spool.settle(ItemUpdate(item, fields))
        report.count += 1
        report.replaced += earlier is not None
        report.variants += settled.product != item
        report.unavailable += not settled.available


def check_items(
    sources: Source | Sequence[Source],
    options: ReadOptions | None = None,
    progress: Progress = silent,
) -> CheckedItems:
    """As `check`, for catalogues."""
    return CheckedItems(options or ReadOptions()).load(sources, progress)
