"""The complaints that are more frequent lately than chance explains, on one item or on all."""

from dataclasses import dataclass

import numpy as np

from rgnn.text.vocabulary import Vocabulary
from rgnn_service.insights.candidates import ALL_ITEMS, Candidates, of_items, of_shop
from rgnn_service.insights.days import LAST_DAY, NO_DAY, latest_day
from rgnn_service.insights.mentions import REVIEW, Mentions
from rgnn_service.insights.significance import discoveries, expected_by_chance

WINDOWS = (30, 90)
"""In days. The longer one serves items that get few reviews."""

_MERGED_AT_MOST = 1_000  # It bounds the work where much has changed, and no list is as long.


@dataclass(frozen=True, slots=True)
class Rise:
    """One complaint. Its counts are those of its first term, which is the surest."""

    item: str | None
    first_day: int
    complaints: int
    reviews: int
    earlier_complaints: int
    earlier_reviews: int
    p_value: float
    expected: float
    mentions: Mentions  # The recent ones.
    terms: list[int]

    @property
    def excess(self) -> float:
        """How many more complaints there are than the earlier rate would give."""
        return self.complaints - self.reviews * self.earlier_complaints / self.earlier_reviews


def rising(mentions: Mentions, votes: Mentions, vocabulary: Vocabulary) -> tuple[int, list[Rise]]:
    """The latest day, and the rises up to it with the surest first.

    Every mention has a date, and `votes` are those that are not words.
    """
    if not len(reviews := votes.where(votes.terms == REVIEW)):
        return NO_DAY, []
    latest = latest_day(reviews.days, reviews.reviewers)
    first_days = [latest - days + 1 for days in WINDOWS]
    parts = list(of_items(mentions, first_days, vocabulary))
    if len(mentions.items) > 1:
        parts += of_shop(votes, first_days)
    tests = Candidates.joined(parts)
    rows = np.flatnonzero(tests.outcome >= tests.tables.least_rise())
    counted = np.flatnonzero(tests.copies)
    every = tests.tables.take(counted), tests.copies[counted]
    expected = expected_by_chance(tests.tables.take(rows), tests.outcome[rows], *every)
    found = discoveries(expected)[:_MERGED_AT_MOST]
    rows, expected = rows[found], expected[found]
    p_values = tests.tables.take(rows).p_values(tests.outcome[rows])

    recent_votes = votes.between(min(first_days), LAST_DAY)
    rises = []
    for row, *chances in zip(rows.tolist(), p_values.tolist(), expected.tolist(), strict=True):
        among = recent_votes if tests.item[row] == ALL_ITEMS else mentions.of_item(tests.item[row])
        rises.append(_rise(among, tests, row, *chances))
    return latest, _merged(rises)


def _merged(rises: list[Rise]) -> list[Rise]:
    by_item: dict[str | None, list[Rise]] = {}
    for rise in rises:
        _merge(by_item.setdefault(rise.item, []), rise)
    in_shop = by_item.pop(None, [])
    merged = [rise for own in by_item.values() for rise in own]
    merged += [rise for rise in in_shop if not _is_explained(rise, merged)]
    # The words of one sentence must not count as several discoveries, and so lower the bar.
    return [merged[k] for k in discoveries(np.array([rise.expected for rise in merged]))]


def _rise(among: Mentions, tests: Candidates, row: int, p_value: float, expected: float) -> Rise:
    columns = tests.term, tests.first_day, tests.outcome, tests.recent
    term, first_day, outcome, recent = (int(column[row]) for column in columns)
    earlier = int(tests.complaints[row]) - outcome, int(tests.reviews[row]) - recent
    item = None if tests.item[row] == ALL_ITEMS else among.items[0]
    lately = among.where(among.terms == term)
    lately = lately.where(lately.days >= first_day)
    return Rise(item, first_day, len(lately), recent, *earlier, p_value, expected, lately, [term])


def _merge(rises: list[Rise], new: Rise) -> None:
    """Terms that mostly rise in the same reviews of an item are one complaint."""
    if any(new.terms[0] in rise.terms for rise in rises):
        return
    for rise in rises if new.item is not None else ():
        shared = np.isin(new.mentions.stamps(), rise.mentions.stamps()).sum()
        if 2 * shared >= min(new.complaints, rise.complaints):
            rise.terms.extend(new.terms)
            return
    rises.append(new)


def _is_explained(in_shop: Rise, on_items: list[Rise]) -> bool:
    """A rise in the whole shop may be little more than that of a few items, which says more."""
    excess = sum(rise.excess for rise in on_items if in_shop.terms[0] in rise.terms)
    return 2 * excess >= in_shop.excess
