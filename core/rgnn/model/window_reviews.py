"""The reviews behind a packed window. An explanation quotes a few, so it reads only those."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from rgnn.model.packed import PackedReviews
from rgnn.review import Review
from rgnn.text.analysis import Analysis
from rgnn.text.cache import AnalysisCache
from rgnn.text.masking import masked, without_masks
from rgnn.text.sentences import Passage

Pair = tuple[str, str]
Place = tuple[Passage, int, int]


class ReviewChanged(Exception):
    """A review was edited or removed after its window was read."""


class WindowReviews:
    def __init__(
        self,
        packed: PackedReviews,
        pairs: Sequence[Pair],
        known: Mapping[Pair, Review],
        analyses: AnalysisCache,
        fetch: Callable[[Sequence[Pair]], Mapping[Pair, Review]] = lambda _: {},
    ) -> None:
        """`pairs` has each packed review's user and item. `fetch` gives those not `known`."""
        self.packed, self.pairs = packed, pairs
        self.langs = [lang.decode() for lang in packed.langs.tolist()]
        self._known, self._analyses, self._fetch = dict(known), analyses, fetch
        self._analysed: dict[int, Analysis] = {}
        self._passages: dict[tuple[int, bool], tuple[Passage, str]] = {}

    def get(self, rows: Iterable[int]) -> list[Review]:
        """It takes at most one call of `fetch`."""
        pairs = [self.pairs[k] for k in rows]
        if unread := set(pairs).difference(self._known):
            self._known.update(found := self._fetch(list(unread)))
            if len(found) < len(unread):
                raise ReviewChanged
        return [self._known[pair] for pair in pairs]

    def all(self) -> list[Review]:
        return self.get(range(len(self.pairs)))

    def without_text(self, k: int) -> Review:
        """This is enough to tell whether it is blocked, and needs no fetching."""
        return Review(*self.pairs[k], self.packed.ratings[k])

    def place(self, k: int, keyword: int) -> Place:
        """The passage of review k that holds one of the packed keywords, and its span there."""
        is_analysed = k in self._analysed or self.get([k])[0] in self._analyses
        if not is_analysed and (found := self._search(k, keyword)):
            return found
        return self._analysis(k).place(keyword - self.packed.starts[k])

    def _search(self, k: int, keyword: int) -> Place | None:
        """Most keywords are written as they are spelled, and can be found without an analysis."""
        packed, (first, last) = self.packed, self.packed.starts[k : k + 2].tolist()
        spelling, in_title = packed.spellings[packed.forms[keyword]], bool(packed.in_title[keyword])
        is_alike = packed.spellings.take(packed.forms[first:last]) == spelling
        is_alike &= packed.in_title[first:last] == in_title
        passage, lowered = self._passage(k, in_title)
        found = _whole_words(spelling, lowered)
        if len(found) != np.count_nonzero(is_alike) or len(lowered) != len(passage.text):
            return None
        start = found[np.count_nonzero(is_alike[: keyword - first])]
        return passage, start, start + len(spelling)

    def _passage(self, k: int, in_title: bool) -> tuple[Passage, str]:
        """It comes with the text to search."""
        if (k, in_title) not in self._passages:
            [review] = self.get([k])
            text = masked(review.title if in_title else review.text)
            self._passages[k, in_title] = Passage(text), without_masks(text).lower()
        return self._passages[k, in_title]

    def _analysis(self, k: int) -> Analysis:
        if k not in self._analysed:
            packed, analysis = self.packed, self._analyses(*self.get([k]))
            keys = packed.form_keys[packed.forms[packed.starts[k] : packed.starts[k + 1]]]
            if [word.key for word in analysis.words] != keys.tolist():
                raise ReviewChanged
            self._analysed[k] = analysis
        return self._analysed[k]


def _whole_words(word: str, text: str) -> list[int]:
    """Where the word starts, each time that no letter or digit touches it."""
    found, start = [], text.find(word)
    while start >= 0:
        end = start + len(word)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            found.append(start)
        start = text.find(word, end)
    return found
