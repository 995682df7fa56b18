"""A published model in memory: it answers, and learns from new reviews, as the service does."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rgnn.arrays import Array
from rgnn.event import Event
from rgnn.item import Item
from rgnn.model.bundle import Trained
from rgnn.model.profile import Profile
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model, Window
from rgnn.model.shop_profiles import all_profiles
from rgnn.partitions.parts import Part
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.progress import Progress, silent
from rgnn.review import SIDES, Review, Side, newest_first, other
from rgnn.text.corpus import Corpus
from rgnn_training.ranking import Activity, Events, Reviews, Storefront


class Replay:
    def __init__(
        self,
        trained: Trained,
        reviews: Sequence[Review],
        progress: Progress = silent,
        items: Sequence[Item] = (),
        events: Sequence[Event] = (),
    ) -> None:
        """`reviews` are those that the training read."""
        self.model, self.learned = Model(trained.bundle), trained.learned
        self.profiles: dict[Side, dict[str, Profile]] = {side: {} for side in SIDES}
        progress("Building profiles", 0, None)
        self.table = _one_table(trained.reviews)
        for side, id_, profile in all_profiles(self.model, self.table, trained.learned, items):
            self.profiles[side][id_] = profile
        self._reviews: dict[tuple[Side, str], list[Review]] = defaultdict(list)
        self._entries = {("item", entry.item): entry for entry in items}
        self._remember(reviews)
        self._items, self._events = items, events

    @cached_property
    def storefront(self) -> Storefront:
        """The lists as they were published: take it before `learn`."""
        # Only fitting reads credences. These lists believe a burst, as the baselines do.
        reviews = Reviews(self.table.ratings, self.table.written, np.ones(len(self.table.ratings)))
        activity = Activity.of(
            reviews, {item.item: item for item in self._items}, Events.of(self._events)
        )
        return Storefront(self.model, self.learned["item"], self.profiles, activity)

    def profile(self, side: Side, review: Review) -> Profile:
        return self.profiles[side].get(review.owner(side)) or self.model.cold(side)

    def predict(self, pairs: Sequence[Review]) -> Array:
        users, items = ([self.profile(side, pair) for pair in pairs] for side in SIDES)
        return self.model.predict_many(users, items)

    def learn(self, reviews: Sequence[Review]) -> None:
        self._remember(reviews)
        for side in reversed(SIDES):
            theirs = self.profiles[other(side)]
            windows = {}
            for id_ in dict.fromkeys(review.owner(side) for review in reviews):
                own = newest_first(self._reviews[side, id_])
                neighbours = [theirs.get(review.owner(other(side))) for review in own]
                learned, entry = self.learned[side].get(id_), self._entries.get((side, id_))
                windows[id_] = Window(own, neighbours, len(own), learned, entry)
            rebuilt = self.model.rebuild(side, list(windows.values()))
            self.profiles[side].update(zip(windows, rebuilt, strict=True))

    def _remember(self, reviews: Sequence[Review]) -> None:
        for review in reviews:
            for side in SIDES:
                self._reviews[side, review.owner(side)].append(review)


def _one_table(reviews: PartitionedReviews) -> ReviewTable:
    parts = list(reviews.map("item", _itself))
    order = np.argsort(np.concatenate([part.rows for part in parts]))
    corpus = Corpus.joined([part.table.corpus for part in parts]).take(order)
    langs = [lang for part in parts for lang in part.table.langs]
    return ReviewTable(reviews.ratings, reviews.written, corpus, [langs[k] for k in order])


def _itself(part: Part) -> Part:
    return part
