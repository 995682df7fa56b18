"""pandas and Polars frames, read through their own methods so that neither is imported."""

from collections.abc import Iterator, Sequence
from typing import Any

from rgnn.files.tables.table import MAX_NESTING, Row, Table

_SLICE = 1024


class FrameTable(Table):
    name = "frame"
    unit = "row"

    def __init__(self, frame: Any) -> None:
        self._pandas = hasattr(frame, "iloc")
        self.format = "pandas" if self._pandas else "Polars"
        if self._pandas and any(n and n not in frame.columns for n in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        for _ in range(0 if self._pandas else MAX_NESTING):
            structs = [name for name, kind in frame.schema.items() if hasattr(kind, "fields")]
            frame = frame.unnest(structs, separator=".") if structs else frame
        self._frame, self.size = frame, len(frame)
        self.header = [str(column) for column in frame.columns]

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        for start in range(0, len(self._frame), _SLICE):
            columns = [
                self._values(position, slice(start, start + _SLICE)) for position in positions
            ]
            yield from enumerate(zip(*columns, strict=True), start + 1)

    def _values(self, position: int, rows: slice) -> list[object]:
        if not self._pandas:
            return list(self._frame.to_series(position)[rows].to_list())
        column = self._frame.iloc[rows, position]
        return list(column.astype(object).where(column.notna(), None))
