"""WooCommerce's product CSV. A variation's row names its parent as `id:12`, or by its SKU."""

import re
from collections.abc import Collection

from rgnn.files.cells import to_text
from rgnn.files.items import names, values
from rgnn.files.items.entries import Entry
from rgnn.files.items.rows import Cells, ItemReader
from rgnn.files.names import ranks, spellings

_TELLING = spellings(
    "visibility_in_catalog is_featured attribute_1_values tax_status regulärer_preis "
    "tarif_régulier precio_normal"
)
_ATTRIBUTES = {
    "tags": re.compile("tags|schlagworter|etiquettes|etiquetas"),
    "gtin": re.compile("gtinupcean.*"),
    "weight": re.compile("(?:weight|gewicht|poids|peso)(?:kg|g|lbs|oz)?"),
}
_OPTION_NAME = re.compile(r"attribute?(\d+)name|nomdelattribut(\d+)|nombredelatributo(\d+)")
_OPTION_VALUES = re.compile(
    r"attribute?(\d+)(?:values|werte)|valeursdelattribut(\d+)|valoresdelatributo(\d+)"
)
# The export writes a line break as \n, and page builders leave shortcodes such as [vc_row].
_NOT_TEXT = re.compile(r"\\n|\[/?(?:[a-z]+_\w+|caption|gallery|embed|video)\b[^\[\]]*\]")
_NO_CATEGORY = {"Uncategorized", "Unkategorisiert", "Non classé", "Sin categorizar"}


class WooCommerceReader(ItemReader):
    layout = "WooCommerce"
    field_names = names.NAMES | {
        "item": ranks("id", "sku artikelnummer ugs"),
        "description": ranks("description beschreibung descripcion"),
        "summary": ranks("short_description kurzbeschreibung description_courte descripción_corta"),
        "sale_start": ranks(
            "date_sale_price_starts datum_an_dem_angebotspreis_beginnt date_de_début_de_promo "
            "día_en_que_empieza_el_precio_rebajado"
        ),
        "sale_end": ranks(
            "date_sale_price_ends datum_an_dem_angebotspreis_endet date_de_fin_de_promo "
            "día_en_que_termina_el_precio_rebajado"
        ),
        "url": ranks("external_url externe_url url_externe url_externa"),
        "type": ranks("type typ tipo"),
        "parent": ranks("parent übergeordnetes_produkt superior"),
        "sku": ranks("sku artikelnummer ugs"),
        "post": ranks("id"),
        "group": (),
        "stock": (),
    }

    @staticmethod
    def recognises(header: Collection[str]) -> bool:
        is_typed = not spellings("type typ tipo").isdisjoint(header)
        is_priced = "regularprice" in header and not {"parent", "published"}.isdisjoint(header)
        return is_typed and "item" not in header and (is_priced or not _TELLING.isdisjoint(header))

    def entries(self, cells: Cells) -> list[Entry]:
        [entry] = super().entries(cells)
        fields, sku = entry.fields, self._id(cells, "sku")
        if summary := self._text(self._cell(cells, "summary")):
            description = fields.get("description") or ""
            is_repeated = summary in description
            fields["description"] = (
                description if is_repeated else f"{summary} {description}".strip()
            )
        for name, listed in self._options:
            label = (values.text(cells[name]) or "").lower()
            chosen = values.comma_separated(to_text(cells[listed]))
            entry.options.append((label, chosen))
            if chosen and label in names.BRANDS and not fields.get("brand"):
                fields["brand"] = chosen[0]
        if self._has(cells, "sku"):
            fields["attributes"] = fields.get("attributes", {}) | {"sku": sku or None}
        if "variation" in to_text(self._cell(cells, "type")):
            entry.parent = self._id(cells, "parent")
        elif self._finder.names[self._fields["item"]] == "id":
            entry.key, entry.alias = f"id:{entry.item}", sku or None
            fields["url"] = fields.get("url") or f"/?p={entry.item}"
        else:
            entry.key, entry.alias = entry.item, f"id:{self._id(cells, 'post')}"
        return [entry]

    def _find_options(self) -> list[tuple[int, int]]:
        def numbered(pattern: re.Pattern[str]) -> dict[str, int]:
            found = enumerate(map(pattern.fullmatch, self._finder.names))
            return {"".join(match.groups("")): position for position, match in found if match}

        labels, listed = numbered(_OPTION_NAME), numbered(_OPTION_VALUES)
        return [(labels[number], listed[number]) for number in labels if number in listed]

    def _attribute_name(self, position: int) -> str | None:
        column = self._finder.names[position]
        return next((name for name, known in _ATTRIBUTES.items() if known.fullmatch(column)), None)

    def _text(self, cell: object) -> str | None:
        return values.text(_NOT_TEXT.sub(" ", to_text(cell)))

    def _categories(self, cells: Cells) -> list[str]:
        cell = self._cell(cells, "categories")
        is_text = values.as_list(cell) is None
        found = values.comma_separated(to_text(cell)) if is_text else values.texts(cell)
        return [name for name in found if name not in _NO_CATEGORY]

    def _verdict(self, position: int, word: str) -> bool | None:
        """Under `Published`, 2 is a product that waits for review."""
        return word != "2" and super()._verdict(position, word)
