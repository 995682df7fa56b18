"""The column names that a reader expects, by which a header or a record is recognised."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from rgnn.files.options import ReadOptions
from rgnn.files.tables.table import is_blank

HEADER_SEARCH_ROWS = 50


def plain(name: str) -> str:
    """A name without its case, accents, spacing and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def words(name: str) -> list[str]:
    """The words of a name such as `reviewStatus` or `Review_Status`, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:200])]


@dataclass(frozen=True, slots=True)
class Schema:
    holds: str
    """What the rows are, as in "reviews"."""
    field_of: Mapping[str, str]
    """The field that each column name stands for. Names are spelled as `plain` leaves them."""
    required: frozenset[str]

    @classmethod
    def of(
        cls,
        holds: str,
        names: Mapping[str, Iterable[Iterable[str]]],
        options: ReadOptions,
        required: Iterable[str],
    ) -> Self:
        """From each field's ranks of names, and the columns that the options give."""
        known = {name: field for field, ranks in names.items() for rank in ranks for name in rank}
        chosen = {plain(c): field for field, columns in options.chosen.items() for c in columns}
        return cls(holds, known | chosen, frozenset(required))

    def fields(self, columns: Iterable[str]) -> set[str]:
        names = (plain(column) for column in columns if len(column) < 200)
        return {self.field_of[name] for name in names if name in self.field_of}

    def header_scores(self, rows: Sequence[Sequence[object]]) -> list[tuple[float, int]]:
        """How much each row looks like the header. Of equal scores, the first is the best.

        A row scores by the fields that it names, or else by how many rows are as wide as it.
        """
        widths = Counter(map(len, rows))
        scores: list[tuple[float, int]] = []
        for row in rows:
            filled = [str(cell) for cell in row if not is_blank(cell)]
            fields = self.fields(filled)
            if len(fields) > 1:
                # All complete headers score alike, or the rows above a fuller one would be lost.
                scores.append((math.inf if fields >= self.required else len(fields), 0))
            else:
                scores.append((0, widths[len(row)] if len(filled) > max(1, len(row) / 2) else 0))
        return scores
