"""What a filter on items means. Lists and insights share it."""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from numbers import Real
from typing import Any, NamedTuple, Self

import orjson

from rgnn.errors import InvalidInputError
from rgnn.item import MAX_LABEL_LENGTH, Item, path_names
from rgnn.review import check_text

MAX_KEYS = 20
MAX_VALUES = 1_000
"""For all of a filter's keys together."""

Criteria = Mapping[str, Any]
"""A filter as a caller gives it, such as `{"category": "Stout", "abv": {"max": 6}}`."""

Value = str | float
"""In the form in which values are compared."""

# A code with leading zeros, or with more digits than a float keeps, stays text.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")


class Range(NamedTuple):
    """Both ends belong to it."""

    low: float
    high: float


class Condition(NamedTuple):
    """It holds for an item that has any of the texts, or a number in any of the ranges."""

    key: str
    texts: frozenset[str]
    ranges: frozenset[Range]

    def accepts(self, value: Value) -> bool:
        if isinstance(value, str):
            return value in self.texts
        return any(low <= value <= high for low, high in self.ranges)


@dataclass(frozen=True, slots=True)
class ItemFilter:
    conditions: tuple[Condition, ...] = ()

    @classmethod
    def of(cls, given: Criteria | None) -> Self:
        """A malformed filter raises an InvalidInputError that names the key."""
        if given is None:
            return cls()
        if not isinstance(given, Mapping):
            raise InvalidInputError("filter", 'must map keys to values, as in {"brand": "Acme"}')
        if len(given) > MAX_KEYS:
            raise InvalidInputError("filter", f"has {len(given):,} keys; the limit is {MAX_KEYS}")
        listed = {k: v if isinstance(v, list | tuple | set) else [v] for k, v in given.items()}
        if (count := sum(map(len, listed.values()))) > MAX_VALUES:
            raise InvalidInputError("filter", f"has {count:,} values; the limit is {MAX_VALUES:,}")
        return cls(tuple(_condition(name, list(values)) for name, values in listed.items()))

    def passes(self, item: Item | None, parent: Item | None = None) -> bool:
        """`parent` is the entry whose id is the item's group, if there is one."""
        values = values_of(item, parent)
        return all(
            any(key == condition.key and condition.accepts(value) for key, value in values)
            for condition in self.conditions
        )


def parse_criteria(text: str) -> Criteria:
    """From JSON, as a URL or a command line carries a filter."""
    try:
        criteria: Criteria = orjson.loads(text)
    except orjson.JSONDecodeError:
        raise InvalidInputError("filter", 'must be JSON, as in {"brand": "Acme"}') from None
    return criteria


def values_of(item: Item | None, parent: Item | None = None) -> list[tuple[str, Value]]:
    """Each key and value by which a filter finds an item.

    A field hides an attribute of its name, and a key that the item lacks is its parent's.
    """
    values: list[tuple[str, Value]] = []
    for entry in filter(None, (item, parent)):
        for further in _fields(entry), _attributes(entry):
            keys = dict(values)
            values += [pair for pair in further if pair[0] not in keys] if keys else further
    return values


def _fields(item: Item) -> list[tuple[str, Value]]:
    values = [("category", value) for path in item.categories for value in _category_values(path)]
    if item.brand:
        values.append(("brand", _spelled(item.brand)))
    if item.price is not None:
        values.append(("price", item.price))
    return values


def _attributes(item: Item) -> list[tuple[str, Value]]:
    return [
        (_key(name), _value(each))
        for name, held in item.attributes.items()
        for each in (held if isinstance(held, tuple) else [held])
    ]


@lru_cache(4_096)
def _key(name: str) -> str:
    """An item's field is named `categories`, so callers write that too."""
    return "category" if (key := _fold(name)) == "categories" else key


@lru_cache(4_096)
def _category_values(category: str) -> tuple[Value, ...]:
    """Every name in a path, and every path from its top."""
    names = _names(category)
    return tuple(map(_value, {*names, *accumulate(names, "{} > {}".format)}))


def _names(path: str) -> list[str]:
    return path_names(_fold(path))


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _value(value: str | float | bool) -> Value:
    """Files and query strings have no types, so "42" equals 42 and "TRUE" equals true."""
    return _spelled(str(value)) if isinstance(value, (str, bool)) else value


@lru_cache(16_384)
def _spelled(text: str) -> Value:
    text = _fold(text)
    return float(text) if _NUMBER.fullmatch(text) else text


def _condition(name: str, values: list[object]) -> Condition:
    check_text("filter", name, MAX_LABEL_LENGTH)
    field, key = f"filter.{name}", _key(name)
    if not values:
        raise InvalidInputError(field, "is an empty list; give a value, or leave the key out")
    wanted = {_wanted(field, key, value) for value in values}
    texts = frozenset(value for value in wanted if isinstance(value, str))
    if key == "price" and texts:
        raise InvalidInputError(field, 'must be a number, or a range such as {"max": 50}')
    return Condition(key, texts, frozenset(value for value in wanted if isinstance(value, Range)))


def _wanted(field: str, key: str, given: object) -> str | Range:
    if isinstance(given, Mapping):
        if key in ("category", "brand"):
            raise InvalidInputError(field, "takes a name or a list of names, not a range")
        return _range(field, given)
    if isinstance(given, str):
        check_text(field, given, MAX_LABEL_LENGTH)
        value = _value(" > ".join(_names(given)) if key == "category" else given)
        if value == "":
            raise InvalidInputError(field, "is empty; give a value, or leave the key out")
    elif isinstance(given, Real):
        value = _value(given if isinstance(given, bool) else _number(field, given))
    else:
        problem = "must be text, a number, true, false, a range with min or max, or a list of them"
        raise InvalidInputError(field, problem)
    return value if isinstance(value, str) else Range(value, value)


def _range(field: str, given: Mapping[object, object]) -> Range:
    low, high = given.get("min"), given.get("max")
    if given.keys() - {"min", "max"} or (low is None and high is None):
        raise InvalidInputError(field, "is a range, which takes min, max or both and nothing else")
    found = Range(
        -math.inf if low is None else _number(f"{field}.min", low),
        math.inf if high is None else _number(f"{field}.max", high),
    )
    if found.low > found.high:
        raise InvalidInputError(field, "has a min above its max; swap them")
    return found


def _number(field: str, given: object) -> float:
    number = _value(given) if isinstance(given, str | bool) else given
    with suppress(OverflowError):  # JSON can hold a whole number that no float can.
        if isinstance(number, Real) and math.isfinite(number):
            return float(number)
    raise InvalidInputError(field, "must be a finite number")
