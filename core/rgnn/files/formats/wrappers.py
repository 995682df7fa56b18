"""Telling an API answer that wraps reviews from a review with a list under the same key."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from rgnn.files.columns import fields_named
from rgnn.files.refusals import quoted
from rgnn.files.table import Cause, SkippedRowError

MAX_NESTING = 3
_REVIEW_LISTS = frozenset({"reviews", "productreviews"})
WRAPPER_KEYS = _REVIEW_LISTS | {"data", "results", "records", "rows", "response"}

_REQUIRED = frozenset({"user", "item", "rating"})
_TELLING = _REQUIRED | {"text"}


class Wrappers:
    """Judges an object by the fields of a review that its keys name, and that its lists' do."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._named = lru_cache(maxsize=64)(lambda keys: fields_named(keys, chosen) & _TELLING)

    def records(self, value: object, depth: int = MAX_NESTING) -> Iterator[object]:
        """The records that a value wraps, or else the value. What is left out is reported."""
        if not isinstance(value, dict) or not depth or not (lists := list(_lists(value))):
            yield value
        elif self.wraps(value):
            yield from self.doubts(value)
            for _, elements in lists:
                for element in elements:
                    yield from self.records(element, depth - 1)
        else:
            yield value
            if any(self._fields(e) >= _REQUIRED for _, elements in lists for e in elements):
                yield SkippedRowError(Cause.NESTED, "the outer one is read")

    def wraps(self, value: object) -> bool:
        if not isinstance(value, dict) or not (lists := list(_lists(value))):
            return False
        own = self._fields(value)
        if own >= _REQUIRED:
            return False
        # An answer may say which product it is about, and give its average rating.
        is_product = own <= {"item", "rating"} and any(key in _REVIEW_LISTS for key, _ in lists)
        inner = (self._fields(element) for _, elements in lists for element in elements)
        return len(own) < 2 or is_product or any(_is_fuller(fields, own) for fields in inner)

    def doubts(self, wrapper: dict[str, Any]) -> Iterator[SkippedRowError]:
        """Reports on what else in a wrapper could be a review: itself, or another list."""
        for key, value in wrapper.items():
            unread = isinstance(value, list) and key.lower() not in WRAPPER_KEYS
            if unread and any(self._fields(element) >= _REQUIRED for element in value):
                yield SkippedRowError(Cause.NESTED, f"those under {quoted(key)} are not read")
        if self._fields(wrapper) >= {"item", "rating"}:
            yield SkippedRowError(Cause.NESTED, "the inner ones are read")

    def _fields(self, value: object) -> set[str]:
        if not isinstance(value, dict):
            return set()
        return self._named(tuple(k for k, v in flatten(value).items() if not isinstance(v, list)))


def _is_fuller(inner: set[str], outer: set[str]) -> bool:
    """Whether an element is more of a review than the object around it."""
    adds = inner >= _REQUIRED or "item" in inner - outer or inner > outer - {"item"}
    return "rating" in inner and adds


def _lists(record: dict[str, Any], depth: int = MAX_NESTING) -> Iterator[tuple[str, list[Any]]]:
    if WRAPPER_KEYS.isdisjoint(map(str.lower, record)):
        return
    for key, value in record.items():
        if key.lower() in WRAPPER_KEYS and isinstance(value, list):
            yield key.lower(), value
        elif key.lower() in WRAPPER_KEYS and isinstance(value, dict) and depth:
            yield from _lists(value, depth - 1)


def flatten(record: dict[str, Any], depth: int = MAX_NESTING) -> dict[str, Any]:
    """The record with its nested keys called as in `reviewer.email`."""
    if depth and dict in map(type, record.values()):
        record = dict(record)
        for key in [key for key, value in record.items() if isinstance(value, dict)]:
            inner = flatten(record.pop(key), depth - 1)
            for name, value in inner.items():
                record[key if name.startswith("$") else f"{key}.{name}"] = value  # MongoDB's types
    return record
