"""Filling a version's caches from a shop's parts. The coordinator only hands numbers on."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn.model.runtime import Model
from rgnn.model.shop_profiles import Settled
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.partitions.workers import Kept
from rgnn.progress import Progress
from rgnn.review import SIDES, Side
from rgnn_service.models import tasks
from rgnn_service.models.profiles import REBUILT_AT_ONCE
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.models.standing import Judge
from rgnn_service.stores import Store

_UNREVIEWED_A_TASK = 5_000
_REFRESHED_A_TASK = 4 * REBUILT_AT_ONCE


class Filling:
    """The reviews must hold all that the snapshot has, and the version be tracked since before."""

    def __init__(
        self,
        store: Store,
        model: Model,
        reviews: PartitionedReviews,
        snapshot: Snapshot,
        progress: Progress,
    ) -> None:
        self._store, self._model, self._reviews = store, model, reviews
        self._snapshot, self._progress, self._workers = snapshot, progress, reviews.workers
        self._target = store, reviews.workers.share(model)

    def run(self, newcomers: Array | None) -> None:
        self._reviewed(newcomers)
        self._unreviewed()
        self._outdated()

    def _reviewed(self, newcomers: Array | None) -> None:
        reviews, workers, target = self._reviews, self._workers, self._target
        ratings, parts = reviews.ratings, reviews.parts
        sizes = {side: len(ratings.ids[side]) for side in SIDES}
        self._progress("Reading opinions", 0, sizes["item"])
        settled = Settled.of(self._model, ratings, tasks.learned_in(self._store, self._model))
        judge = Judge(self._store, self._model)
        evidence, norms = judge.survey(ratings, reviews.written, newcomers)
        revisions = {s: self._snapshot.revisions[s].of(ratings.ids[s]) for s in SIDES}

        def calls(side: Side) -> Iterator[tuple[Kept, tasks.Context, dict[Side, Array]]]:
            for part, rows in zip(parts[side], reviews.rows(side), strict=True):
                numbers = ratings.numbers(rows)
                own = revisions[side][numbers[side]]
                yield part, tasks.Context(own, settled.take(numbers), evidence.take(rows)), numbers

        drafts: list[Kept] = []
        pieces: list[list[Kept]] = []

        def read_items() -> Iterator[Array]:
            count = len(parts["user"])
            each = ((*target, part, context, norms, count) for part, context, _ in calls("item"))
            for traits, [own, *theirs] in workers.keep(tasks.read_items, each, 1 + count):
                drafts.append(own)
                pieces.append(theirs)
                yield traits

        items = self._gathered("item", read_items(), "Reading opinions", sizes["item"])
        total = sum(sizes.values())
        self._progress("Building profiles", 0, total)
        by_user = (
            (*target, part, context, [own.pop(0) for own in pieces], items[numbers["item"]])
            for part, context, numbers in calls("user")
        )
        built = workers.map(tasks.build_users, by_user)
        users, done = self._gathered("user", built, "Building profiles", total), sizes["user"]
        by_item = (
            (*target, drafts.pop(0), users[ratings.numbers(rows)["user"]])
            for rows in reviews.rows("item")
        )
        self._follow(workers.map(tasks.finish_items, by_item), "Building profiles", done, total)

    def _gathered(self, side: Side, found: Iterable[Array], stage: str, total: int) -> Array:
        """[owners, traits], from those of each part's owners."""
        every, done = np.empty(0), 0
        for owners, traits in zip(self._reviews.owners(side), found, strict=True):
            if not done:
                every = np.empty((len(self._reviews.part_of[side]), traits.shape[1]), traits.dtype)
            every[owners] = traits
            done += len(owners)
            self._progress(stage, done, total)
        return every

    def _unreviewed(self) -> None:
        """Items that only the catalogue knows."""
        revisions, reviewed = self._snapshot.revisions["item"], self._reviews.ratings.ids["item"]
        if total := len(revisions.keys) - int(np.count_nonzero(revisions.of(reviewed))):
            known = set(reviewed)
            items = (item for item, _ in self._store.reviews.revisions("item") if item not in known)
            batches = batched(items, _UNREVIEWED_A_TASK)
            calls = ((*self._target, batch, revisions.of(batch)) for batch in batches)
            counts = self._workers.map(tasks.build_unreviewed, calls)
            self._follow(counts, "Indexing for search", 0, total)

    def _outdated(self) -> None:
        """Ids that changed after the snapshot. Items come first, since users' tastes read them."""
        profiles, version, done = self._store.profiles, self._model.version, 0
        if total := profiles.count_outdated(version):
            for _, owners in groupby(profiles.outdated(version), itemgetter(0)):
                calls = ((*self._target, batch) for batch in batched(owners, _REFRESHED_A_TASK))
                counts = self._workers.map(tasks.refresh, calls)
                done = self._follow(counts, "Refreshing profiles", done, total)

    def _follow(self, counts: Iterable[int], stage: str, done: int, total: int) -> int:
        for count in counts:
            done += count
            self._progress(stage, done, max(total, done))
        return done
