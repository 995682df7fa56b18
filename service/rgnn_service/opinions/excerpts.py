"""Cutting a short excerpt around a word."""

import re
from typing import NamedTuple

from rgnn.text.sentences import Passage

MAX_EXCERPT = 160
MAX_MARKED = MAX_EXCERPT - 2  # Each end may get an ellipsis.
_MIN_SENTENCE = 20

_CLAUSE_END = re.compile(r"[,;:] | [-–—]{1,2} |[、，]")
_OPENER = re.compile(r"""(?: ['"]|[(“«¿¡])$""")
_WORD = re.compile(r"\w")
_LOOSE_ENDS = " ,;:-–—、，"
_FULL_STOPS = ".", "!", "?", "…"


class Excerpt(NamedTuple):
    text: str
    start: int
    end: int
    whole: bool  # It starts and ends with a sentence.


def excerpt(
    passage: Passage, start: int, end: int, within: tuple[int, int] | None = None
) -> Excerpt:
    """The sentence around a span, or the part of it `within` two offsets.

    If that is too long, it is the nearest clauses or words.
    """
    text, (first, last) = passage.text, passage.sentence(*(within or (start, end)))
    if not within and last - first < _MIN_SENTENCE and last < len(text):
        _, following = passage.sentence(last, last + 1)
        last = following if following - first <= MAX_EXCERPT else last
    left, right = within or (first, last)
    left = left if _WORD.search(text, first, left) else first
    right = right if _WORD.search(text, right, last) else last
    if right - left + (left > first) + (right < last) > MAX_EXCERPT:
        room = max(MAX_MARKED - (end - start), 0)
        before = min(start - left, max(room // 2, room - (right - end)))
        left = _left_cut(text, start - before, start) if start - before > left else left
        limit = max(left + MAX_MARKED, end)
        right = _right_cut(text, end, limit) if limit < right else right
    head = ("…" if left > first else "") + text[left:start].lstrip(_LOOSE_ENDS)
    tail = text[end:right].rstrip(_LOOSE_ENDS)
    if right < last:  # A cut leaves no bracket without its partner.
        tail = _OPENER.sub("", tail).rstrip(_LOOSE_ENDS + ("" if "(" in head + tail else ")"))
        tail += "" if tail.endswith(_FULL_STOPS) else "…"
    whole = (left, right) == (first, last)
    return Excerpt(head + text[start:end] + tail, len(head), len(head) + end - start, whole)


def _left_cut(text: str, earliest: int, start: int) -> int:
    if clause := _CLAUSE_END.search(text, earliest, (earliest + start) // 2):
        return clause.end()
    return max(text.find(" ", earliest, start), earliest)


def _right_cut(text: str, end: int, latest: int) -> int:
    if clauses := list(_CLAUSE_END.finditer(text, (end + latest) // 2, latest)):
        return clauses[-1].start()
    space = text.rfind(" ", end, latest)
    return latest if space < 0 else space
