"""From what the user gave to the tables in it. The content decides the format, never the name."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, TypeVar, runtime_checkable

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError
from rgnn.files.tables.archives import ZIP_MAGIC, Unpacker, on_disk
from rgnn.files.tables.delimited import DelimitedTable
from rgnn.files.tables.excel import SheetTable, xls_sheets, xlsx_sheets
from rgnn.files.tables.feeds import FeedTable, is_feed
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
BACKUP_MAGIC = b'["rgnn backup",'


def mapped_tables(
    source: Source,
    options: ReadOptions,
    schema: Schema,
    map_columns: Callable[[Table], _Columns],
    passed_over: list[OtherContentError],
) -> Iterator[tuple[Table, _Columns]]:
    """The tables whose columns can be mapped. An archive's others are added to `passed_over`."""
    name, found, others = _name(source), False, []
    try:
        for opener in _openers(name, source, options, schema):
            try:
                table = opener()
                yield table, map_columns(table)
                found = True
            except OtherContentError as refusal:
                others.append(refusal)
    except UnicodeError as error:
        raise UnusableFileError(name, f"is not in the encoding given: {error}") from error
    except OSError as error:
        raise UnusableFileError(name, f"cannot be read: {error.strerror or error}") from error
    if not found:
        reasons = "".join(f"\n  {refusal}" for refusal in others[:10])
        only = others[0] if len(others) == 1 else None
        raise only or OtherContentError(name, f"holds no {schema.holds}{reasons}")
    passed_over += others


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


def _openers(
    name: str, source: Source, options: ReadOptions, schema: Schema
) -> Iterator[Callable[[], Table]]:
    """What opens each table of the source, so that one that fails does not end the walk."""
    if isinstance(source, Frame):
        yield partial(FrameTable, source)
        return
    with ExitStack() as cleanup:
        packed = _path(source, cleanup)
        for member, path in Unpacker(name, packed).files(name, packed):
            with path.open("rb") as file:
                head = file.read(4096)
            if head.startswith(BACKUP_MAGIC):
                problem = "was written by `rgnn backup`; load it with `rgnn restore`"
                raise UnusableFileError(member, problem)
            if head.startswith(b"PAR1\x15"):
                from rgnn.files.tables.parquet import ParquetTable  # pyarrow is slow to import.

                yield partial(ParquetTable, member, path)
            elif head.startswith((ZIP_MAGIC, _XLS_MAGIC)):
                sheets = xlsx_sheets if head.startswith(ZIP_MAGIC) else xls_sheets
                for title, grid in sheets(member, path):
                    yield partial(SheetTable, f"{member}[{title}]", grid, options, schema)
            elif is_feed(head):
                yield partial(FeedTable, member, path, options)
            else:
                reader = JsonTable if is_json(head) else DelimitedTable
                yield partial(reader, member, path, options, schema)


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
