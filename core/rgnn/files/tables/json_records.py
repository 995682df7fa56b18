"""JSON Lines, JSON arrays, and API answers that wrap an array."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TextIO

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import (
    MAX_COLUMNS,
    MAX_ROW_LENGTH,
    OtherContentError,
    RowTooLongError,
    UnusableFileError,
    quoted,
    row_too_long,
    truncated,
    undecodable,
)
from rgnn.files.tables.schema import Schema
from rgnn.files.tables.table import MAX_NESTING, Row, Table
from rgnn.files.tables.wrappers import Record, Wrappers

_START = re.compile(r"""\s*(?:(?:```|//|#).*\n)*(?:\{\s*(?:u?["'}]|\w+:)|\[\s*[{\[\]])""")
_SINGLE_QUOTED = re.compile(r"[\s\[]*\{\s*u?'")
_BROKEN_LINE = re.compile(r"\{.*\}[ \t]*\n\{")
_FRAME_START = re.compile(r'\{\s*"([^"]*)"\s*:\s*[\[{]')
_NOT_RECORDS = (
    "does not hold one JSON object for each row; if pandas wrote it, "
    'save it again with to_json(orient="records")'
)
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


def is_json(head: bytes) -> bool:
    return bool(_START.match(head.decode(json.detect_encoding(head), errors="ignore")))


class JsonTable(Table):
    """Its columns are all the keys in the file; nested ones are called as in `reviewer.email`."""

    size: int

    def __init__(self, name: str, path: Path, options: ReadOptions, schema: Schema) -> None:
        self._wrappers = Wrappers(schema)
        self.name = name
        self._path = path
        with path.open("rb") as file:
            self._encoding = options.encoding or json.detect_encoding(file.read(4))
        with path.open(encoding=self._encoding, errors="replace") as text:
            head = text.read(MAX_ROW_LENGTH).strip()
        if _SINGLE_QUOTED.match(head):
            problem = "has single quotes, which are not JSON. If Python printed it, convert"
            raise OtherContentError(name, f"{problem} it with json.dumps(ast.literal_eval(...))")
        first, _, rest = head.partition("\n")
        value = _decoded(first)
        is_record = isinstance(value, dict) and not self._wrappers.wraps(value)
        self._by_line = is_record or (value is None and bool(_BROKEN_LINE.match(head)))
        self.format = "JSON Lines" if self._by_line else "JSON"
        if not rest and not self._by_line:
            self.unit = "record"  # Every record is at line 1.

        start = _FRAME_START.match(head)
        self.header = self._keys(bool(start and start[1].lower() not in self._wrappers.keys))

    def _keys(self, may_be_a_frame: bool) -> list[str]:
        """All records' keys. A frame saved by columns shows as one record that is no review."""
        keys: dict[str, object] = {}
        self.size = 0
        try:
            for _, record in self._records():
                self.size += 1
                if isinstance(record, dict) and not record.keys() <= keys.keys():
                    keys |= dict.fromkeys(record)
                if len(keys) > MAX_COLUMNS:
                    break
        except RowTooLongError:
            if self.size or not may_be_a_frame:
                raise
        is_one_object = self.size == 1 and len(self._wrappers.fields(record)) < 2
        if not keys or (may_be_a_frame and is_one_object):
            raise OtherContentError(self.name, _NOT_RECORDS)
        if len(keys) > MAX_COLUMNS:
            raise OtherContentError(self.name, f"has over {MAX_COLUMNS:,} keys, the limit")
        return list(keys)

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        keys = [self.header[position] for position in positions]
        absent = [self.absent] * len(keys)
        for number, (line, record) in enumerate(self._records(), 1):
            cells = list(map(record.get, keys, absent)) if isinstance(record, dict) else record
            yield line if self.unit == "line" else number, cells

    def _records(self) -> Iterator[tuple[int, Record]]:
        line = 0
        with self._path.open(encoding=self._encoding) as file:
            document = _Document(self.name, file, self._wrappers)
            try:
                for line, value in self._lines(file) if self._by_line else document.values():
                    for record in self._wrappers.records(value):
                        yield line, record
            except UnicodeError as error:
                raise undecodable(self.name, self._encoding, line + 1, error) from None

    def _lines(self, file: TextIO) -> Iterator[tuple[int, object]]:
        is_whole, last = True, 0
        for number, line in enumerate(iter(partial(file.readline, MAX_ROW_LENGTH + 1), ""), 1):
            if len(line) > MAX_ROW_LENGTH:
                raise row_too_long(self.name, number)
            if not line.isspace():
                last, value = number, _decoded(line)
                is_whole = value is not None or (line[-1] == "\n" and line.rstrip().endswith("}"))
                yield number, value
        if not is_whole:
            raise truncated(self.name, f"line {last:,} is not whole JSON")


def _decoded(line: str) -> object:
    """The line's value, or None if it is not JSON."""
    text = line.lstrip("\ufeff").rstrip().removesuffix(",").strip(" \t\r\n")
    try:
        value, end = _DECODER.raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return value if end == len(text) else None


class _Document:
    """Walks the arrays of a JSON text, and hands each element to the standard decoder.

    ijson cannot do this job: it refuses the NaN that Python writes, and gives no line numbers.
    """

    def __init__(self, name: str, file: TextIO, wrappers: Wrappers) -> None:
        self._name = name
        self._wrappers = wrappers
        self._file = file
        self._text = ""
        self._at = 0
        self._line = 1
        self._ended = False

    def values(self) -> Iterator[tuple[int, object]]:
        while start := self._peek():
            if start == "[":
                yield from self._array()
            elif start == "{" and not self._is_a_record():
                yield from self._wrapped()
            else:
                yield self._line, self._value()

    def _is_a_record(self) -> bool:
        """Looks ahead. An object too long for a row is a wrapper, or is refused as it is walked."""
        try:
            value, _ = _DECODER.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):
            return False
        return not self._wrappers.wraps(value)

    def _array(self) -> Iterator[tuple[int, object]]:
        for _ in self._elements("]"):
            yield self._line, self._value()

    def _wrapped(self) -> Iterator[tuple[int, object]]:
        line, elements = self._line, 0
        rest: dict[str, object] = {}
        for element in self._object(rest, depth=0):
            elements += 1
            yield element
        # With no elements, it is an empty page, or a record that has a trailing comma.
        for value in self._wrappers.unread_reviews(rest) if elements else [rest]:
            yield line, value

    def _object(self, rest: dict[str, object], depth: int) -> Iterator[tuple[int, object]]:
        """The elements of the object's lists. It is copied to `rest`, with those lists empty."""
        line = self._line
        for _ in self._elements("}"):
            key = str(self._value())
            self._take(":")
            inner = self._peek() if key.lower() in self._wrappers.keys else ""
            if inner == "[":
                rest[key] = []
                yield from self._array()
            elif inner == "{" and depth < MAX_NESTING:
                rest[key] = nested = dict[str, object]()
                yield from self._object(nested, depth + 1)
            else:
                rest[key] = self._value()
            if len(rest) > MAX_COLUMNS:
                raise row_too_long(self._name, line)

    def _elements(self, closing: str) -> Iterator[None]:
        """Stop at each element of the array or object that starts here, for the caller to read."""
        self._at += 1
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._take(closing)

    def _value(self) -> object:
        self._peek()
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            # A decoder that runs out of text stops within a token of the end, or in a string.
            if error.pos < len(self._text) - 12 and not error.msg.startswith("Unterminated"):
                self._advance(error.pos)
                raise self._invalid(error.msg) from None
            if self._ended:
                raise truncated(self._name, f"the value at line {self._line:,} stops") from None
            raise row_too_long(self._name, self._line) from None
        except (ValueError, RecursionError):
            raise self._invalid("a number is too long, or nesting too deep") from None
        if end - self._at > MAX_ROW_LENGTH:
            raise row_too_long(self._name, self._line)
        self._advance(end)
        return value

    def _take(self, expected: str) -> None:
        found = self._peek()
        if not found:
            raise truncated(self._name, f"the JSON stops at line {self._line:,}")
        if found != expected:
            raise self._invalid(f"Expecting {expected!r}")
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not a space, with a whole row's text buffered after it."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._advance(space.end())
            if self._ended or len(self._text) - self._at > MAX_ROW_LENGTH:
                return self._text[self._at : self._at + 1]
            more = self._file.read(MAX_ROW_LENGTH)
            self._text, self._at, self._ended = self._text[self._at :] + more, 0, not more

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position

    def _invalid(self, reason: str) -> UnusableFileError:
        found = quoted(self._text[self._at : self._at + 20].partition("\n")[0])
        problem = f"is not valid JSON at line {self._line:,}, at {found}: {reason}"
        return UnusableFileError(self._name, problem)
