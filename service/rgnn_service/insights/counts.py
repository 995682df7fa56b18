"""The votes for and against aspects: in all, by month and by item."""

import numpy as np

from rgnn.arrays import Array
from rgnn_service.insights.days import NO_DAY, months_of
from rgnn_service.insights.mentions import REVIEW, Mentions, aspect_of, is_complaint, vote_term
from rgnn_service.insights.results import ItemCounts, PeriodComplaints, PeriodCounts
from rgnn_service.insights.significance import MIN_REVIEWERS

ITEMS_AN_ASPECT = 5
ASPECTS_AN_ITEM = 3

_CLEAR_EXCESS = 2  # This is in standard deviations.


class VoteCounts:
    def __init__(self, votes: Mentions, aspects: int, last_day: int) -> None:
        """`votes` holds no words. A day after `last_day` is in no month."""
        self._votes, self._terms = votes, votes.terms.astype(np.int64)
        width = 1 + 2 * aspects
        self._totals = np.bincount(self._terms, minlength=width)
        self._months, month_of_day = months_of(last_day)
        cells = month_of_day[votes.days] * width + self._terms
        self._by_month = np.bincount(cells, minlength=len(self._months) * width).reshape(-1, width)
        self._reviews = self.of_term(REVIEW).lengths
        self.reviews, self.undated = int(self._totals[REVIEW]), int(self._by_month[NO_DAY, REVIEW])
        self.praise, self.complaints = (
            self._totals[vote_term(np.arange(aspects), tone)] for tone in (1, -1)
        )

    def of_term(self, term: int) -> Mentions:
        return self._votes.where(self._terms == term)

    def leading(self, k: int) -> list[int]:
        """The k most criticised and the k most praised aspects, the most criticised first."""
        chosen = {*_largest(self.complaints, k), *_largest(self.praise, k)}
        return sorted(chosen, key=lambda a: (-self.complaints[a], -self.praise[a], a))

    def periods(self, praise: int, complaint: int) -> list[PeriodCounts]:
        """The counts of an aspect's two terms."""
        counts = self._by_month[:, [REVIEW, praise, complaint]].tolist()
        months = zip(self._months, counts, strict=True)
        return [PeriodCounts(month, *own) for month, own in months if month and own[0]]

    def items(self, praise: Mentions, complaints: Mentions) -> list[list[ItemCounts]]:
        """The items with the most praise of an aspect, and those with the most complaints.

        They go by their excess over the usual rate, or both lists would name the best sellers.
        """
        shares = self._reviews / self.reviews
        columns = self._reviews, praise.lengths, complaints.lengths
        return [
            [
                ItemCounts(self._votes.items[item], *(int(column[item]) for column in columns))
                for item in _largest(counts, ITEMS_AN_ASPECT, counts.sum() * shares)
            ]
            for counts in columns[1:]
        ]

    def criticised_items(self, k: int) -> list[tuple[ItemCounts, dict[int, int]]]:
        """The items with the most complaints beyond the shop's share of them among all votes.

        Each comes with the aspects that stand out on it, and their complaints.
        """
        against = self._votes.where(is_complaint(self._terms))
        complaints, votes = against.lengths, self._votes.lengths - self._reviews
        share = complaints.sum() / max(votes.sum(), 1)
        usual = votes * share
        is_clear = complaints - usual > _CLEAR_EXCESS * np.sqrt(usual * (1 - share))
        found = []
        for item in _largest(complaints * is_clear, len(votes), usual):
            own = against.of_item(item)
            if len(np.unique(own.reviewers)) >= MIN_REVIEWERS:
                counts = self._reviews[item], votes[item] - complaints[item], complaints[item]
                found.append((ItemCounts(own.items[0], *map(int, counts)), self._chief(own, item)))
            if len(found) == k:
                break
        return found

    def _chief(self, complaints: Mentions, item: int) -> dict[int, int]:
        counts = np.bincount(aspect_of(complaints.terms), minlength=len(self.complaints))
        usual = self.complaints * self._reviews[item] / self.reviews
        return {aspect: int(counts[aspect]) for aspect in _largest(counts, ASPECTS_AN_ITEM, usual)}


def complaint_periods(among: Mentions, term: int, last_day: int) -> list[PeriodComplaints]:
    names, month_of_day = months_of(last_day)
    reviews, complaints = (
        np.bincount(month_of_day[among.days[among.terms == own]], minlength=len(names)).tolist()
        for own in (REVIEW, term)
    )
    months = zip(names, reviews, complaints, strict=True)
    return [PeriodComplaints(*month) for month in months if month[0] and month[1]]


def _largest(counts: Array, k: int, usual: Array | int = 0) -> list[int]:
    counted = np.flatnonzero(counts)
    return list(counted[np.argsort((usual - counts)[counted], kind="stable")[:k]].tolist())
