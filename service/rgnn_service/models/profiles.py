"""The cache of profiles: reading it under one model, and rebuilding what it lacks."""

import logging
import threading
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import cast

from rgnn.arrays import unpack_arrays
from rgnn.batches import batched
from rgnn.errors import BundleError
from rgnn.event import Event
from rgnn.item import Item
from rgnn.model.bundle import Bundle
from rgnn.model.profile import Learned, Profile, is_current
from rgnn.model.runtime import Model, PackedWindow
from rgnn.progress import Progress, silent
from rgnn.review import SIDES, Side, other
from rgnn_service.errors import NoModelError, StoreFullError, UnknownVersionError
from rgnn_service.models.standing import Judge, with_tenures
from rgnn_service.models.windows import WindowCache
from rgnn_service.stores import Store
from rgnn_service.stores.profiles import Cached
from rgnn_service.stores.records import Owner, Pair, now

logger = logging.getLogger(__name__)

PATIENCE = 10.0
"""Seconds after which a write that has not refreshed its profiles counts as abandoned."""

REBUILT_AT_ONCE = 64
_PURCHASES_AT_ONCE = 5_000


@dataclass(frozen=True, slots=True)
class Lookup:
    """The live model, and profiles that are all of its version."""

    model: Model
    users: list[Profile]
    items: list[Profile]
    _places: dict[Side, dict[str, int]]
    _revisions: list[int]
    _profiles: list[Profile]

    def profile(self, owner: Owner) -> Profile:
        return self._profiles[self._places[owner[0]][owner[1]]]

    def revision(self, owner: Owner) -> int:
        """The one that the id's profile was built from; 0 for a cold start."""
        return self._revisions[self._places[owner[0]][owner[1]]]


def load_model(store: Store, version: str) -> Model:
    blob = store.models.bundle(version)
    if blob is None:
        raise UnknownVersionError(f"the store has no model {version}; `rgnn models` lists them")
    try:
        return Model(Bundle.from_bytes(blob))
    except BundleError as error:
        raise BundleError(f"model {version} in {store.location}: {error}") from error


class ProfileCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._model: Model | None = None
        self._loading = threading.Lock()

    def model(self) -> Model:
        """The model that is live now."""
        return self._load(self._store.models.live())

    def model_if_any(self) -> Model | None:
        version = self._store.models.live()
        return None if version is None else self._load(version)

    def lookup(self, users: Sequence[str] = (), items: Sequence[str] = ()) -> Lookup:
        """One round trip, unless the model has changed or a profile must be rebuilt."""
        # Every prediction passes here, so ids become positions once and the rest is list work.
        user_at = dict(zip(dict.fromkeys(users), count()))
        item_at = dict(zip(dict.fromkeys(items), count(len(user_at))))
        owners: list[Owner] = [("user", user) for user in user_at]
        owners += [("item", item) for item in item_at]
        model = self._model or self.model()
        live, cached = self._store.profiles.get(model.version, owners)
        while live != model.version:
            model = self._load(live)
            live, cached = self._store.profiles.get(model.version, owners)

        revisions = [built for _, built, _ in cached]
        profiles = _profiles(model, cached)
        lost = {}
        for k, (revision, built, _) in enumerate(cached):
            if not is_current(profiles[k]) or (built < revision and not _under_way(revision)):
                profiles[k] = model.cold(owners[k][0])
                if revision:
                    lost[owners[k]] = k
        for batch in batched(_items_first(lost), REBUILT_AT_ONCE):
            rebuilt = self._build(model, batch)
            with suppress(StoreFullError):  # A full store still answers.
                self._put(model, rebuilt)
            for owner, found in rebuilt.items():
                revisions[lost[owner]], profiles[lost[owner]] = found

        whole = cast(list[Profile], profiles)
        return Lookup(
            model,
            [whole[user_at[user]] for user in users],
            [whole[item_at[item]] for item in items],
            {"user": user_at, "item": item_at},
            revisions,
            whole,
        )

    def learned(
        self, model: Model, owners: Sequence[Owner], only: Container[str] | None = None
    ) -> list[Learned | None]:
        blobs = self._store.profiles.learned(model.version, owners)
        return [None if blob is None else unpack_arrays(blob, only) for blob in blobs]

    def id_weights(self, model: Model, owners: Sequence[Owner]) -> list[Learned | None]:
        """As `learned`, for building profiles: only a model with id embeddings reads any."""
        return self.learned(model, owners) if model.id_weights else [None] * len(owners)

    def entries(self, owners: Sequence[Owner]) -> dict[Owner, Item]:
        """The items' catalogue entries. Read them after the revisions, so that none is older."""
        items = [id_ for side, id_ in owners if side == "item"]
        found = self._store.catalogue.get(items) if items else []
        return {("item", entry.item): entry for entry in found if entry}

    def refresh(self, model: Model, owners: Iterable[Owner], created: Container[Pair] = ()) -> None:
        """Bring these ids' profiles up to their revisions, rebuilding each at most once.

        `created` holds the pairs whose reviews the caller has just added.
        """
        for batch in batched(_items_first(dict.fromkeys(owners)), REBUILT_AT_ONCE):
            _, cached = self._store.profiles.get(model.version, batch)
            behind = [
                owner
                for owner, (revision, built, blob) in zip(batch, cached, strict=True)
                if built < revision or (revision and not is_current(blob))
            ]
            if behind:
                self._put(model, self._build(model, behind, created))

    def refresh_if_able(self, owners: Iterable[Owner]) -> None:
        """After a removal, which neither a full store nor a bad model may fail."""
        with suppress(StoreFullError, BundleError):
            if model := self.model_if_any():
                model.analyses.clear()
                self.refresh(model, owners)

    def credit_buyers(self, events: Iterable[Event]) -> None:
        """After events were stored: rebuild each doubted item that a reviewer of it bought."""
        pairs = ((event.user, event.item) for event in events if event.type == "purchase")
        with suppress(StoreFullError, BundleError):
            if not (model := self.model_if_any()):
                return
            items: set[str] = set()
            for batch in batched(pairs, _PURCHASES_AT_ONCE):
                known = self._cached(model, list({("item", item) for _, item in batch}))
                doubted = {item for (_, item), own in known.items() if own and own.doubt}
                reviewed = self._store.reviews.records(p for p in batch if p[1] in doubted)
                items.update(record.review.item for record in reviewed)
            for item in items:
                self._put(model, self._build(model, [("item", item)]))

    def catch_up(self, model: Model, age: float = 0, progress: Progress = silent) -> int:
        """Refresh the ids that changed over `age` seconds ago and were left so. Count them."""
        total = self._store.profiles.count_outdated(model.version)
        done = 0
        if total:
            outdated = self._store.profiles.outdated(model.version, age)
            for batch in batched(outdated, REBUILT_AT_ONCE):
                self.refresh(model, batch)
                done += len(batch)
                progress("Refreshing profiles", done, max(total, done))
        return done

    def _load(self, version: str | None) -> Model:
        if version is None:
            raise NoModelError
        with self._loading:
            if self._model is None or self._model.version != version:
                self._model = load_model(self._store, version)
                if advice := self._model.bundle.manifest.advice:
                    logger.warning("%s", advice)
            return self._model

    def _build(
        self, model: Model, owners: Sequence[Owner], created: Container[Pair] = ()
    ) -> dict[Owner, tuple[int, Profile]]:
        built = {owner: (0, model.cold(owner[0])) for owner in owners}
        known: dict[Side, dict[str, Profile | None]] = {side: {} for side in SIDES}
        judge = Judge(self._store, model)
        for side in reversed(SIDES):
            if not (wanted := [owner for owner in owners if owner[0] == side]):
                continue
            packed, found, _ = WindowCache(self._store, model).read(wanted)
            windows = {owner: own for owner, own in zip(wanted, found, strict=True) if own.revision}
            near = known[other(side)]
            ids = {id_ for own in windows.values() for id_ in own.counterparts}
            unknown = list(ids.difference(near))
            # Neighbours count as they stand: rebuilding the missing ones would cascade.
            _, cached = self._store.profiles.get(model.version, [(other(side), n) for n in unknown])
            near |= zip(unknown, _profiles(model, cached), strict=True)
            # Read after the revisions, what was learned cannot outlive an erasure in a profile.
            learned, entries = self.id_weights(model, list(windows)), self.entries(list(windows))
            inputs = [
                PackedWindow(rows, ids, [*map(near.get, ids)], total, weights, entries.get(owner))
                for (owner, (_, total, ids, rows)), weights in zip(
                    windows.items(), learned, strict=True
                )
            ]
            profiles = dict(zip(windows, model.rebuild_packed(side, packed, inputs), strict=True))
            known[side] |= {id_: profile for (_, id_), profile in profiles.items()}
            if side == "user":
                profiles = with_tenures(profiles, packed, windows)
            else:
                judge.note(unknown, cached)
                profiles = judge.rebuilt(profiles, packed, windows, created)
            built |= {owner: (own.revision, profiles[owner]) for owner, own in windows.items()}
        return built

    def _cached(self, model: Model, owners: Sequence[Owner]) -> dict[Owner, Profile | None]:
        _, cached = self._store.profiles.get(model.version, owners)
        return dict(zip(owners, _profiles(model, cached), strict=True))

    def _put(self, model: Model, built: dict[Owner, tuple[int, Profile]]) -> None:
        rows = [(o, revision, p) for o, (revision, p) in built.items() if revision]
        self._store.profiles.put(model.version, rows)


def _profiles(model: Model, cached: Sequence[Cached]) -> list[Profile | None]:
    """None for a profile that is missing or corrupt."""
    return model.cold("user").alike([blob for _, _, blob in cached])


def _under_way(revision: int) -> bool:
    """A revision is also the time of its write, which is not acknowledged before its rebuild.

    Where the clocks disagree, the reader rebuilds the profile rather than trust them.
    """
    return abs(now() - revision) < PATIENCE * 1e6


def _items_first(owners: Iterable[Owner]) -> list[Owner]:
    """A user's taste reads the topics of items, so those are rebuilt first."""
    return sorted(owners, key=lambda owner: owner[0] != "item")
