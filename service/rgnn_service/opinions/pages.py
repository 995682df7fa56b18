"""Pages of an item's or a user's reviews, with the opinions that they were counted for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rgnn.errors import InvalidInputError
from rgnn.model.runtime import Model
from rgnn.opinions.opinions import Opinions
from rgnn.review import Id, as_id, check_count, check_text
from rgnn.text.analysis import Analysis
from rgnn.text.masking import without_masks
from rgnn.text.sentences import Passage
from rgnn_service.insights.days import date_of, last_credible_day
from rgnn_service.opinions.cursors import MAX_CURSOR_LENGTH, Cursors
from rgnn_service.opinions.evidence import Evidence
from rgnn_service.opinions.filters import Filter
from rgnn_service.opinions.histories import Moderated, history_of, position
from rgnn_service.opinions.results import (
    TONES,
    ListedReview,
    Moderation,
    OpinionSpan,
    ReviewPage,
    ScreenedText,
)
from rgnn_service.screening import Screen
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner

MAX_PAGE = 100

_OMISSION = "[…] "
_MAX_SENTENCES = 3_000  # This bounds the screen's work for one page.

Marks = list[tuple[Passage, OpinionSpan]]


def owner_of_page(user: Id | None, item: Id | None) -> Owner:
    if (user is None) == (item is None):
        raise InvalidInputError("item", "or user is needed, but not both")
    return ("item", as_id("item", item)) if user is None else ("user", as_id("user", user))


def review_page(
    store: Store,
    model: Model,
    screen: Screen,
    owner: Owner,
    wanted: Filter,
    *,
    cursor: str | None,
    k: int,
    unscreened: bool,
    moderation: Moderated | None,
) -> ReviewPage:
    """It searches at most two windows, so a filter or long reviews may shorten a page."""
    wanted.check()
    check_count("k", k, 1, MAX_PAGE)
    check_text("cursor", cursor or "", MAX_CURSOR_LENGTH)
    if wanted.since:
        wanted = wanted._replace(until=date_of(last_credible_day(store.now())))
    cursors, is_filtered = Cursors(store, owner), any(wanted)
    after = cursors.open(cursor) if cursor else None
    history = history_of(store, owner, moderation or "shown")
    applied = None if unscreened else screen

    reach = model.window if is_filtered else k
    latest, count = history.newest(reach)
    newest = Evidence.of(model, latest if is_filtered or not after else [])
    evidence, found = newest, wanted.passing(newest, applied)
    total = len(found) if is_filtered else count
    has_older = count > len(newest.reviews)
    if after and newest.reviews and position(owner, newest.reviews[-1]) < after:
        found = [n for n in found if position(owner, newest.reviews[n]) < after]
    elif after:
        older = history.older(after, reach + 1)
        evidence, has_older = Evidence.of(model, older[:reach]), len(older) > reach
        found = wanted.passing(evidence, applied)

    k = _fitting([evidence.analyses[n] for n in found[:k]])
    following = None
    may_go_on = has_older and evidence.reviews and not wanted.is_too_old(evidence.reviews[-1])
    if len(found) > k or may_go_on:
        last = found[k - 1] if len(found) > k else -1
        following = cursors.seal(position(owner, evidence.reviews[last]))
    counted = evidence is newest or not is_filtered
    # A search marks what it found instead, and so it need not read the window's opinions.
    votes = None if wanted.word or wanted.quote else wanted.votes(evidence)

    def listed(n: int) -> ListedReview:
        if votes is None:
            places = wanted.places(evidence, n, applied)
            marks = [(own, OpinionSpan(start, end, None, None)) for own, start, end in places]
        else:
            marks = list(_judged(evidence, n, votes, applied))
        entry, review = _listed(evidence, n, marks, applied, counted), evidence.reviews[n]
        if not moderation:
            return entry
        blocked, hidden = not screen.allows_review(review), moderation == "hidden"
        return replace(entry, moderation=Moderation(review.user, blocked, hidden))

    reviews = tuple(map(listed, found[:k]))
    return ReviewPage(model.version, total, min(count, model.window), reviews, following)


def _fitting(analyses: Sequence[Analysis]) -> int:
    """How many of these reviews a page has room for. It always has room for one."""
    sentences = [len(a.title.boundaries) + len(a.text.boundaries) - 2 for a in analyses]
    return max(int(np.cumsum(sentences).searchsorted(_MAX_SENTENCES, "right")), 1)


def _judged(
    evidence: Evidence, n: int, votes: Opinions, screen: Screen | None
) -> Iterator[tuple[Passage, OpinionSpan]]:
    for row in np.flatnonzero(votes.review == n).tolist():
        aspect = evidence.aspects[votes.aspect[row]]
        passage, start, end = evidence.analyses[n].span(*votes.named[row].tolist())
        if not screen or screen.allows_word(aspect.name, aspect.lang):
            yield passage, OpinionSpan(start, end, aspect.name, TONES[int(votes.tone[row])])


def _listed(
    evidence: Evidence, n: int, marks: Marks, screen: Screen | None, counted: bool
) -> ListedReview:
    review, analysis = evidence.reviews[n], evidence.analyses[n]

    def screened(passage: Passage) -> ScreenedText:
        """Each run of sentences that the screen refuses becomes one mark of omission."""
        spans = sorted({span for own, span in marks if own is passage}, key=lambda s: s.start)
        text, moved = "", []
        for start, end in pairwise(passage.boundaries):
            sentence = passage.text[start:end]
            if not screen or screen.allows_quote(review, without_masks(sentence), analysis.lang):
                shift = len(text) - start
                # A quote may run over two sentences, and is then marked in each.
                moved += [
                    replace(s, start=max(s.start, start) + shift, end=min(s.end, end) + shift)
                    for s in spans
                    if s.start < end and start < s.end
                ]
                text += sentence
            elif not text.endswith(_OMISSION):
                text += _OMISSION
        return ScreenedText("" if text == _OMISSION else text.rstrip(), tuple(moved))

    title, text = screened(analysis.title), screened(analysis.text)
    withheld = (title.text, text.text) != (analysis.title.text, analysis.text.text)
    facts = review.item, float(review.rating), review.time or review.updated, analysis.lang
    return ListedReview(*facts, review.id, title, text, withheld, counted)
