"""Telling a last cell that was cut short from one that only lacks a line break after it."""

from dataclasses import dataclass

from rgnn.files.refusals import UnusableFileError, quoted, unclosed
from rgnn.files.retraction import Retraction
from rgnn.review import Review


@dataclass(frozen=True, slots=True)
class LastCell:
    """The cell in which a file ends, with no line break to show that it is whole."""

    file: str
    line: int
    field: str
    text: str
    change: Review | Retraction

    def is_stump_of(self, whole: Review) -> bool:
        if self.field in ("text", "title", "lang", "id"):
            return _extends(getattr(whole, self.field) or "", self.text)
        if self.field == "rating":
            return _extends(f"{whole.rating:g}", self.text.strip().replace(",", "."))
        return False

    def refusal(self) -> UnusableFileError:
        evidence = f"ends in {quoted(self.text)}, the start of the stored review's {self.field}"
        return unclosed(self.file, self.line, evidence)


def _extends(whole: str, start: str) -> bool:
    return whole.startswith(start) and bool(whole[len(start) :].strip())
