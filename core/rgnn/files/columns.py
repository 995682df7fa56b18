"""Finding a field's column by its name, whatever the table holds."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError, quoted
from rgnn.files.tables.schema import Schema, plain
from rgnn.files.tables.table import Row, SkippedRowError, Table

_LISTED_COLUMNS = 60
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]* ?(?:[AaPp][Mm])?")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class ColumnFinder:
    """Gives positions in a table's header. A column that the options name has no other use."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self._table = table
        self.names = [plain(column) for column in table.header]
        self.chosen = {
            field: [_locate(table, field, column) for column in columns]
            for field, columns in options.chosen.items()
        }
        self._named = {position for positions in self.chosen.values() for position in positions}

    def among(self, wanted: Collection[str]) -> list[int]:
        return [p for p, name in enumerate(self.names) if name in wanted and p not in self._named]

    def ranked(self, ranks: Iterable[Collection[str]]) -> list[list[int]]:
        return [self.among(rank) for rank in ranks]

    def without_clocks(self, ranked: list[list[int]]) -> list[list[int]]:
        """A `Time` that holds only the time of day may stand beside a `Date`."""
        if sum(map(len, ranked)) < 2:
            return ranked
        clocks = [p for p in self.among({"time"}) if self._table.mostly(p, _CLOCK.fullmatch)]
        return [[p for p in rank if p not in clocks] for rank in ranked]

    def find(self, field: str, ranks: Iterable[Collection[str]]) -> list[int]:
        """The field's chosen columns, or else its best one, or none."""
        if field in self.chosen:
            return self.chosen[field]
        return best(self._table, field, self.without_clocks(self.ranked(ranks)))


def best(table: Table, field: str, ranked: list[list[int]]) -> list[int]:
    """The field's best column, or none."""
    candidates = [position for rank in ranked for position in rank]
    if len(candidates) > 1:
        for rank in ranked:
            # Exports keep columns that the shop never fills; those do not compete.
            filled = [position for position in rank if is_filled(table, position)]
            if len(filled) > 1:
                rivals = " or ".join(quoted(table.header[position]) for position in filled)
                problem = f"{field} could be {rivals}; say which with --column {field}=NAME."
                raise UnusableFileError(table.name, f"{problem} {listing(table)}")
            if filled:
                return filled
    return candidates[:1]


def is_filled(table: Table, position: int) -> bool:
    return next(table.values(position), None) is not None


def listing(table: Table) -> str:
    columns = [quoted(column.strip()) for column in table.header if column.strip()]
    more = ", …" if len(columns) > _LISTED_COLUMNS else ""
    listing = f"Its columns are {', '.join(columns[:_LISTED_COLUMNS])}{more}"
    if table.separator:
        listing += f" (split at {table.separator!r}; --separator sets that)"
    return f"{listing}."


def refuse_another_header(table: Table, schema: Schema, row: Row, positions: Sequence[int]) -> None:
    """Under the header of a second export in the same file, the columns would be misread."""
    line, cells = row
    cells = cells.candidates[0] if isinstance(cells, SkippedRowError) else cells
    if any(NUMBER.fullmatch(str(cell).strip()) for cell in cells):
        return
    found = [plain(str(cell)[:200]) for cell in cells]
    if len(schema.fields(found)) > 1 and found != [plain(table.header[p]) for p in positions]:
        problem = f"{table.unit} {line:,} is another header, with other columns"
        raise UnusableFileError(table.name, f"{problem}; import each export as a file of its own")


def _locate(table: Table, field: str, column: str) -> int:
    spellings: tuple[Callable[[str], str], ...] = (str.strip, plain)
    for spell in spellings:
        found = [p for p, name in enumerate(table.header) if spell(name) == spell(column) != ""]
        if len(found) > 1:
            problem = f"has {len(found)} columns called {quoted(column)}; rename all but one"
            raise UnusableFileError(table.name, problem)
        if found:
            return found[0]
    problem = f"has no column {quoted(column)}, which --column gives for {field}. {listing(table)}"
    raise OtherContentError(table.name, problem)
