"""The profiles of a whole shop, with the biases iterated to convergence.

A user's taste reads the traits of items, and an item's appeal those of users. So items are drafted
first, then users are drafted and finished, and then items are finished. Each step needs only the
reviews of its own owners, and may take one part of the shop at a time.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.item import Item
from rgnn.model.aspects import Authors
from rgnn.model.biases import BiasEquations
from rgnn.model.profile import Learned, Profile
from rgnn.model.ratings import Ratings
from rgnn.model.remarks import Remarks
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model, Window
from rgnn.model.statistics import Residuals, SettledRatings
from rgnn.model.traits import item_traits, user_traits
from rgnn.review import SIDES, Side

LearnedOf = Callable[[Side, Sequence[str]], Iterable[Learned | None]]


class Settled(NamedTuple):
    """What the whole shop's ratings say of some users and items."""

    biases: dict[Side, Array]
    reliability: dict[Side, Array]

    @classmethod
    def of(cls, model: Model, ratings: Ratings, learned: LearnedOf) -> Self:
        config, windows = model.config, {s: ratings.histories(s, model.window) for s in SIDES}
        if model.id_weights:
            biases = {s: model.id_weights.biases(s, learned(s, ratings.ids[s])) for s in SIDES}
        else:
            biases = BiasEquations(ratings, windows, config.norms.mean).settle(config.damping)
        return cls(biases, SettledRatings(ratings, windows, biases, config.norms).reliability)

    def take(self, numbers: Mapping[Side, Array]) -> Self:
        return type(self)(*({side: own[side][numbers[side]] for side in SIDES} for own in self))


class Drafts(NamedTuple):
    """One side's profiles, in the order of a table's ids, before they meet their neighbours."""

    side: Side
    profiles: list[Profile]
    residuals: Residuals
    traits: Array  # [owners, traits]

    def finished(self, model: Model, neighbours: Array) -> list[Profile]:
        """`neighbours` has the traits of the table's ids on the other side."""
        return model.finish(self.side, self.profiles, self.residuals, self.traits, neighbours)


class Drafter(NamedTuple):
    """Drafts the profiles of a side whose owners have all their reviews in the table."""

    model: Model
    table: ReviewTable
    remarks: Remarks
    settled: Settled
    learned: LearnedOf

    def items(self, entries: Sequence[Item | None]) -> Drafts:
        model, settled, said = self.model, self._settled("item"), self.model.describe(entries)
        residuals = settled.residuals("item")
        profiles, topics = self._draft("item", settled, model.blocks.shifts(residuals, said))
        traits = item_traits(residuals, self.table.written, said, topics, model.basis)
        return Drafts("item", profiles, residuals, traits)

    def users(self, items_traits: Array) -> Drafts:
        settled = self._settled("user")
        residuals = settled.residuals("user")
        profiles, topics = self._draft("user", settled, np.zeros(len(residuals.biases)))
        traits = user_traits(residuals, self.table.written, items_traits[:, -topics.shape[1] :])
        return Drafts("user", profiles, residuals, traits)

    def _settled(self, side: Side) -> SettledRatings:
        ratings, (biases, reliability) = self.table.ratings, self.settled
        windows = {side: ratings.histories(side, self.model.window)}
        return SettledRatings(ratings, windows, biases, self.model.config.norms, reliability)

    def _draft(
        self, side: Side, settled: SettledRatings, shifts: Array
    ) -> tuple[list[Profile], Array]:
        """The drafts, and the topics of their words."""
        model, ratings = self.model, self.table.ratings
        texts = model.encoder.texts(self.table.corpus, ratings.values)
        authors = Authors(ratings.ids["user"], ratings.index["user"])
        counts = np.bincount(ratings.index[side])
        profiles, topics = [], [model.vocabulary.vectors[:0]]
        for owners in model.batches(counts.clip(max=model.window)):
            residuals = settled.residuals(side, owners)
            learned = self.learned(side, [ratings.ids[side][k] for k in owners])
            encoding = model.encode_histories(side, texts, residuals.histories, learned)
            own = residuals, shifts[owners], counts[owners].tolist()
            profiles += model.draft(texts, self.remarks, authors, encoding, *own)
            topics.append(encoding.topics)
        return profiles, np.concatenate(topics)


def unreviewed_profiles(model: Model, entries: Iterable[Item | None]) -> list[Profile]:
    return model.rebuild("item", [Window([], [], 0, entry=entry) for entry in entries])


def all_profiles(
    model: Model,
    table: ReviewTable,
    learned: Mapping[Side, Mapping[str, Learned]],
    entries: Iterable[Item] = (),
) -> Iterator[tuple[Side, str, Profile]]:
    """Of a shop that is all in one table, newest first. Publishing takes these steps in parts."""

    def learned_of(side: Side, ids: Sequence[str]) -> Iterator[Learned | None]:
        return map(learned.get(side, {}).get, ids)

    ratings, unreviewed = table.ratings, {entry.item: entry for entry in entries}
    remarks = Remarks.read(model.opinion_reader, table.corpus.tokens, ratings.values)
    drafter = Drafter(model, table, remarks, Settled.of(model, ratings, learned_of), learned_of)
    items = drafter.items([unreviewed.pop(item, None) for item in ratings.ids["item"]])
    users = drafter.users(items.traits)
    for item, own in zip(unreviewed, unreviewed_profiles(model, unreviewed.values()), strict=True):
        yield "item", item, own
    for drafts, others in (items, users), (users, items):
        profiles = drafts.finished(model, others.traits)
        for id_, profile in zip(ratings.ids[drafts.side], profiles, strict=True):
            yield drafts.side, id_, profile
