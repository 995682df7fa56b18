"""Pages of an item's or a user's reviews, with the opinions that they were counted for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rgnn.errors import InvalidInputError
from rgnn.model.runtime import Model
from rgnn.opinions.opinions import Opinions
from rgnn.review import MAX_ID_LENGTH, Id, Review, as_id, check_count, check_text, other
from rgnn.text.analysis import Analysis
from rgnn.text.masking import without_masks
from rgnn.text.sentences import Passage
from rgnn_service.opinions.cursors import MAX_CURSOR_LENGTH, Cursors
from rgnn_service.opinions.evidence import Evidence
from rgnn_service.opinions.results import (
    TONES,
    ListedReview,
    OpinionSpan,
    OpinionTone,
    ReviewPage,
    ScreenedText,
)
from rgnn_service.screening import Screen
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner
from rgnn_service.stores.reviews import Position

MAX_PAGE = 100

_OMISSION = "[…] "
_MAX_SENTENCES = 3_000  # This bounds the screen's work for one page.


class Filter(NamedTuple):
    aspect: str | None
    tone: OpinionTone | None
    lang: str | None

    def check(self) -> None:
        check_text("aspect", self.aspect or "", MAX_ID_LENGTH)
        if self.tone and self.tone not in TONES.values():
            raise InvalidInputError("tone", "must be praise or complaint")

    def votes(self, evidence: Evidence) -> Opinions:
        votes, name = evidence.votes, (self.aspect or "").casefold()
        kept = [
            (not name or evidence.aspects[aspect].name.casefold() == name)
            and (not self.tone or TONES[tone] == self.tone)
            for aspect, tone in zip(votes.aspect.tolist(), votes.tone.tolist(), strict=True)
        ]
        return votes.take(np.flatnonzero(kept))

    def passing(self, evidence: Evidence) -> list[int]:
        found: Sequence[int] = range(len(evidence.reviews))
        if self.aspect or self.tone:
            found = np.unique(self.votes(evidence).review).tolist()
        return [k for k in found if self.lang in (None, evidence.analyses[k].lang)]


def owner_of_page(user: Id | None, item: Id | None) -> Owner:
    if (user is None) == (item is None):
        raise InvalidInputError("item", "or user is needed, but not both")
    return ("item", as_id("item", item)) if user is None else ("user", as_id("user", user))


def review_page(
    store: Store,
    model: Model,
    screen: Screen | None,
    owner: Owner,
    wanted: Filter,
    cursor: str | None,
    k: int,
) -> ReviewPage:
    """It reads at most two windows of reviews, so a filter or long reviews may shorten a page."""
    wanted.check()
    check_count("k", k, 1, MAX_PAGE)
    check_text("cursor", cursor or "", MAX_CURSOR_LENGTH)
    cursors, is_filtered = Cursors(store, owner), any(wanted)
    after = cursors.open(cursor) if cursor else None

    def position(review: Review) -> Position:
        return Position(review.written, review.owner(other(owner[0])))

    reach = model.window if is_filtered else k
    [history] = store.reviews.histories([owner], reach)
    newest = Evidence.of(model, history.reviews if is_filtered or not after else [])
    evidence, found = newest, wanted.passing(newest)
    total = len(found) if is_filtered else history.count
    has_older = history.count > len(newest.reviews)
    if after and newest.reviews and position(newest.reviews[-1]) < after:
        found = [n for n in found if position(newest.reviews[n]) < after]
    elif after:
        older = store.reviews.older(owner, after, reach + 1)
        evidence, has_older = Evidence.of(model, older[:reach]), len(older) > reach
        found = wanted.passing(evidence)

    k = _fitting([evidence.analyses[n] for n in found[:k]])
    following = None
    if len(found) > k or (has_older and evidence.reviews):
        last = found[k - 1] if len(found) > k else -1
        following = cursors.seal(position(evidence.reviews[last]))
    votes, counted = wanted.votes(evidence), evidence is newest or not is_filtered
    reviews = tuple(_listed(evidence, n, votes, screen, counted) for n in found[:k])
    return ReviewPage(model.version, total, min(history.count, model.window), reviews, following)


def _fitting(analyses: Sequence[Analysis]) -> int:
    """How many of these reviews a page has room for. It always has room for one."""
    sentences = [len(a.title.boundaries) + len(a.text.boundaries) - 2 for a in analyses]
    return max(int(np.cumsum(sentences).searchsorted(_MAX_SENTENCES, "right")), 1)


def _listed(
    evidence: Evidence, n: int, votes: Opinions, screen: Screen | None, counted: bool
) -> ListedReview:
    review, analysis = evidence.reviews[n], evidence.analyses[n]
    in_title: list[OpinionSpan] = []
    in_text: list[OpinionSpan] = []
    for row in np.flatnonzero(votes.review == n).tolist():
        aspect = evidence.aspects[votes.aspect[row]]
        passage, start, end = analysis.span(*votes.named[row].tolist())
        if not screen or screen.allows_word(aspect.name, aspect.lang):
            span = OpinionSpan(start, end, aspect.name, TONES[int(votes.tone[row])])
            (in_title if passage is analysis.title else in_text).append(span)

    def screened(passage: Passage, spans: list[OpinionSpan]) -> ScreenedText:
        """Each run of sentences that the screen refuses becomes one mark of omission."""
        text, moved = "", []
        for start, end in pairwise(passage.boundaries):
            sentence = passage.text[start:end]
            if not screen or screen.allows_quote(review, without_masks(sentence), analysis.lang):
                shift = len(text) - start
                own = (span for span in spans if start <= span.start and span.end <= end)
                moved += [replace(s, start=s.start + shift, end=s.end + shift) for s in own]
                text += sentence
            elif not text.endswith(_OMISSION):
                text += _OMISSION
        return ScreenedText("" if text == _OMISSION else text.rstrip(), tuple(moved))

    title, text = screened(analysis.title, in_title), screened(analysis.text, in_text)
    withheld = (title.text, text.text) != (analysis.title.text, analysis.text.text)
    facts = review.item, float(review.rating), review.time or review.updated, analysis.lang
    return ListedReview(*facts, review.id, title, text, withheld, counted)
