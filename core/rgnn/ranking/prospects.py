"""What an item's catalogue entry foretells, before anybody has chosen it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from xxhash import xxh3_64_intdigest

from rgnn.arrays import Array, starts_of
from rgnn.filters import Value, values_of
from rgnn.item import Item
from rgnn.ranking.learned import AUDIENCE
from rgnn.text.words import segments

_NAMES = "ranking.prospects.keys", "ranking.prospects.weights", "ranking.prospects.share"

_READ = 1_000  # characters of a title and a description
_LABEL_WEIGHTS = {"brand": 0.7, "category": 0.45}
_ATTRIBUTE_WEIGHT = 0.25
_STEPS_A_DOUBLING = 2  # Numbers such as prices count as alike within one step.


class Entry(NamedTuple):
    """An item's own entry, and that of the parent which fills its gaps."""

    own: Item | None
    parent: Item | None = None


class Outlook(NamedTuple):
    demand: Array  # [items]: how many people chose the products that are described alike
    audience: Array  # [items, AUDIENCE]
    shelves: Array  # [items, 2]: hashes of the brand and of the narrowest category; 0 for none


@dataclass(frozen=True, slots=True)
class Prospects:
    """A linear model from an entry's words and labels, which it holds as hashes."""

    keys: Array  # [features], sorted; the first, 0, is a constant
    weights: Array  # [features, 1 + AUDIENCE]: for the log of the demand, then for the audience
    share: Array  # []: of the catalogue, the share that anybody has chosen

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(1, np.uint64), np.zeros((1, 1 + AUDIENCE), np.float32), np.array(0.0))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(*map(arrays.__getitem__, _NAMES)) if _NAMES[0] in arrays else cls.none()

    def to_arrays(self) -> dict[str, Array]:
        return dict(zip(_NAMES, (self.keys, self.weights, self.share), strict=True))

    def outlook(self, features: "Features") -> Outlook:
        foretold = features.matrix(self.keys) @ self.weights
        # The model knows only products that sold, and a large catalogue holds many that never do.
        demand = self.share * np.expm1(foretold[:, 0].clip(0, self.weights[0, 0] + 3))
        return Outlook(demand, foretold[:, 1:], features.shelves)


@dataclass(frozen=True, slots=True)
class Features:
    """Entry k has the keys and values from `starts[k]` to `starts[k + 1]`."""

    starts: Array
    keys: Array
    values: Array
    shelves: Array

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        found = [dict(_features(entry)) for entry in entries]
        keys = np.fromiter((key for own in found for key in own), np.uint64)
        values = np.fromiter((value for own in found for value in own.values()), np.float32)
        shelves = np.array(list(map(_shelves, entries)), np.uint32).reshape(-1, 2)
        return cls(starts_of(np.array(list(map(len, found)), np.int64)), keys, values, shelves)

    def matrix(self, known: Array) -> sp.csr_array:
        """[entries, known keys]"""
        columns = known.searchsorted(self.keys).clip(max=len(known) - 1)
        values = self.values * (known[columns] == self.keys)
        return sp.csr_array((values, columns, self.starts), (len(self.shelves), len(known)))


def _features(entry: Entry) -> Iterator[tuple[int, float]]:
    labels = values_of(*entry)
    text = " ".join(filter(None, (_first(entry, "title"), _first(entry, "description"))))
    words = {word for word in segments(text[:_READ].casefold()) if word.isalnum()} if text else ()
    if labels or words:
        yield 0, 1.0
    for name, value in labels:
        yield _key(f"{name}={_step(name, value)}"), _LABEL_WEIGHTS.get(name, _ATTRIBUTE_WEIGHT)
    for word in words:
        yield _key(word), len(words) ** -0.5


def _step(name: str, value: Value) -> Value:
    if isinstance(value, str) or name in _LABEL_WEIGHTS or value <= 0:
        return value
    return round(_STEPS_A_DOUBLING * math.log2(value))


def _shelves(entry: Entry) -> tuple[int, int]:
    categories = next((item.categories for item in entry if item and item.categories), ())
    narrowest = max(categories, key=lambda path: path.count(">"), default="")
    brand, category = ("".join(n.casefold().split()) for n in (_first(entry, "brand"), narrowest))
    return _key(brand) >> 32 if brand else 0, _key(category) >> 32 if category else 0


def _first(entry: Entry, field: str) -> str:
    return next((text for item in entry if item and (text := getattr(item, field))), "")


def _key(text: str) -> int:
    return xxh3_64_intdigest(text.encode())
