"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from rgnn.files.refusals import check_expansion, truncated
from rgnn.files.tables.table import MAX_NESTING, Row, Table

_BATCH_ROWS = 256


class ParquetTable(Table):
    format = "Parquet"
    unit = "row"

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self._path = path
        packed, unpacked = path.stat().st_size, 0
        with self._opened() as file:
            self.size = file.metadata.num_rows
            self.header = _flattened([], file.schema_arrow).column_names
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                unpacked += batch.nbytes
                check_expansion(name, packed, unpacked)

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        number = 1
        with self._opened() as file:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                table = _flattened([batch], batch.schema)
                columns = [_values(table.column(position)) for position in positions]
                yield from enumerate(zip(*columns, strict=True), number)
                number += batch.num_rows

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            # Without these two, each row group is held in memory whole.
            with ParquetFile(self._path, buffer_size=2**20, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise truncated(self.name, str(error).strip()) from error


def _flattened(batches: list[Any], schema: Any) -> Any:
    """A table with each struct's fields as columns, called as in `reviewer.email`."""
    table = pa.Table.from_batches(batches, schema)
    for _ in range(MAX_NESTING):
        table = table.flatten()
    return table


def _values(column: Any) -> list[object]:
    if pa.types.is_timestamp(column.type):
        # Arrow keeps UTC whatever the zone, and Python has no nanoseconds.
        column = column.cast(pa.timestamp("us"), safe=False)
    return list(column.to_pylist())
