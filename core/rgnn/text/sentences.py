"""Where a text's sentences end.

ICU's rules want a space and a capital after each full stop, which reviewers often leave out.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

# It takes the mark and then looks back past it, since `re` skips ahead only to a leading set.
_SENTENCE_END = re.compile(
    r"[.!?…؟।。！？](?:(?<=[。！？])"
    r"|(?<!\b[A-Z].)(?<!\b(?:Mr|Dr|St|vs|Sr).)(?<!\b(?:Mrs|e\.g|i\.e).)"
    r"[.!?…؟।]{0,8}[\"')”»]{0,2}(?: |(?<![A-Z]\.)(?=[A-Z][a-z '])))"
)


def sentence_ends(text: str) -> Iterator[int]:
    """A last sentence that lacks its mark has none."""
    return map(re.Match.end, _SENTENCE_END.finditer(text))


@dataclass(frozen=True)
class Passage:
    """A review's masked title or text."""

    text: str

    @cached_property
    def boundaries(self) -> list[int]:
        """Sentence k runs from boundary k to boundary k + 1."""
        return sorted({0, *sentence_ends(self.text), len(self.text)})

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """The start and end of the sentence, or sentences, that hold a span."""
        bounds = self.boundaries
        return bounds[bisect_right(bounds, start) - 1], bounds[bisect_left(bounds, end)]
