"""Excel workbooks: one table for each sheet."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import truncated
from rgnn.files.tables.schema import HEADER_SEARCH_ROWS, Schema
from rgnn.files.tables.table import Row, Table, is_blank

_Grid = Callable[[], Iterator[Sequence[object]]]

_ZERO_PADDED = re.compile("00+")
_ESCAPE = re.compile("_x(00[01][0-9A-F])_")  # Excel writes control characters like this.


class SheetTable(Table):
    format = "Excel"
    unit = "row"
    hand_edited = True

    def __init__(self, name: str, grid: _Grid, options: ReadOptions, schema: Schema) -> None:
        self.name = name
        self._grid = grid
        with _refusing_damage(name):
            head = list(islice(grid(), HEADER_SEARCH_ROWS)) or [[]]
        width = max(map(len, head))
        scores = schema.header_scores([[*row, *[None] * (width - len(row))] for row in head])
        best = scores.index(max(scores))
        self._header_end = 0 if options.header else best + 1
        self.header = ["" if cell is None else str(cell) for cell in options.header or head[best]]

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        with _refusing_damage(self.name):
            for number, cells in islice(enumerate(self._grid(), 1), self._header_end, None):
                if not all(map(is_blank, cells)):
                    yield number, [cells[p] if p < len(cells) else None for p in positions]


def xlsx_sheets(name: str, path: Path) -> Iterator[tuple[str, _Grid]]:
    import openpyxl  # Unlike calamine, it streams rows and gives each cell's number format.

    with path.open("rb") as file:
        with _refusing_damage(name), warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            yield from ((sheet.title, partial(_xlsx_rows, sheet)) for sheet in book.worksheets)


def xls_sheets(name: str, path: Path) -> list[tuple[str, _Grid]]:
    from python_calamine import CalamineWorkbook

    with _refusing_damage(name), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [book.get_sheet_by_name(s, load_merged_cells=False) for s in book.sheet_names]
    return [(sheet.name, sheet.iter_rows) for sheet in sheets]


def _xlsx_rows(sheet: Any) -> Iterator[Sequence[object]]:
    sheet.reset_dimensions()  # Some programs state a size that is too small.
    for cells in sheet.iter_rows():
        yield [_xlsx_value(cell) for cell in cells]


def _xlsx_value(cell: Any) -> object:
    """What the cell shows: 108775015 formatted as 0000000000 is an id with a leading zero."""
    value = cell.value
    if isinstance(value, str):
        return None if cell.data_type == "e" else _ESCAPE.sub(lambda m: chr(int(m[1], 16)), value)
    if isinstance(value, int) and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A damaged workbook can raise almost any error.
        raise truncated(name, f"not a readable workbook: {error}") from error
