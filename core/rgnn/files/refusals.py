"""Why a whole file is refused, and the limits on what is read."""

from rgnn.errors import RgnnError

MAX_ROW_LENGTH = 2_000_000  # The longest valid review fits, even with every character escaped.
MAX_COLUMNS = 5_000
MAX_ARCHIVE_FILES = 1_000
MAX_ARCHIVE_DEPTH = 2
MAX_EXPANSION = 200  # Reviews compress about fourfold, and a zip bomb a thousandfold.
FREE_EXPANSION = 256 * 2**20  # Any archive may unpack to this many bytes, however small it is.

_OUT_OF_BYTES = ("unexpected end of data", "truncated data", "incomplete multibyte sequence")


class UnusableFileError(RgnnError):
    """A file cannot be imported. Nothing of it, or of the files given with it, was stored."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name = name
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}"


class OtherContentError(UnusableFileError):
    """A file holds something else. Beside reviews in an archive or workbook, it is passed over."""


class RowTooLongError(UnusableFileError):
    """One row is longer than MAX_ROW_LENGTH."""


def row_too_long(name: str, line: int) -> RowTooLongError:
    problem = f"the row at line {line:,} is over the limit of {MAX_ROW_LENGTH:,} characters"
    return RowTooLongError(name, f"{problem}; remove it, or close the quote that it leaves open")


def truncated(name: str, evidence: str) -> UnusableFileError:
    return UnusableFileError(
        name, f"is truncated or damaged ({evidence}); export or download it again"
    )


def unclosed(name: str, line: int, evidence: str) -> UnusableFileError:
    """Refuse a last row that looks cut short, and has no line break to show that it is whole."""
    refusal = truncated(name, f"line {line:,} {evidence}")
    return UnusableFileError(name, f"{refusal.problem}. If it is whole, end it with a line break")


def undecodable(name: str, encoding: str, line: int, error: UnicodeError) -> UnusableFileError:
    if getattr(error, "reason", None) in _OUT_OF_BYTES:
        return unclosed(name, line, f"stops in the middle of a character of {encoding}")
    problem = f"is not valid {encoding} at or after line {line:,}"
    return UnusableFileError(name, f"{problem}; save it as UTF-8, or add --encoding NAME")


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    limit = max(FREE_EXPANSION, MAX_EXPANSION * packed)
    if unpacked > limit:
        raise UnusableFileError(
            name,
            f"unpacks to over {limit // 2**20:,} MiB, the limit for a file of its size; "
            "if you trust it, import its content as uncompressed CSV or JSON",
        )


def quoted(value: object) -> str:
    """A file's own text, made short and harmless for a terminal."""
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
