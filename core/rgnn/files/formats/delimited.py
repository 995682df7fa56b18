"""CSV and TSV."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path

from rgnn.files.columns import HEADER_SEARCH_ROWS, header_fit
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import (
    MAX_ROW_LENGTH,
    NotReviewsError,
    UnusableFileError,
    row_too_long,
    truncated,
    unclosed,
)
from rgnn.files.table import Cause, Row, SkippedRowError, Table

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac-roman"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_OUT_OF_BYTES = ("unexpected end of data", "truncated data", "incomplete multibyte sequence")
_HEAD_LENGTH = 128 * 1024


@dataclass(frozen=True, slots=True)
class _Quoting:
    quote: str | None = '"'
    escape: str | None = None


class DelimitedTable(Table):
    hand_edited = True

    def __init__(self, name: str, path: Path, options: ReadOptions) -> None:
        self.name = name
        self._path = path
        self._open_quote_line: int | None = None
        self._encoding = options.encoding or _detect_encoding(name, path)
        with path.open(encoding=self._encoding, errors="replace", newline="") as file:
            head = file.read(_HEAD_LENGTH)
        if not head.strip():
            raise NotReviewsError(name, "is empty")

        # The separator is the one under which a row reads as a header.
        candidates = (
            (header_fit(cells, options.columns), separator, line, cells)
            for separator in _SEPARATORS
            for line, cells in _first_rows(head, separator)
        )
        fit, self._separator, self._header_end, self.header = max(candidates, key=lambda c: c[0])
        if not fit[0] and "\0" in head:
            raise NotReviewsError(name, "is not CSV, JSON, Parquet or Excel; export it as one")
        header_line = io.StringIO(head, newline="").readlines()[self._header_end - 1]
        self._padded = header_line.count(f"{self._separator} ") >= len(self.header) - 1
        self.format = f"CSV with {_SEPARATORS[self._separator]}, {self._encoding}"

    def size(self) -> int:
        return self._survey[1]

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        width = len(self.header)

        def malformed(detail: str, cells: list[object]) -> SkippedRowError:
            # The cells before a stray separator count from the left, and the rest from the right.
            cells += [""] * (width - len(cells))
            readings = [[side[p] for p in positions] for side in (cells, cells[-width:])]
            return SkippedRowError(Cause.MALFORMED, detail, readings)

        for line, cells in self._records(self._survey[0]):
            if isinstance(cells, SkippedRowError):
                yield line, malformed(cells.detail, list(cells.readings[0]))
            elif len(cells) > width and "".join(cells[width:]).strip():
                detail = f"{len(cells)} cells under {width} columns; quote text with separators"
                yield line, malformed(detail, list(cells))
            else:
                cells += [""] * (width - len(cells))
                yield line, [cells[position] for position in positions]

    @cached_property
    def _survey(self) -> tuple[_Quoting, int]:
        """The quoting that the whole file follows, and its number of rows.

        Databases write TSV without quotes, and some tools escape quotes with a backslash. Either
        can first show on the last line, so a sample would not do.
        """
        standard = _Quoting()
        rivals = [replace(standard, escape="\\")]
        if self._separator in "\t|":
            rivals.append(replace(standard, quote=None))
        refusal = None
        try:
            whole, broken, _ = self._count(standard)
        except UnusableFileError as error:
            refusal, whole, broken = error, 0, 1
        open_quote_line, self.unclosed_line = self._open_quote_line, None
        if broken or self._separator in "\t|":
            for rival in rivals:
                with suppress(UnusableFileError):
                    rival_whole, rival_broken, last_line = self._count(rival)
                    cut_in_quotes = last_line == open_quote_line
                    if rival_whole > whole and not rival_broken and not cut_in_quotes:
                        return rival, rival_whole
        if refusal:
            raise refusal
        self.unclosed_line = None  # a rival may have cut the rows elsewhere
        return standard, whole + broken

    def _count(self, quoting: _Quoting) -> tuple[int, int, int]:
        """The rows that fit the header, those that do not, and the last one's line."""
        whole = total = last_line = 0
        for line, cells in self._records(quoting):
            total, last_line = total + 1, line
            whole += isinstance(cells, list) and len(cells) == len(self.header)
        return whole, total - whole, last_line

    def _records(self, quoting: _Quoting) -> Iterator[tuple[int, list[str] | SkippedRowError]]:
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
        reader = csv.reader(
            lines(),
            delimiter=self._separator,
            quoting=csv.QUOTE_MINIMAL if quoting.quote else csv.QUOTE_NONE,
            escapechar=quoting.escape,
            skipinitialspace=self._padded,
            strict=True,
        )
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
                readings = [next(csv.reader([last], reader.dialect, strict=False))]
                yield (
                    start,
                    SkippedRowError(Cause.MALFORMED, "text follows a closing quote", readings),
                )
                continue
            if not any(map(str.strip, cells)):
                continue
            if last[-1] not in "\r\n" and len(cells) < len(self.header):
                raise unclosed(self.name, start, "stops in the middle of a row")
            if last[-1] not in "\r\n" and len(cells) == len(self.header):
                self.unclosed_line = start
                # A cell may end in a quote of its own, which is doubled if the cell is quoted.
                closing = '"""' if cells[-1].endswith('"') else '"'
                self.ends_in_quotes = bool(quoting.quote) and last.endswith(closing)
            yield start, cells


def undecodable(name: str, encoding: str, line: int, error: UnicodeError) -> UnusableFileError:
    if getattr(error, "reason", None) in _OUT_OF_BYTES:
        return unclosed(name, line, f"stops in the middle of a character of {encoding}")
    problem = f"is not valid {encoding} at or after line {line:,}"
    return UnusableFileError(name, f"{problem}; save it as UTF-8, or add --encoding NAME")


def _first_rows(head: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in islice(reader, HEADER_SEARCH_ROWS):
        yield reader.line_num, cells


def _detect_encoding(name: str, path: Path) -> str:
    import chardet

    with path.open("rb") as file:
        blocks = iter(partial(file.read, 4096), b"")
        # The first accent may come late, and plain ASCII says nothing.
        telling = chain(islice(blocks, 1), (block for block in blocks if not block.isascii()))
        sample = b"".join(islice(telling, 48))
    try:
        sample.decode()
    except UnicodeDecodeError as error:
        if error.reason in _OUT_OF_BYTES:  # half a character would pass for another encoding's
            return "UTF-8-SIG" if sample.startswith(codecs.BOM_UTF8) else "utf-8"
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    if not encoding.lower().startswith("utf") and _is_mostly_utf8(sample):
        # One stray byte would otherwise garble every accent in the file.
        raise UnusableFileError(name, "mixes UTF-8 with another encoding; save it again as UTF-8")
    return encoding


def _is_mostly_utf8(sample: bytes) -> bool:
    text = sample.decode(errors="replace")
    invalid = text.count("\ufffd")
    return sum(not character.isascii() for character in text) > 3 * invalid
