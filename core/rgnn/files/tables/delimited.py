"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import (
    MAX_ROW_LENGTH,
    OtherContentError,
    UnusableFileError,
    row_too_long,
    truncated,
    unclosed,
    undecodable,
)
from rgnn.files.tables.schema import HEADER_SEARCH_ROWS, Schema
from rgnn.files.tables.table import Cause, Row, SkippedRowError, Table

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_SIGNS = re.compile(r"""[^\w\s"'./()\0-]+""")
_STAND_IN = "\x1f"  # The csv module splits at one character, so this replaces a longer separator.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac-roman"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_HEAD_LENGTH = 128 * 1024

_Quoting = dict[str, Any]
"""Arguments for `csv.reader`."""


class DelimitedTable(Table):
    hand_edited = True
    separator: str

    def __init__(self, name: str, path: Path, options: ReadOptions, schema: Schema) -> None:
        self.name = name
        self._path = path
        self._open_quote_line: int | None = None
        self._encoding = options.encoding or _detect_encoding(name, path)
        with path.open(encoding=self._encoding, errors="replace", newline="") as file:
            head = file.read(_HEAD_LENGTH)
        if not head.strip():
            raise OtherContentError(name, "is empty")

        # The header and the separator are found together, as the split that best reads as a header.
        lines = io.StringIO(head, newline="").readlines()
        separators = [options.separator] if options.separator else _separators(lines[0])
        splits = (split for s in separators for split in _first_rows(lines, s, schema))
        (fields, _), self.separator, line, cells = max(splits, key=lambda split: split[0])
        if not fields and "\0" in head:
            raise OtherContentError(name, "is not CSV, JSON, Parquet or Excel; export it as one")
        self.header = list(options.header or cells)
        self._header_end = 0 if options.header else line
        self._padded = lines[line - 1].count(f"{self.separator} ") >= len(self.header) - 1
        called = _SEPARATORS.get(self.separator, repr(self.separator))
        self.format = f"CSV with {called}, {self._encoding}"

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        width = len(self.header)

        def malformed(detail: str, cells: list[str]) -> SkippedRowError:
            # The cells before a stray separator count from the left, and the rest from the right.
            candidates = [[side[p] for p in positions] for side in (cells, cells[-width:])]
            return SkippedRowError(Cause.MALFORMED, detail, candidates=candidates)

        for line, cells, paired in self._records(self._quoting):
            cells += [""] * (width - len(cells))
            if not paired:
                yield line, malformed("text follows a closing quote", cells)
            elif len(cells) > width and "".join(cells[width:]).strip():
                detail = f"{len(cells)} cells under {width} columns; quote text with separators"
                yield line, malformed(detail, cells)
            else:
                if len(self.separator) > 1:
                    cells = [cell.replace(_STAND_IN, self.separator) for cell in cells]
                yield line, [cells[position] for position in positions]

    @cached_property
    def _quoting(self) -> _Quoting:
        """The quoting that the whole file follows. Finding it also counts the rows.

        Databases write TSV without quotes, and some tools escape quotes with a backslash. Either
        can first show on the last line, so a sample would not do.
        """
        may_be_unquoted = self.separator not in ",;"
        rivals: list[_Quoting] = [{"escapechar": "\\"}]
        if may_be_unquoted:
            rivals.append({"quoting": csv.QUOTE_NONE})
        refusal = None
        try:
            whole, broken, _ = self._count({})
        except UnusableFileError as error:
            refusal, whole, broken = error, 0, 1
        open_quote_line, self.unclosed_line = self._open_quote_line, None
        if broken or may_be_unquoted:
            for rival in rivals:
                with suppress(UnusableFileError):
                    rival_whole, rival_broken, last_line = self._count(rival)
                    cut_in_quotes = last_line == open_quote_line
                    if rival_whole > whole and not rival_broken and not cut_in_quotes:
                        self.size = rival_whole
                        return rival
        if refusal:
            raise refusal
        self.unclosed_line = None  # Another quoting may have ended the rows elsewhere.
        self.size = whole + broken
        return {}

    def _count(self, quoting: _Quoting) -> tuple[int, int, int]:
        """The rows that fit the header, those that do not, and the last one's line."""
        whole = total = last_line = 0
        for line, cells, paired in self._records(quoting):
            total, last_line = total + 1, line
            whole += paired and len(cells) == len(self.header)
        return whole, total - whole, last_line

    def _records(self, quoting: _Quoting) -> Iterator[tuple[int, list[str], bool]]:
        """Each row's first line, its cells, and whether its quotes pair up."""
        start, length, last = 1, 0, ""

        def lines() -> Iterator[str]:
            nonlocal length, last
            with self._path.open(encoding=self._encoding, newline="") as file:
                source = iter(partial(file.readline, MAX_ROW_LENGTH + 1), "")
                for last in islice(source, self._header_end, None):
                    length += len(last)
                    if length > MAX_ROW_LENGTH:
                        raise row_too_long(self.name, start)
                    yield last
            last = ""

        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_LENGTH))
        dialect = quoting | {"skipinitialspace": self._padded}
        reader = _reader(lines(), self.separator, strict=True, **dialect)
        while True:
            start, length = self._header_end + reader.line_num + 1, 0
            try:
                cells = next(reader)
            except StopIteration:
                return
            except UnicodeError as error:
                raise undecodable(self.name, self._encoding, start, error) from None
            except csv.Error:
                if not last:
                    self._open_quote_line = start
                    raise truncated(self.name, f"a quote at line {start:,} never closes") from None
                if self._header_end + reader.line_num > start:
                    # Skipping this row would silently take the rows that it swallowed with it.
                    problem = f"the quotes in the row at line {start:,} do not pair up; fix them"
                    raise UnusableFileError(self.name, problem) from None
                if last[-1] not in "\r\n":
                    raise unclosed(self.name, start, "ends with unpaired quotes") from None
                yield start, next(_reader([last], self.separator, **dialect)), False
                continue
            if not any(map(str.strip, cells)):
                continue
            if last[-1] not in "\r\n" and len(cells) < len(self.header):
                raise unclosed(self.name, start, "stops in the middle of a row")
            if last[-1] not in "\r\n" and len(cells) == len(self.header):
                self.unclosed_line = start
                # A cell may end in a quote of its own, which is doubled if the cell is quoted.
                closing = '"""' if cells[-1].endswith('"') else '"'
                self.ends_in_quotes = "quoting" not in quoting and last.endswith(closing)
            yield start, cells, True


