"""What a row says of one item, and how a product and its variants fill each other in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rgnn.item import MAX_LABEL_LENGTH, MAX_LABELS, VARIANTS, Item, ItemUpdate

_INHERITED = ("description", "categories", "brand", "url", "image")
_OWN_ATTRIBUTES = ("sku", "gtin", VARIANTS)


@dataclass(slots=True)
class Entry:
    item: str
    """It is empty for a variant without an id, which only adds to its product."""
    fields: dict[str, Any]
    """As in an ItemUpdate. An attribute that is None is to be cleared."""
    parent: str | None = None
    """For a variant, its product's `key` or `alias`."""
    key: str | None = None
    alias: str | None = None
    options: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each option's name and values. A variant may leave the name to its product."""


def applied(update: ItemUpdate, old: Item) -> Item:
    """A file's update keeps the attributes that the file has no column for, and the variants
    that it has no row for."""
    merged = {**old.attributes, **update.fields.get("attributes", {})}
    known, listed = old.attributes.get(VARIANTS), merged.get(VARIANTS)
    if isinstance(known, tuple) and isinstance(listed, tuple):
        merged[VARIANTS] = tuple(dict.fromkeys(known + listed))[-MAX_LABELS:]
    attributes = {name: value for name, value in merged.items() if value is not None}
    return old.updated({**update.fields, "attributes": attributes})


def with_variants(product: Entry, variants: Sequence[Entry]) -> list[ItemUpdate]:
    """The product's update, and then one for each variant."""
    names = [name for name, _ in product.options]
    for variant in variants:
        variant.options = [
            (name or (names[k] if k < len(names) else ""), values)
            for k, (name, values) in enumerate(variant.options)
        ]
    whole = _product(product, variants)
    parts = [ItemUpdate(variant.item, _variant(variant, product, whole)) for variant in variants]
    return [ItemUpdate(product.item, whole), *parts]


def _product(product: Entry, variants: Sequence[Entry]) -> dict[str, Any]:
    """It is on offer from the lowest price, and in the options that are left."""
    fields = dict(product.fields)
    offered = [variant for variant in variants if variant.fields.get("available", True)]
    # Lists follow the stock of variants that have ids, which may change before the next import.
    ids = tuple(variant.item for variant in variants if 0 < len(variant.item) <= MAX_LABEL_LENGTH)
    is_followed = 0 < len(ids) == len(variants)
    if not is_followed and any("available" in variant.fields for variant in variants):
        fields["available"] = fields.get("available", True) and bool(offered)
    if variants:
        listed = ids[:MAX_LABELS] if is_followed else None
        fields["attributes"] = fields.get("attributes", {}) | {VARIANTS: listed}
    offered = offered or list(variants)
    if prices := [v.fields["price"] for v in offered if v.fields.get("price") is not None]:
        fields["price"] = min(prices)
    if options := _attributes([product]) | _attributes(offered):
        fields["attributes"] = fields.get("attributes", {}) | options
    return fields


def _variant(variant: Entry, product: Entry, whole: dict[str, Any]) -> dict[str, Any]:
    own, shared = variant.fields, product.fields
    fields = own | {
        name: shared[name] for name in _INHERITED if name in shared and not own.get(name)
    }
    if own.get("description") and shared.get("description"):
        fields["description"] = f"{shared['description']} {own['description']}"
    if not own.get("title") and shared.get("title"):
        # Shopify's orders name a variant in this way.
        chosen = " / ".join(value for _, values in variant.options for value in values)
        fields["title"] = f"{shared['title']} - {chosen}" if chosen else shared["title"]
    if "available" in whole:
        fields["available"] = whole["available"] and own.get("available", True)
    inherited = {k: v for k, v in whole.get("attributes", {}).items() if k not in _OWN_ATTRIBUTES}
    filled = {k: v for k, v in own.get("attributes", {}).items() if v or k not in inherited}
    return fields | {
        "attributes": inherited | filled | _attributes([variant]),
        "group": product.item,
    }


def _attributes(entries: Sequence[Entry]) -> dict[str, str | tuple[str, ...]]:
    """All the values that these entries have for each option."""
    found: dict[str, dict[str, None]] = {}
    for entry in entries:
        for name, values in entry.options:
            if name and values:
                found.setdefault(name, {}).update(dict.fromkeys(values))
    listed = {name: tuple(values)[:MAX_LABELS] for name, values in found.items()}
    return {name: values[0] if len(values) == 1 else values for name, values in listed.items()}
