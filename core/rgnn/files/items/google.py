"""A Google Merchant feed, as XML or as a table."""

import re
from collections.abc import Collection, Sequence

from rgnn.files.cells import to_text
from rgnn.files.items import names, values
from rgnn.files.items.rows import Cells, ItemReader
from rgnn.files.names import ranks, spellings

_TELLING = spellings("image_link item_group_id google_product_category")
# These say how an offer is advertised and delivered, or what it costs the shop.
_NO_ATTRIBUTE = re.compile(
    r".*(?:link|destination|country|date|time)$|shipping|tax|ads|adwords|costofgoods|autopricing"
    r"|identifierexists|installment|loyalty|promotion|guid|updated|summary"
)


class GoogleReader(ItemReader):
    layout = "Google Merchant"
    field_names = names.NAMES | {
        "item": ranks("id", "offer_id", "guid"),
        "category": ranks("google_product_category"),
        "categories": ranks("product_type product_types"),
        "sale_period": ranks("sale_price_effective_date"),
        "stock": (),
    }

    @staticmethod
    def recognises(header: Collection[str]) -> bool:
        is_offer = "availability" in header and ("link" in header or "producttype" in header)
        return "id" in header and (is_offer or not _TELLING.isdisjoint(header))

    def _attribute_name(self, position: int) -> str | None:
        if _NO_ATTRIBUTE.match(self._finder.names[position]):
            return None
        return "_".join(self.table.header[position].lower().removeprefix("g:").split())

    def _categories(self, cells: Cells) -> list[str]:
        """The shop's own come first. Google's is left out where it is given by its number."""
        cell = self._cell(cells, "categories")
        if values.as_list(cell) is None:
            # A comma may be part of a name, as in `Food, Beverages & Tobacco > Beverages`.
            parts = values.comma_separated(to_text(cell))
            own = parts if all(">" in part for part in parts) else [values.text(cell) or ""]
        else:
            own = values.texts(cell)
        googles = values.text(self._cell(cells, "category")) or ""
        return own if googles.isdigit() else [*own, googles]

    def _sale_period(self, cells: Cells) -> Sequence[object]:
        return to_text(self._cell(cells, "sale_period")).partition("/")[::2]