def _reader(lines: Iterable[str], separator: str, **dialect: Any) -> Any:
    if len(separator) > 1:
        lines = (line.replace(separator, _STAND_IN) for line in lines)
    return csv.reader(lines, delimiter=_STAND_IN if len(separator) > 1 else separator, **dialect)


def _separators(first_line: str) -> list[str]:
    """The usual separators, and then whichever sign is commonest in the first line."""
    signs = Counter(_SIGNS.findall(first_line) or re.findall(" ", first_line.strip()))
    return [*_SEPARATORS, *(sign for sign, count in signs.most_common(1) if count > 1)]


def _first_rows(
    lines: list[str], separator: str, schema: Schema
) -> Iterator[tuple[tuple[float, int], str, int, list[str]]]:
    """Each early row's score as a header, with the separator, its last line and its cells."""
    reader = _reader(lines, separator, skipinitialspace=True)
    rows = [(reader.line_num, cells) for cells in islice(reader, HEADER_SEARCH_ROWS)]
    scored = zip(schema.header_scores([cells for _, cells in rows]), rows, strict=True)
    # Split at spaces, the words of a review could pass for a header.
    for score, (line, cells) in islice(scored, 1 if separator == " " else None):
        yield score, separator, line, cells


def _detect_encoding(name: str, path: Path) -> str:
    import chardet

    with path.open("rb") as file:
        blocks = iter(partial(file.read, 4096), b"")
        # The first accent may come late, and plain ASCII says nothing.
        telling = chain(islice(blocks, 1), (block for block in blocks if not block.isascii()))
        # Half a UTF-8 character at the end would pass for another encoding's letter.
        sample = re.sub(rb"[\xc2-\xf4][\x80-\xbf]{0,2}\Z", b"", b"".join(islice(telling, 48)))
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    as_utf8 = sample.decode(errors="replace")
    accents = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    if not encoding.lower().startswith("utf") and accents > 3 * as_utf8.count("\ufffd"):
        # One stray byte would otherwise garble every accent in the file.
        raise UnusableFileError(name, "mixes UTF-8 with another encoding; save it again as UTF-8")
    return "utf-8" if encoding == "ascii" else encoding
