"""Who will choose an item, and how many, going by the products whose entries are like its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest

from rgnn.arrays import Array, name_fields, read_fields
from rgnn.item import Item
from rgnn.model.descriptions import term_matrix
from rgnn.model.entry_terms import EntryTerms
from rgnn.ranking.learned import AUDIENCE, OUTLOOK

_INHERITED = "title", "description", "categories", "brand"
_MOST_SURPRISE = 3.0  # The log of the demand lies no further above the usual one.


class Entry(NamedTuple):
    """An item's own entry, and that of the parent which fills its gaps."""

    own: Item | None
    parent: Item | None = None

    def filled(self) -> Item | None:
        own, parent = self
        if own is None or parent is None:
            return own
        return replace(own, **{f: getattr(own, f) or getattr(parent, f) for f in _INHERITED})


@dataclass(frozen=True, slots=True)
class Prospects:
    """A linear map from an entry's terms, which it holds as hashes."""

    keys: Array  # [terms], sorted
    idf: Array  # [terms]
    weights: Array  # [terms + 1, 1 + AUDIENCE]: for the log of the demand, then for the audience
    share: Array  # []: of the catalogue's products, the share that anybody has chosen

    @classmethod
    def untaught(cls) -> Self:
        return cls(np.zeros(0, np.uint64), np.zeros(0), np.zeros((1, 1 + AUDIENCE)), np.zeros(()))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        if "prospects.keys" not in arrays:
            return cls.untaught()
        return cls(*read_fields("prospects", cls, arrays))

    def to_arrays(self) -> dict[str, Array]:
        return name_fields("prospects", self)

    def __call__(self, terms: EntryTerms) -> Array:
        """An OUTLOOK for each entry."""
        foretold = term_matrix(terms, self.keys, self.idf) @ self.weights
        logs = foretold[:, 0].clip(0, self.weights[-1, 0] + _MOST_SURPRISE)
        outlook = np.zeros(terms.entries, OUTLOOK)
        # It was taught by products that sold, and a large catalogue holds many that never do.
        outlook["demand"], outlook["audience"] = self.share * np.expm1(logs), foretold[:, 1:]
        return outlook


def digests(entries: Sequence[Item | None]) -> Array:
    """[entries]: it changes when what an entry says does, and is 0 if it says nothing."""
    said = (entry and entry.describing() for entry in entries)
    packed = (each and orjson.dumps(each, option=orjson.OPT_SORT_KEYS) for each in said)
    return np.array([xxh3_64_intdigest(each) if each else 0 for each in packed], np.uint64)


def shelves(entries: Sequence[Item | None]) -> Array:
    """[entries, 2]: hashes of the brand and of the narrowest category, or 0 for none."""
    codes = [
        (_code(entry.brand), _narrowest(entry.categories)) if entry else (0, 0) for entry in entries
    ]
    return np.array(codes, np.uint32).reshape(-1, 2)


@lru_cache(4_096)
def _narrowest(categories: tuple[str, ...]) -> int:
    return _code(max(categories, key=lambda path: path.count(">"), default=None))


@lru_cache(16_384)
def _code(label: str | None) -> int:
    folded = "".join((label or "").casefold().split())
    return xxh3_64_intdigest(folded.encode()) >> 32 if folded else 0
