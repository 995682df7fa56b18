"""Where a text's sentences end.

ICU's rules want a space and a capital after each full stop, which reviewers often leave out.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

_SENTENCE_END = re.compile(
    r"(?=[.!?…؟।])(?<!\b[A-Z])(?<!\b(?:Mr|Dr|St|vs|Sr))(?<!\b(?:Mrs|e\.g|i\.e))"
    r"[.!?…؟।]{1,9}[\"')”»]{0,2}(?: |(?<![A-Z]\.)(?=[A-Z][a-z ']))|[。！？]"
)


@dataclass(frozen=True)
class Passage:
    """A review's masked title or text."""

    text: str

    @cached_property
    def boundaries(self) -> list[int]:
        """Sentence k runs from boundary k to boundary k + 1."""
        ends = (found.end() for found in _SENTENCE_END.finditer(self.text))
        return sorted({0, *ends, len(self.text)})

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """The start and end of the sentence, or sentences, that hold a span."""
        bounds = self.boundaries
        return bounds[bisect_right(bounds, start) - 1], bounds[bisect_left(bounds, end)]
