"""Some of a file's ids, beside what its other columns hold, to compare with a store's ids."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Self

from rgnn.files.cells import IdReader
from rgnn.files.tables.table import SkippedRowError, Table
from rgnn.review import Side

_SAMPLED_ROWS = 2_000
_SAMPLED_COLUMNS = 100
_LONGEST = 100


@dataclass(frozen=True, slots=True)
class IdSample:
    file: str
    side: Side
    used: list[str]
    """The columns from which the ids are read."""
    values: dict[str, set[str]]
    """The different values in the first rows of those columns, and of their rivals."""
    share: float
    """About what share of the rows they come from."""

    @classmethod
    def of(cls, table: Table, side: Side, used: Sequence[int], rivals: Sequence[int]) -> Self:
        positions = list(dict.fromkeys([*used, *rivals]))[:_SAMPLED_COLUMNS]
        names = [table.header[position].strip() for position in positions]
        values: dict[str, set[str]] = {name: set() for name in names}
        readers = [IdReader(table, p, verbatim=p not in used) for p in positions]
        rows = 0
        for _, cells in islice(table.sound_rows(positions), _SAMPLED_ROWS):
            rows += 1
            for name, reader, cell in zip(names, readers, cells, strict=True):
                with suppress(SkippedRowError):
                    if id_ := reader.read(cell):
                        values[name].add(id_[:_LONGEST])
        share = 1 if rows < _SAMPLED_ROWS else rows / max(rows, table.size or rows)
        return cls(table.name, side, names[: len(used)], values, share)
