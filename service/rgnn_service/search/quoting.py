"""The sentence of a review that best supports a query."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.model.runtime import Model
from rgnn.opinions.clauses import Clauses, bounds
from rgnn.opinions.quoting import NO_OPENER
from rgnn.text.cues import MILD, Cue
from rgnn_service.opinions.evidence import Evidence
from rgnn_service.opinions.quotes import Quote, quote_of
from rgnn_service.screening import Screen
from rgnn_service.search.query import Query
from rgnn_service.search.terms import DENIED, Forms, Uses
from rgnn_service.stores import Store

_READ_AT_ONCE, _MAX_READ = 2, 6  # These are reviews of one item.
_MAX_TRIED = 5  # This bounds the screen's work for one item in one round.
_LONGEST, _PLEASANT, _SHORTEST = 150, 90, 20  # These are lengths of a quote, in characters.
_LEAST_SHARE = 0.4  # A quote says at least this much of what the item's weightiest term does.
_COMPLETE = 8  # This is the merit of saying all that the item's reviewers do of the query.
_HEDGED = 2


class Wanted(NamedTuple):
    item: str
    weights: Mapping[int, float]
    """What each of the query's terms that its reviewers support is worth in a quote."""
    users: Sequence[str]
    """Whose reviews to read, the most promising first."""


class _Passage(NamedTuple):
    merit: float
    review: int
    marked: list[int]  # This and `span` are a first and a last token within the review.
    span: list[int]


def find_quotes(
    store: Store, model: Model, screen: Screen, query: Query, wanted: Sequence[Wanted]
) -> dict[str, Quote]:
    """By item. More of an item's reviews are read only if the first will not do."""
    quotes: dict[str, Quote] = {}
    for first in range(0, _MAX_READ, _READ_AT_ONCE):
        waiting = {one.item: one for one in wanted if one.item not in quotes}
        turn = slice(first, first + _READ_AT_ONCE)
        pairs = [(user, item) for item, one in waiting.items() for user in one.users[turn]]
        shown = (record.review for record in store.reviews.records(pairs) if record.shown)
        if not (reviews := list(filter(screen.allows_review, shown))):
            continue
        evidence, tried = Evidence.of(model, reviews), dict.fromkeys(waiting, 0)
        for _, k, marked, span in sorted(_passages(evidence, query, waiting), reverse=True):
            review, analysis = reviews[k], evidence.analyses[k]
            if review.item not in quotes and tried[review.item] < _MAX_TRIED:
                tried[review.item] += 1
                quote = quote_of(review, analysis, np.array(marked), np.array(span))
                if screen.allows_quote(review, quote.text, quote.lang):
                    quotes[review.item] = quote
    return quotes


def _passages(evidence: Evidence, query: Query, wanted: Mapping[str, Wanted]) -> Iterator[_Passage]:
    """Each sentence and each clause that supports the query and says nothing against it."""
    tokens, model = evidence.tokens, evidence.model
    uses = Uses.of(Clauses(tokens), Forms.of(tokens.distinct))
    clauses, polarity = uses.clauses, model.opinion_reader.polarity.of(uses.clauses)
    supports = np.isin(uses.term, [term for wish in query.wishes for term in wish.terms])
    contradicts = np.isin(uses.term, [term for wish in query.wishes for term in wish.contrary])
    wants_fault = any(word.polarity < 0 for word in query.words)
    if not wants_fault and any(word.polarity > 0 for word in query.words):
        contradicts |= supports & uses.in_complaint(polarity)
    blame = (-polarity - MILD / 2).clip(min=0) * (not wants_fault)
    stars = model.scale.share(evidence.ratings) * (not wants_fault)

    for groups, is_part in ((clauses.sentence, False), (clauses.clause, True)):
        spans, flaws = bounds(groups), _flaws(clauses, groups, blame) + is_part
        group_of, is_hedged = groups[uses.first], uses.is_hedged(groups)
        rows = np.flatnonzero(supports & uses.is_real & ~np.isin(group_of, group_of[contradicts]))
        for group in set(group_of[rows].tolist()):
            own = rows[group_of[rows] == group]
            k = int(tokens.review[spans[group, 0]])
            weights = wanted[evidence.reviews[k].item].weights
            worth = [weights.get(term, 0) for term in uses.term[own].tolist()]
            said = sum(weights.get(term, 0) for term in set(uses.term[own].tolist()))
            if said >= _LEAST_SHARE * max(weights.values()):
                marked, (first, last) = _marked(uses, own, worth), spans[group].tolist()
                while first < marked[0] and clauses.cues[first] & NO_OPENER.value:
                    first += 1
                merit = _COMPLETE * said / sum(weights.values()) + 2 * stars[k] - flaws[group]
                merit -= _HEDGED * is_hedged[own[0]]
                start = int(tokens.starts[k])
                yield _Passage(merit, k, [n - start for n in marked], [first - start, last - start])


def _flaws(clauses: Clauses, groups: Array, blame: Array) -> Array:
    """How much each sentence or clause falls short of a good quote, whatever the query."""
    length = np.bincount(groups, clauses.tokens.column("length") + ~clauses.has(Cue.MARK))
    flaws = 3 * (length > _LONGEST) + 2 * (length < _SHORTEST) + (length / _PLEASANT - 1).clip(0, 1)
    return np.asarray(flaws + np.bincount(groups, blame).clip(max=4) / 2)


def _marked(uses: Uses, rows: Array, worth: list[float]) -> list[int]:
    """The span of the weightiest use, or of a pair around it, with any negator before it."""
    chief = rows[np.argmax(worth)]
    around = (uses.first[rows] <= uses.first[chief]) & (uses.last[rows] >= uses.last[chief])
    row = rows[around][-1]  # Pairs come after words.
    first, last = int(uses.first[row]), int(uses.last[row])
    negator = int(uses.clauses.negator[last])
    return [min(first, negator) if uses.term[row] & DENIED and negator >= 0 else first, last]
