"""From what the user gave to the tables of reviews in it. Content decides, never a file's name."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, runtime_checkable

from rgnn.files.archives import ZIP_MAGIC, Unpacker, on_disk
from rgnn.files.columns import Columns, map_columns
from rgnn.files.formats.delimited import DelimitedTable
from rgnn.files.formats.excel import xls_sheets, xlsx_sheets
from rgnn.files.formats.frames import FrameTable
from rgnn.files.formats.json_records import JsonTable, is_json
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import NotReviewsError, UnusableFileError
from rgnn.files.table import Table


@runtime_checkable
class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...

    def __len__(self) -> int: ...


Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str] | Frame
"""A path, "-" for standard input, an open file, or a frame."""

_XLS_MAGIC = b"\xd0\xcf\x11\xe0"


def mapped_tables(
    source: Source,
    options: ReadOptions,
    fields: Sequence[str],
    pass_over: Callable[[NotReviewsError], None],
) -> Iterator[tuple[Table, Columns]]:
    """The tables that have these fields. Archives and workbooks may hold others beside them."""
    others: list[NotReviewsError] = []
    found = False
    for table in _tables(source, options, others.append):
        try:
            columns = map_columns(table, options.columns, fields)
        except NotReviewsError as refusal:
            others.append(refusal)
        else:
            found = True
            yield table, columns
    if not found and len(others) == 1:
        raise others[0]
    if not found:
        reasons = "".join(f"\n  {refusal}" for refusal in others[:10])
        raise NotReviewsError(_name(source), f"holds no reviews{reasons}")
    for other in others:
        pass_over(other)


def modified(source: Source) -> datetime | None:
    """When a source was last written, if it is a regular file, named or open."""
    if isinstance(source, Frame):
        return None
    # A stream in memory has no file number, and a missing file is reported when it is read.
    with suppress(OSError, AttributeError, ValueError):
        source = sys.stdin if str(source) == "-" else source
        found = os.stat(source if isinstance(source, str | os.PathLike) else source.fileno())  # noqa: PTH116
        if stat.S_ISREG(found.st_mode):
            return datetime.fromtimestamp(found.st_mtime, UTC)
    return None


def _name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if str(source) == "-" else os.fspath(source)
    return str(getattr(source, "name", "stream"))


def _tables(
    source: Source, options: ReadOptions, pass_over: Callable[[NotReviewsError], None]
) -> Iterator[Table]:
    if isinstance(source, Frame):
        yield FrameTable(source)
        return
    name = _name(source)
    try:
        with ExitStack() as cleanup:
            for member, path in Unpacker(name, _path(source, cleanup)).files():
                try:
                    yield from _open(member, path, options)
                except NotReviewsError as refusal:
                    pass_over(refusal)
    except UnicodeError as error:
        raise UnusableFileError(name, f"is not in the encoding given: {error}") from error
    except OSError as error:
        raise UnusableFileError(name, f"cannot be read: {error.strerror or error}") from error


def _path(source: str | os.PathLike[str] | IO[Any], cleanup: ExitStack) -> Path:
    if not isinstance(source, str | os.PathLike):
        return cleanup.enter_context(on_disk(source))
    if str(source) == "-":
        return cleanup.enter_context(on_disk(sys.stdin.buffer))
    path = Path(source)
    if path.is_dir():
        raise UnusableFileError(str(path), f"is a folder; name its files, as in {path / '*.csv'}")
    if path.is_file():
        return path
    with path.open("rb") as pipe:
        return cleanup.enter_context(on_disk(pipe))


def _open(name: str, path: Path, options: ReadOptions) -> Iterator[Table]:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(b"PAR1\x15"):
        from rgnn.files.formats.parquet import ParquetTable  # pyarrow is slow to import

        yield ParquetTable(name, path)
    elif head.startswith(ZIP_MAGIC):
        yield from xlsx_sheets(name, path, options.columns)
    elif head.startswith(_XLS_MAGIC):
        yield from xls_sheets(name, path, options.columns)
    elif is_json(head):
        yield JsonTable(name, path, options)
    else:
        yield DelimitedTable(name, path, options)
