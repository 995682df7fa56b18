"""The item: what a shop's catalogue says of one thing that it offers."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from numbers import Real
from typing import Any, NamedTuple, Self

from rgnn.errors import InvalidInputError
from rgnn.review import MAX_TEXT_LENGTH, MAX_TITLE_LENGTH, as_id, check_text

MAX_URL_LENGTH = 4_000
MAX_LABEL_LENGTH = 500
"""For a category, a brand, and an attribute's name or text."""
MAX_LABELS = 100
"""For an item's categories, its attributes, and the texts of one attribute."""
MAX_ATTRIBUTES_LENGTH = 100_000
"""For all the names and texts of an item's attributes together."""

DESCRIBING = "title", "description", "categories", "brand", "group", "attributes"
"""These fields say what an item is, and so shape its profile."""

VARIANTS = "variants"
"""The attribute in which a parent that is not on sale itself lists the ids that are."""
SAME_AS = "same_as"
"""The attribute by which a copy names the item that it stands for."""

Attribute = str | float | bool | tuple[str, ...]

_TEXT_LIMITS = {
    "title": MAX_TITLE_LENGTH,
    "description": MAX_TEXT_LENGTH,
    "brand": MAX_LABEL_LENGTH,
    "url": MAX_URL_LENGTH,
    "image": MAX_URL_LENGTH,
}


@dataclass(frozen=True, slots=True)
class Item:
    """An instance is always valid."""

    item: str
    available: bool = True
    title: str | None = None
    description: str | None = None
    categories: tuple[str, ...] = ()
    """Each may be a path, as in `Kitchen > Kettles`."""
    brand: str | None = None
    price: float | None = None
    url: str | None = None
    image: str | None = None
    group: str | None = None
    """Variants of one product share it. An item whose id it is belongs to the group too."""
    attributes: Mapping[str, Attribute] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "item", as_id("item", self.item))
        if not isinstance(self.available, bool):
            raise InvalidInputError("available", "must be true or false")
        for name, limit in _TEXT_LIMITS.items():
            if (text := getattr(self, name)) is not None:
                check_text(name, text, limit)
        object.__setattr__(self, "categories", _labels("categories", self.categories))
        if self.price is not None:
            object.__setattr__(self, "price", _price(self.price))
        if self.group is not None:
            object.__setattr__(self, "group", as_id("group", self.group))
        object.__setattr__(self, "attributes", _attributes(self.attributes))

    @classmethod
    def restored(cls, item: str, given: Mapping[str, Any]) -> Self:
        """From what `given` gave of a valid item, after a trip through JSON. Nothing is checked."""
        self, values = object.__new__(cls), {**_DEFAULTS, **given, "item": item}
        values["categories"] = tuple(values["categories"])
        values["attributes"] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in values["attributes"].items()
        }
        for name, value in values.items():
            object.__setattr__(self, name, value)
        return self

    @property
    def product(self) -> str:
        """What it shares with its variants: its group, or else its own id."""
        return self.group or self.item

    def given(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        values = {name: getattr(self, name) for name in FIELDS}
        return {name: value for name, value in values.items() if value != _DEFAULTS[name]}

    def describing(self) -> dict[str, Any]:
        """Those of the DESCRIBING fields that say anything."""
        return {name: value for name in DESCRIBING if (value := getattr(self, name))}

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """A field that is left out stays, and None clears one."""
        if unknown := [name for name in changes if name not in FIELDS]:
            raise InvalidInputError(str(unknown[0]), f"is none of {', '.join(FIELDS)}")
        merged = {**self.given(), **changes}
        return type(self)(self.item, **{k: v for k, v in merged.items() if v is not None})


FIELDS = tuple(each.name for each in fields(Item) if each.name != "item")


class ItemUpdate(NamedTuple):
    """Changes to an item's fields. A field that is left out stays, and None clears one."""

    item: str
    fields: Mapping[str, Any]


def _labels(name: str, values: object) -> tuple[str, ...]:
    if not isinstance(values, list | tuple):
        raise InvalidInputError(name, "must be a list of texts")
    if len(values) > MAX_LABELS:
        raise InvalidInputError(name, f"has {len(values):,} values; the limit is {MAX_LABELS}")
    for value in values:
        check_text(name, value, MAX_LABEL_LENGTH)
    return tuple(values)


def _price(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not _is_finite(value) or value < 0:
        raise InvalidInputError("price", "must be a number, zero or more")
    return float(value)


def _is_finite(value: Real) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:  # JSON has whole numbers of any size.
        return False


def _attributes(values: object) -> dict[str, Attribute]:
    if not isinstance(values, Mapping):
        raise InvalidInputError("attributes", "must map names to values")
    _labels("attributes", list(values))
    found = {name: _attribute(value) for name, value in values.items() if value is not None}
    texts = (part for part in (*found, *found.values()) if isinstance(part, str | tuple))
    if sum(len("".join(part)) for part in texts) > MAX_ATTRIBUTES_LENGTH:
        raise InvalidInputError("attributes", f"hold over {MAX_ATTRIBUTES_LENGTH:,} characters")
    return found


def _attribute(value: object) -> Attribute:
    if isinstance(value, bool):
        return value
    if isinstance(value, Real) and _is_finite(value):
        return float(value)
    if isinstance(value, str):
        check_text("attributes", value, MAX_LABEL_LENGTH)
        return value
    if isinstance(value, list | tuple):
        return _labels("attributes", value)
    raise InvalidInputError(
        "attributes", "must hold texts, finite numbers, true or false, or lists of texts"
    )


_DEFAULTS = asdict(Item("any"))


def path_names(path: str) -> list[str]:
    """The names in a category's path, such as `Kitchen > Kettles`, from its top."""
    return [name for part in path.split(">") if (name := part.strip())]
