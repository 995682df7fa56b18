"""Why a whole file is refused, and the limits on what is read."""

from rgnn.errors import RgnnError

MAX_ROW_LENGTH = 2_000_000  # characters: the longest valid review fits, fully escaped
MAX_COLUMNS = 5_000
MAX_ARCHIVE_FILES = 1_000
MAX_ARCHIVE_DEPTH = 2
MAX_EXPANSION = 200  # reviews compress about fourfold, a bomb a thousandfold
FREE_EXPANSION = 256 * 2**20  # bytes that any archive may unpack to, however small it is


class UnusableFileError(RgnnError):
    """A file cannot be imported. Nothing of it, or of the files given with it, was stored."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name = name
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}"


class NotReviewsError(UnusableFileError):
    """A file holds something else. Beside reviews in an archive or workbook, it is passed over."""


def truncated(name: str, evidence: str) -> UnusableFileError:
    return UnusableFileError(
        name, f"is truncated or damaged ({evidence}); export or download it again"
    )


def unclosed(name: str, line: int, evidence: str) -> UnusableFileError:
    """For a last row that looks cut short, and has no line break after it to say otherwise."""
    refusal = truncated(name, f"line {line:,} {evidence}")
    return UnusableFileError(name, f"{refusal.problem}. If it is whole, end it with a line break")


def row_too_long(name: str, line: int) -> UnusableFileError:
    return UnusableFileError(
        name,
        f"the row at line {line:,} is over the limit of {MAX_ROW_LENGTH:,} characters; "
        "remove it, or close the quote that it leaves open",
    )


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
