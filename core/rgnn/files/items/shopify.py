"""Shopify's product CSV, under its old and its new headers.

A product's fields are on its first row. Each row with a price is a variant, and the others only
add images.
"""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from rgnn.files.items import values
from rgnn.files.items.entries import Entry
from rgnn.files.items.rows import Cells, ItemReader
from rgnn.files.names import YES, ranks, spellings, status_word
from rgnn.files.tables.table import is_blank

_TELLING = spellings("url_handle body_html variant_sku variant_price option1_value image_src")
_METAFIELD = re.compile(r"(.+) \(product\.metafields\.[\w.-]+\)")
_FOR_GOOGLE = re.compile(r"Google Shopping / (Gender|Age group|Condition)", re.IGNORECASE)
_NO_OPTION = "Default Title"
_OPTIONS = 3
_NAMES = {
    "item": ranks("handle url_handle"),
    "title": ranks("title"),
    "description": ranks("body_html description"),
    "category": ranks("product_category", "standardized_product_type standard_product_type"),
    "categories": ranks("type custom_product_type"),
    "brand": ranks("vendor"),
    "image": ranks("image_src product_image_url"),
    "sku": ranks("variant_sku sku"),
    "price": ranks("variant_price price"),
    "variant_image": ranks("variant_image variant_image_url"),
    "stock": ranks("variant_inventory_qty inventory_quantity"),
    "tracker": ranks("variant_inventory_tracker inventory_tracker"),
    "policy": ranks("variant_inventory_policy continue_selling_when_out_of_stock"),
}


class ShopifyReader(ItemReader):
    layout = "Shopify"
    field_names = _NAMES
    _last_product = ""

    @staticmethod
    def recognises(header: Collection[str]) -> bool:
        has_handle = "handle" in header or "urlhandle" in header
        return has_handle and "item" not in header and not _TELLING.isdisjoint(header)

    def ids_of(self, cells: Cells) -> list[str]:
        return [self._item(cells), *filter(None, [self._id(cells, "sku")])]

    def entries(self, cells: Cells) -> list[Entry]:
        handle, options, found = self._item(cells), self._chosen_options(cells), []
        is_titled = not self._has(cells, "title") or not is_blank(self._cell(cells, "title"))
        if is_titled and handle != self._last_product:
            fields = self._described(cells) | self._offered(cells)
            if self._finder.names[self._fields["item"]].endswith("handle"):
                fields["url"] = f"/products/{quote(handle)}"
            found.append(Entry(handle, fields, key=handle, options=[(n, []) for n, _ in options]))
        sku = self._id(cells, "sku")
        if sku or any(chosen for _, chosen in options) or not is_blank(self._cell(cells, "price")):
            item = "" if sku == handle else sku
            found.append(Entry(item, self._variant(cells), parent=handle, options=options))
        self._last_product = handle if is_titled else self._last_product
        return found

    def _variant(self, cells: Cells) -> dict[str, Any]:
        fields = self._priced(cells)
        if image := values.first_url(self._cell(cells, "variant_image")):
            fields["image"] = image
        if self._has(cells, "stock") and (stock := self._number(cells, "stock")) is not None:
            is_tracked = not self._has(cells, "tracker") or not is_blank(
                self._cell(cells, "tracker")
            )
            oversells = status_word(str(self._cell(cells, "policy"))) in YES | {"continue"}
            fields["available"] = stock > 0 or oversells or not is_tracked
        return fields

    def _chosen_options(self, cells: Cells) -> list[tuple[str, list[str]]]:
        pairs = ((values.text(cells[n]) or "", values.text(cells[v])) for n, v in self._options)
        return [(n.lower(), [v] if v and v != _NO_OPTION else []) for n, v in pairs]

    def _find_options(self) -> list[tuple[int, int]]:
        among = self._finder.among
        numbers = range(1, _OPTIONS + 1)
        pairs = ((among({f"option{n}name"}), among({f"option{n}value"})) for n in numbers)
        return [(name[0], value[0]) for name, value in pairs if name and value]

    def _attribute_name(self, position: int) -> str | None:
        name = self.table.header[position].strip()
        found = _METAFIELD.fullmatch(name) or _FOR_GOOGLE.fullmatch(name)
        return found[1].lower() if found else "tags" if name.lower() == "tags" else None

    def _attribute(self, name: str, position: int, cell: object) -> object:
        """A metafield lists its values with semicolons."""
        is_list = isinstance(cell, str) and "; " in cell and name != "tags"
        return super()._attribute(name, position, str(cell).split("; ") if is_list else cell)

    def _categories(self, cells: Cells) -> list[str]:
        found = (values.text(self._cell(cells, field)) for field in ("categories", "category"))
        return [name for name in found if name and name != "Uncategorized"]
