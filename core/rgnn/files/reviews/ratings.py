"""Ratings as people write them."""

import math
import re
import unicodedata
from decimal import Decimal

from rgnn.files.names import status_word
from rgnn.files.reviews import names
from rgnn.files.tables.table import Cause, SkippedRowError, Table, is_blank, unusable

_RATING = re.compile(
    r"(?:rated |rating:? )?(-?\d+(?:[.,]\d+)?|[.,]\d+)"
    r"(?: ?(?:/|out of|of|von|sur|de) ?(\d+)(?:[.,]0)?)?"
    r"[ -]?(?:stars?|sterne?n?|étoiles?|estrellas?|points?|%|★|⭐)?"
)
_NUMERIC = str, int, float, Decimal
_WORDS = {"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0}
_THUMBS = dict.fromkeys(names.THUMBS_UP, 1.0) | dict.fromkeys(names.THUMBS_DOWN, 0.0)


class RatingReader:
    """Reads one column's ratings. In a column of yes and no, they are 1 and 0."""

    def __init__(self, table: Table, position: int) -> None:
        self._thumbs = table.mostly(position, lambda text: _thumb(text) is not None)
        self.tops = {1.0} if self._thumbs else set()
        """The tops of the scale that ratings such as "4/10" state. Two are enough to refuse."""

    def read(self, cell: object) -> float:
        if is_blank(cell):
            raise SkippedRowError(Cause.NO_RATING)
        if self._thumbs and (thumb := _thumb(str(cell))) is not None:
            return thumb
        try:
            rating = float(cell if isinstance(cell, _NUMERIC) else str(cell))
        except (ValueError, OverflowError):
            rating = self._spelled(_normal(str(cell)))
        if not math.isfinite(rating):
            raise unusable(Cause.BAD_RATING, cell)
        return rating

    def _spelled(self, text: str) -> float:
        """Reads "4,5", "4.0 out of 5 stars", "FOUR" and "★★★★☆"; gives NaN for anything else."""
        if match := _RATING.fullmatch(text):
            if match[2] and len(self.tops) < 2:
                self.tops.add(float(match[2]))
            return float(match[1].replace(",", "."))
        if not text.strip("★⭐☆"):
            return float(len(text) - text.count("☆"))
        return _WORDS.get(text.removesuffix("s").removesuffix(" star"), math.nan)


def _normal(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell[:50].replace("½", ".5"))
    return text.strip().lower().replace("\ufe0f", "")


def _thumb(cell: str) -> float | None:
    return _THUMBS.get(status_word(_normal(cell)))
