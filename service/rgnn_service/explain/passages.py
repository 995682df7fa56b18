"""Finding a word in a text, and cutting a short excerpt around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rgnn.text.clean import IDEOGRAPH, blank_between_words
from rgnn.text.masking import without_masks

MAX_EXCERPT = 160
_MIN_SENTENCE = 20

_APOSTROPHES = "'’"
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Dr|St|vs|Sr))(?<!\b(?:Mrs|e\.g|i\.e))[.!?…]{1,9}[\"')”»]{0,2}"
    r"(?: |(?<![A-Z]\.)(?=[A-Z][a-z ']))|[。！？]"
)
_CLAUSE_END = re.compile(r"[,;:] | [-–—]{1,2} |[、，]")
_LOOSE_ENDS = " ,;:-–—、，"


class Excerpt(NamedTuple):
    text: str
    start: int
    end: int
    whole: bool  # it starts and ends with a sentence


class Passage:
    """A masked title or text."""

    def __init__(self, text: str) -> None:
        self.text = text
        # "İ" is the one letter that lower() lengthens.
        self._lower = without_masks(text).replace("İ", "i").lower()
        self._words = f" {blank_between_words(self._lower)} "

    def find(self, word: str) -> Iterator[tuple[int, int]]:
        """The start and end of each use of a lower-case word."""
        word, end = word.replace("i̇", "i"), 0
        # Ideographs have no edges to respect. The first space of " word " is at the word's place.
        text, sought = (self._lower, word) if IDEOGRAPH.match(word) else (self._words, f" {word} ")
        while (start := text.find(sought, end)) >= 0:
            end = start + len(word)
            yield start, end

    def phrase_start(self, start: int, end: int, words_back: int) -> int:
        """The start of the word `words_back` before a span, if one excerpt can hold both."""
        earliest, place = max(end - MAX_EXCERPT + 2, 0), start
        for _ in range(words_back):
            place = self._word_before(place, earliest)
            if place > 1 and self.text[place - 1] in _APOSTROPHES and self._words[place - 1] != " ":
                place = self._word_before(place, earliest)
        return place if place >= earliest else start

    def excerpt(self, start: int, end: int) -> Excerpt:
        """The sentence around a span or, if that is too long, its nearest clauses or words."""
        text = self.text
        near = max(start - MAX_EXCERPT, 0), min(end + MAX_EXCERPT, len(text))
        breaks = [0, *(found.end() for found in _SENTENCE_END.finditer(text, *near)), len(text)]
        first = max(b for b in breaks if b <= start)
        last = min(b for b in breaks if b >= end)
        if last - first < _MIN_SENTENCE:
            last = min((b for b in breaks if last < b <= first + MAX_EXCERPT), default=last)
        left, right = first, last
        if last - first > MAX_EXCERPT:
            room = max(MAX_EXCERPT - 2 - (end - start), 0)
            before = min(start - first, max(room // 2, room - (last - end)))
            left = self._left_cut(start - before, start) if start - before > first else first
            limit = max(left + MAX_EXCERPT - 2, end)
            right = self._right_cut(end, limit) if limit < last else last
        head = ("…" if left > first else "") + text[left:start].lstrip(_LOOSE_ENDS)
        tail = text[end:right].rstrip(_LOOSE_ENDS) + ("…" if right < last else "")
        whole = (left, right) == (first, last)
        return Excerpt(head + text[start:end] + tail, len(head), len(head) + end - start, whole)

    def _left_cut(self, earliest: int, start: int) -> int:
        if clause := _CLAUSE_END.search(self.text, earliest, (earliest + start) // 2):
            return clause.end()
        return max(self.text.find(" ", earliest, start), earliest)

    def _right_cut(self, end: int, latest: int) -> int:
        if clauses := list(_CLAUSE_END.finditer(self.text, (end + latest) // 2, latest)):
            return clauses[-1].start()
        space = self.text.rfind(" ", end, latest)
        return latest if space < 0 else space

    def _word_before(self, place: int, earliest: int) -> int:
        """Where the last word before a place begins, or -1 if that is before `earliest`."""
        found = self._words[earliest : place + 1].rstrip().rfind(" ")
        return -1 if found < 0 else earliest + found
