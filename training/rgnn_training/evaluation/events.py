"""Splitting a shop's events so that none gives away what is held out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rgnn.event import Event
from rgnn.item import Item
from rgnn.review import Review
from rgnn_training.evaluation.trial import cut


class EventSplit(NamedTuple):
    train: list[Event]
    test: list[Event]


@dataclass(frozen=True, slots=True)
class EventSet:
    """Each split is given the reviews that it holds out, and drops the events of their pairs.

    Such a purchase would name the item. Nor is it a hit, since the review's stars say more.
    """

    events: list[Event]  # oldest first
    products: dict[str, str]  # of the items that are variants

    @classmethod
    def of(cls, events: Iterable[Event], items: Iterable[Item]) -> Self:
        products = {item.item: item.group for item in items if item.group}
        return cls(sorted(events, key=lambda event: event.happened), products)

    def random_split(
        self, seed: int, train: Sequence[Review], test: Sequence[Review]
    ) -> EventSplit:
        """All that a user did with one product falls on one side: its review's, if it has one."""
        reviewed = set(map(self._pair, [*train, *test]))
        pairs = list(dict.fromkeys(p for p in map(self._pair, self.events) if p not in reviewed))
        _, drawn = cut(np.random.default_rng(seed).permutation(len(pairs)))
        held = {pairs[k] for k in drawn}
        return self._split(test, lambda event: self._pair(event) in held)

    def time_split(self, moment: int, test: Sequence[Review]) -> EventSplit:
        """Nothing from this moment on is trained on."""
        return self._split(test, lambda event: event.happened >= moment)

    def _split(self, test: Sequence[Review], is_held: Callable[[Event], bool]) -> EventSplit:
        telling, split = set(map(self._pair, test)), EventSplit([], [])
        for event in self.events:
            if self._pair(event) not in telling:
                (split.test if is_held(event) else split.train).append(event)
        return split

    def _pair(self, record: Review | Event) -> tuple[str, str]:
        return record.user, self.products.get(record.item, record.item)
