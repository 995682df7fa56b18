"""From what the user gave to the tables in it. The content decides the format, never the name."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, TypeVar, runtime_checkable

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError
from rgnn.files.tables.archives import ZIP_MAGIC, Unpacker, on_disk
from rgnn.files.tables.delimited import DelimitedTable
from rgnn.files.tables.excel import xls_sheets, xlsx_sheets
from rgnn.files.tables.frames import FrameTable
from rgnn.files.tables.json_records import JsonTable, is_json
from rgnn.files.tables.schema import Schema
from rgnn.files.tables.table import Table


@runtime_checkable
class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...

    def __len__(self) -> int: ...


Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str] | Frame
"""A path, "-" for standard input, an open file, or a frame."""

_Columns = TypeVar("_Columns")

_XLS_MAGIC = b"\xd0\xcf\x11\xe0"
_BACKUP_MAGIC = b'["rgnn backup",'


def mapped_tables(
    source: Source,
    options: ReadOptions,
    schema: Schema,
    map_columns: Callable[[Table], _Columns],
    pass_over: Callable[[OtherContentError], None],
) -> Iterator[tuple[Table, _Columns]]:
    """The tables whose columns can be mapped. Archives and workbooks may hold others too."""
    others: list[OtherContentError] = []
    found = False
    for table in _tables(source, options, schema, others.append):
        try:
            columns = map_columns(table)
        except OtherContentError as refusal:
            others.append(refusal)
        else:
            found = True
            yield table, columns
    if not found and len(others) == 1:
        raise others[0]
    if not found:
        reasons = "".join(f"\n  {refusal}" for refusal in others[:10])
        raise OtherContentError(_name(source), f"holds no reviews{reasons}")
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
    source: Source,
    options: ReadOptions,
    schema: Schema,
    pass_over: Callable[[OtherContentError], None],
) -> Iterator[Table]:
    if isinstance(source, Frame):
        yield FrameTable(source)
        return
    name = _name(source)
    try:
        with ExitStack() as cleanup:
            for member, path in Unpacker(name, _path(source, cleanup)).files():
                try:
                    yield from _open(member, path, options, schema)
                except OtherContentError as refusal:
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


def _open(name: str, path: Path, options: ReadOptions, schema: Schema) -> Iterator[Table]:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(_BACKUP_MAGIC):
        raise UnusableFileError(name, "was written by `rgnn backup`; load it with `rgnn restore`")
    if head.startswith(b"PAR1\x15"):
        from rgnn.files.tables.parquet import ParquetTable  # pyarrow is slow to import.

        yield ParquetTable(name, path)
    elif head.startswith(ZIP_MAGIC):
        yield from xlsx_sheets(name, path, options, schema)
    elif head.startswith(_XLS_MAGIC):
        yield from xls_sheets(name, path, options, schema)
    elif is_json(head):
        yield JsonTable(name, path, options, schema)
    else:
        yield DelimitedTable(name, path, options, schema)
