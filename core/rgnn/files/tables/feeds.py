"""RSS and Atom feeds, as Google Merchant Center takes them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.parsers import expat

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import (
    MAX_COLUMNS,
    MAX_ROW_LENGTH,
    OtherContentError,
    UnusableFileError,
    row_too_long,
    truncated,
    undecodable,
)
from rgnn.files.tables.table import Row, Table

_START = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE (?:rss|feed)|rss\b|feed\b|rdf:RDF)")
_DECLARED = re.compile(r"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_RECORDS = ("item", "entry")
_BLOCK = 64 * 1024
_DEEPEST = 100

_Record = dict[str, list[str]]


def is_feed(head: bytes) -> bool:
    return bool(_START.match(head.decode(_unicode_form(head), errors="ignore")))


def _unicode_form(head: bytes) -> str:
    return "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"


class FeedTable(Table):
    """Its columns are the elements of all items, without prefixes. A repeated one is a list."""

    format = "XML"
    hand_edited = True

    def __init__(self, name: str, path: Path, options: ReadOptions) -> None:
        self.name = name
        self._path = path
        with path.open("rb") as file:
            head = file.read(200)
        declared = _DECLARED.match(head.decode("latin-1"))
        self._encoding = options.encoding or (declared[1] if declared else _unicode_form(head))
        keys: dict[str, object] = {}
        self.size = 0
        for _, record in self._records():
            self.size += 1
            keys |= dict.fromkeys(record)
            if len(keys) > MAX_COLUMNS:
                raise OtherContentError(name, f"has over {MAX_COLUMNS:,} elements, the limit")
        if not keys:
            raise OtherContentError(name, "is XML, but has no <item> or <entry> of a feed")
        self.header = list(keys)

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        keys = [self.header[position] for position in positions]
        for line, record in self._records():
            found = (record.get(key, [""]) for key in keys)
            yield line, [texts[0] if len(texts) == 1 else texts for texts in found]

    def _records(self) -> Iterator[tuple[int, _Record]]:
        reader = _FeedReader(self.name)
        try:
            with self._path.open(encoding=self._encoding) as file:
                # Many generators print an empty line before the declaration, which XML forbids.
                first = file.read(_BLOCK)
                block = first.lstrip()
                reader.skipped_lines = first.count("\n") - block.count("\n")
                while block:
                    yield from reader.feed(block)
                    block = file.read(_BLOCK)
                yield from reader.feed("")
        except UnicodeError as error:
            raise undecodable(self.name, self._encoding, reader.line, error) from None
        except LookupError:
            problem = f"is in the unknown encoding {self._encoding}; add --encoding NAME"
            raise UnusableFileError(self.name, problem) from None


class _FeedReader:
    """Collects records from expat, which ElementTree would hide along with its line numbers."""

    def __init__(self, name: str) -> None:
        self.skipped_lines = 0
        self._name = name
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse_declaration
        self._done: list[tuple[int, _Record]] = []
        self._record: _Record = {}
        self._parts: list[str] = []
        self._depth = self._record_depth = self._record_line = self._length = 0

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber + self.skipped_lines

    def feed(self, block: str) -> list[tuple[int, _Record]]:
        """The records that this text completes. No text ends the document."""
        self._length += len(block)
        try:
            self._parser.Parse(block, not block)
        except expat.ExpatError as error:
            if not block:
                raise truncated(self._name, f"the XML stops at line {self.line:,}") from None
            problem = f"is not valid XML at line {self.line:,}: {expat.ErrorString(error.code)}"
            raise UnusableFileError(self._name, f"{problem}. In text, write & as &amp;") from None
        if self._length > MAX_ROW_LENGTH + _BLOCK:
            raise row_too_long(self._name, self._record_line or self.line)
        done, self._done = self._done, []
        return done

    def _refuse_declaration(self, *_: object) -> None:
        """An entity can expand without bound, or name another file, and no feed needs one."""
        problem = f"declares an entity or an attribute at line {self.line:,}; remove its DOCTYPE"
        raise UnusableFileError(self._name, problem)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise UnusableFileError(self._name, f"nests over {_DEEPEST} deep at line {self.line:,}")
        if not self._record_depth:
            if _local(tag) in _RECORDS:
                self._record_depth, self._record_line = self._depth, self.line
        elif self._depth == self._record_depth + 1:
            is_own_link = attributes.get("rel", "alternate") == "alternate"
            self._parts = [attributes.get("href", "") if is_own_link else ""]
        else:
            self._parts.append(" ")

    def _text(self, text: str) -> None:
        if self._record_depth:
            self._parts.append(text)

    def _end(self, tag: str) -> None:
        if self._depth == self._record_depth:
            # Of a <title> and a <g:title>, the prefixed one is the product's.
            tags = sorted(self._record, key=lambda name: ":" in name)
            self._done.append((self._record_line, {_local(t): self._record[t] for t in tags}))
            self._record, self._record_depth, self._length = {}, 0, 0
        elif self._depth == self._record_depth + 1 and (text := "".join(self._parts).strip()):
            self._record.setdefault(tag, []).append(text)
        self._depth -= 1


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]
