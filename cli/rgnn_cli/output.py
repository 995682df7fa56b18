"""Results go to standard output and the rest to standard error. Users' text stays text."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rgnn_service.opinions.quotes import Quote

# These are the control characters, line and paragraph separators, and marks that reorder text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# A URL typed in the wrong place comes back in a message, as a missing file or a stray argument.
_PASSWORDS = (
    re.compile(r"(rediss?:/*).*(?=@)", re.IGNORECASE),
    re.compile(r"(:)[^\s/]{1,256}(?=@[\w.,\[\]:-]{1,256}:\d)"),  # This URL lacks its scheme.
    re.compile(r"(password=)[^&\s]+", re.IGNORECASE),
)
_FORMULA = re.compile(r"\s*(?![+-]\d+\Z)[=+\-@]")

NO_MODEL = "The store has no model yet; run `rgnn train` on it"


def inert(text: str) -> str:
    """Spell out the characters that could drive a terminal, as in `\\x1b`."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def cell(text: str) -> str:
    """The text as a CSV cell that no spreadsheet runs."""
    return f"'{inert(text)}" if _FORMULA.match(text) else inert(text)


def quotation(quote: "Quote | None") -> str:
    """A reviewer's words on one line, in quotation marks."""
    return f'"{" ".join(quote.text.split())}"' if quote else ""


def say(*lines: str) -> None:
    print("".join(f"{inert(line)}\n" for line in lines), end="", flush=True)


def note(*lines: str) -> None:
    print("".join(f"{inert(line)}\n" for line in lines), end="", file=sys.stderr, flush=True)


def warn(*warnings: str) -> None:
    note(*(f"Warning: {warning}" for warning in warnings))


def complain(message: str) -> None:
    for password in _PASSWORDS:
        message = password.sub(r"\1***", message)
    note(*f"Error: {message}".split("\n"))


def emit(*results: object) -> None:
    """One line of JSON a result, in ASCII, which is safe in any terminal and any locale."""
    from pydantic_core import to_json

    say(*(to_json(result, ensure_ascii=True).decode() for result in results))


def table(rows: Iterable[Sequence[str]], indent: str = "") -> None:
    """Aligned columns that are never wrapped or cut, so that ids can be copied."""
    from rich.cells import cell_len

    texts = [[inert(text) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        padded = (t + " " * (width - cell_len(t)) for t, width in zip(row, widths, strict=True))
        say(indent + "  ".join(padded).rstrip())
