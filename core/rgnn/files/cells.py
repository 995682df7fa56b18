"""Ids, texts and ratings from cells of any type."""

import math
import re
import unicodedata
from decimal import Decimal

from rgnn.files.table import Cause, SkippedRowError, is_blank, unusable

_SCIENTIFIC = re.compile(r"\d(?:[.,]\d{1,15})?E\+\d\d")
_EXACT_DIGITS = 15  # all that a spreadsheet, or a float, keeps of a number
_RATING = re.compile(
    r"(?:rated |rating:? )?(-?\d+(?:[.,]\d+)?|[.,]\d+)"
    r"(?: ?(?:/|out of|of|von|sur|de) ?(\d+)(?:[.,]0)?)?"
    r"[ -]?(?:stars?|sterne?n?|étoiles?|estrellas?|points?|%|★|⭐)?"
)
_GUARDED = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping zeros
_WORDS = {"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0}


def to_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        raise SkippedRowError(Cause.INVALID, "a list or an object where text belongs")
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else str(cell)


def to_id(cell: object, hand_edited: bool) -> str:
    """An id as text, or "" for none. One that has lost digits would merge strangers."""
    if isinstance(cell, str):
        text = cell.strip()
        if hand_edited and is_rounded(text):
            raise unusable(Cause.ROUNDED_ID, cell)
        if hand_edited and (guarded := _GUARDED.fullmatch(text)):
            return guarded[1]
        return text if hand_edited or not text else cell
    long = isinstance(cell, int | float) and abs(cell) >= 10**_EXACT_DIGITS
    if long and (hand_edited or isinstance(cell, float)):
        raise unusable(Cause.ROUNDED_ID, cell)
    return to_text(cell)


def is_rounded(text: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(text))


def to_rating(cell: object) -> float:
    if is_blank(cell):
        raise SkippedRowError(Cause.NO_RATING)
    try:
        rating = float(cell if isinstance(cell, str | int | float | Decimal) else str(cell))
    except (ValueError, OverflowError):
        rating = _spelled_rating(_normal(str(cell)))
    if not math.isfinite(rating):
        raise unusable(Cause.BAD_RATING, cell)
    return rating


def stated_top(cell: object) -> float | None:
    """10 for a rating written as "4/10"."""
    match = isinstance(cell, str) and len(cell) > 2 and _RATING.fullmatch(_normal(cell))
    return float(match[2]) if match and match[2] else None


def _normal(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell[:50].replace("½", ".5"))
    return text.strip().lower().replace("\ufe0f", "")


def _spelled_rating(text: str) -> float:
    """Reads "4,5", "4.0 out of 5 stars", "FOUR" and "★★★★☆"; gives NaN for anything else."""
    if match := _RATING.fullmatch(text):
        return float(match[1].replace(",", "."))
    if not text.strip("★⭐☆"):
        return float(len(text) - text.count("☆"))
    return _WORDS.get(text.removesuffix("s").removesuffix(" star"), math.nan)
