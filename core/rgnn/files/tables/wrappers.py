"""Telling an API answer that wraps a list of records from a record that has such a list."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from rgnn.files.refusals import quoted
from rgnn.files.tables.schema import Schema
from rgnn.files.tables.table import MAX_NESTING, Cause, SkippedRowError

_REVIEW_LISTS = frozenset({"reviews", "productreviews"})
_ANY_LISTS = frozenset({"data", "results", "records", "rows", "response"})
_LISTS = {
    "reviews": _REVIEW_LISTS,
    "items": frozenset({"items", "products"}),
    "events": frozenset({"events", "orders"}),
}

_NESTED = frozenset({dict, list})

Record = dict[str, object] | SkippedRowError


class Wrappers:
    """Judges an object by the fields that its keys name, and those that its lists' records do."""

    def __init__(self, schema: Schema) -> None:
        self.keys = _ANY_LISTS | _LISTS[schema.holds]
        """The keys under which an answer lists its records."""
        self._required = schema.required
        telling = schema.required | {"item", "text"}
        self._named = lru_cache(maxsize=64)(lambda keys: schema.fields(keys) & telling)

    def records(self, value: object, depth: int = MAX_NESTING) -> Iterator[Record]:
        """The records that a value wraps, or else the value. What is left out is reported."""
        if not isinstance(value, dict):
            malformed = SkippedRowError(Cause.MALFORMED, "not a JSON object")
            yield value if isinstance(value, SkippedRowError) else malformed
        elif _NESTED.isdisjoint(map(type, value.values())):
            yield value
        elif not depth or not (lists := list(self._lists(value))):
            yield _flatten(value)
        elif self.wraps(value):
            yield from self.unread_reviews(value)
            for _, elements in lists:
                for element in elements:
                    yield from self.records(element, depth - 1)
        else:
            yield _flatten(value)
            if any(self.fields(e) >= self._required for _, elements in lists for e in elements):
                yield SkippedRowError(Cause.NESTED, "the outer one is read")

    def wraps(self, value: object) -> bool:
        if not isinstance(value, dict) or not (lists := list(self._lists(value))):
            return False
        own = self.fields(value)
        if own >= self._required:
            return False
        # An answer may say which product it is about, and give its average rating.
        is_product = own <= {"item", "rating"} and any(key in _REVIEW_LISTS for key, _ in lists)
        inner = (self.fields(element) for _, elements in lists for element in elements)
        return len(own) < 2 or is_product or any(self._is_fuller(fields, own) for fields in inner)

    def unread_reviews(self, wrapper: dict[str, Any]) -> Iterator[SkippedRowError]:
        """Reports on what else in a wrapper could be a review: itself, or another list."""
        for key, value in wrapper.items():
            unread = isinstance(value, list) and key.lower() not in self.keys
            if unread and any(self.fields(element) >= self._required for element in value):
                yield SkippedRowError(Cause.NESTED, f"those under {quoted(key)} are not read")
        if self.fields(wrapper) >= {"item", "rating"}:
            yield SkippedRowError(Cause.NESTED, "the inner ones are read")

    def _is_fuller(self, inner: set[str], outer: set[str]) -> bool:
        """Whether an element is more of a review than the object around it."""
        adds = inner >= self._required or "item" in inner - outer or inner > outer - {"item"}
        return "rating" in inner and adds

    def fields(self, value: object) -> set[str]:
        if not isinstance(value, dict):
            return set()
        return self._named(tuple(k for k, v in _flatten(value).items() if not isinstance(v, list)))

    def _lists(
        self, record: dict[str, Any], depth: int = MAX_NESTING
    ) -> Iterator[tuple[str, list[Any]]]:
        if self.keys.isdisjoint(map(str.lower, record)):
            return
        for key, value in record.items():
            if key.lower() in self.keys and isinstance(value, list):
                yield key.lower(), value
            elif key.lower() in self.keys and isinstance(value, dict) and depth:
                yield from self._lists(value, depth - 1)


def _flatten(record: dict[str, Any], depth: int = MAX_NESTING) -> dict[str, Any]:
    """The record with its nested keys called as in `reviewer.email`."""
    if depth and dict in map(type, record.values()):
        record = dict(record)
        for key in [key for key, value in record.items() if isinstance(value, dict)]:
            inner = _flatten(record.pop(key), depth - 1)
            for name, value in inner.items():
                # MongoDB wraps a typed value in an object such as {"$date": ...}.
                record[key if name.startswith("$") else f"{key}.{name}"] = value
    return record
