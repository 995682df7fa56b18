"""Texts, lists and categories from a catalogue's cells."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from rgnn.files.cells import to_text
from rgnn.files.names import NO_VALUE
from rgnn.files.tables.table import Cause, unusable
from rgnn.item import MAX_LABEL_LENGTH, MAX_LABELS, Attribute, path_names
from rgnn.text.clean import plain

_LONGEST_LITERAL = 50_000
_COMMA = re.compile(r"(?<!\\),")
_FLAGS = {"true": True, "false": False}
_NOTHING = NO_VALUE - {"none", "-"}


def text(cell: object) -> str | None:
    """What a shopper would read: no HTML, and one line. Data sets list a text's paragraphs."""
    found = plain(" ".join(map(to_text, cell)) if isinstance(cell, list) else to_text(cell))
    return None if not found or found.lower() in _NOTHING else found


def as_list(cell: object) -> list[object] | None:
    """The values of a cell that is a list, or that spells one as JSON or Python do."""
    if isinstance(cell, str) and cell.startswith("[") and len(cell) <= _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            cell = ast.literal_eval(cell)
    if isinstance(cell, Iterable) and not isinstance(cell, str | bytes | Mapping):
        return list(cell)
    return None


def texts(cell: object) -> list[str]:
    """A list's texts, or the parts of a text between bars, semicolons, or unescaped commas."""
    parts = as_list(cell)
    if parts is None:
        whole = text(cell) or ""
        separator = next((sign for sign in "|;" if sign in whole), None)
        parts = [*whole.split(separator)] if separator else [*comma_separated(whole)]
    # APIs list objects, such as {"id": 9, "name": "Mugs"}.
    named = (part.get("name") if isinstance(part, dict) else part for part in parts)
    return list(dict.fromkeys(filter(None, map(text, named))))


def attribute(cell: object, is_code: bool, is_list: bool) -> Attribute | None:
    """Raises SkippedRowError for what is too long, or too nested, to be one."""
    if is_list or as_list(cell) is not None:
        listed = tuple(texts(cell))
        if len(listed) <= MAX_LABELS and all(len(each) <= MAX_LABEL_LENGTH for each in listed):
            return listed or None
    elif len(found := (to_text(cell).strip() if is_code else text(cell)) or "") <= MAX_LABEL_LENGTH:
        return _FLAGS.get(found.lower(), found or None)
    raise unusable(Cause.INVALID, cell)


def comma_separated(whole: str) -> list[str]:
    return [found for part in _COMMA.split(whole) if (found := text(part.replace("\\,", ",")))]


def category(path: str) -> str:
    """With one spacing around each `>`."""
    return " > ".join(path_names(path))


def first_url(cell: object) -> str | None:
    """A cell may list a gallery. A comma that no address follows is part of one."""
    first = next(iter(listed), None) if (listed := as_list(cell)) is not None else cell
    found = to_text(first.get("src") if isinstance(first, dict) else first).strip()
    found = re.split(r"[,|;](?:\s+|(?=https?://))", found, maxsplit=1)[0].strip()
    return None if found.lower() in NO_VALUE else found or None
