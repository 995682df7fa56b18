"""The cache of profiles: reading it under one model, and rebuilding what it lacks."""

import struct
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from rgnn.arrays import unpack_arrays
from rgnn.bundle import Bundle
from rgnn.errors import BundleError
from rgnn.model import Model, Window
from rgnn.profile import Learned, Profile
from rgnn.progress import Progress, silent
from rgnn.review import SIDES, other
from rgnn_service.batches import batched
from rgnn_service.errors import NoModelError, StoreFullError, UnknownVersionError
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner, now

PATIENCE = 10.0
"""Seconds after which a write that has not refreshed its profiles counts as abandoned."""

REBUILT_AT_ONCE = 64


# Keyed by content, so it is never stale; bounded, so memory does not grow with the shop.
@lru_cache(maxsize=16_384)
def _decode(blob: bytes | None) -> Profile | None:
    """None for a profile that is missing or corrupt: either is rebuilt."""
    try:
        return None if blob is None else Profile.from_bytes(blob)
    except (ValueError, struct.error):
        return None


@dataclass(frozen=True, slots=True)
class Lookup:
    """The live model, and profiles that are all of its version."""

    model: Model
    users: list[Profile]
    items: list[Profile]
    user_revisions: list[int]
    """The revision that each profile was built from; 0 for a cold start."""
    item_revisions: list[int]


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
        profiles: list[Profile] = []
        lost = {}
        for owner, (revision, built, blob) in zip(owners, cached, strict=True):
            profile = _decode(blob)
            if profile is None or (built < revision and not _under_way(revision)):
                profile = model.cold(owner[0])
                if revision:
                    lost[owner] = len(profiles)
            profiles.append(profile)
        for batch in batched(_items_first(lost), REBUILT_AT_ONCE):
            rebuilt = self._build(model, batch)
            with suppress(StoreFullError):  # a full store still answers
                self._put(model, rebuilt)
            for owner, found in rebuilt.items():
                revisions[lost[owner]], profiles[lost[owner]] = found

        at = [user_at[user] for user in users], [item_at[item] for item in items]
        return Lookup(
            model,
            users=[profiles[k] for k in at[0]],
            items=[profiles[k] for k in at[1]],
            user_revisions=[revisions[k] for k in at[0]],
            item_revisions=[revisions[k] for k in at[1]],
        )

    def learned(self, model: Model, owners: Sequence[Owner]) -> list[Learned | None]:
        blobs = self._store.profiles.learned(model.version, owners)
        return [None if blob is None else unpack_arrays(blob) for blob in blobs]

    def id_weights(self, model: Model, owners: Sequence[Owner]) -> list[Learned | None]:
        """As `learned`, for building profiles: only a model with id embeddings reads any."""
        return self.learned(model, owners) if model.recipe.id_embeddings else [None] * len(owners)

    def refresh(self, model: Model, owners: Iterable[Owner]) -> None:
        """Bring these ids' profiles up to their revisions, rebuilding each at most once."""
        for batch in batched(_items_first(dict.fromkeys(owners)), REBUILT_AT_ONCE):
            _, cached = self._store.profiles.get(model.version, batch)
            behind = [
                owner
                for owner, (revision, built, _) in zip(batch, cached, strict=True)
                if built < revision
            ]
            if behind:
                self._put(model, self._build(model, behind))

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
            return self._model

    def _build(self, model: Model, owners: Sequence[Owner]) -> dict[Owner, tuple[int, Profile]]:
        # Read after the revisions, what was learned cannot outlive an erasure in a stored profile.
        histories = self._store.reviews.histories(owners, model.window)
        learned = self.id_weights(model, owners)
        neighbours = [
            [(opposite, review.owner(opposite)) for review in history.reviews]
            for opposite, history in zip((other(s) for s, _ in owners), histories, strict=True)
        ]
        known = self._cached(model, list({n for near in neighbours for n in near}))
        built = {owner: (0, model.cold(owner[0])) for owner in owners}
        for side in reversed(SIDES):
            own = [k for k, owner in enumerate(owners) if owner[0] == side and histories[k].reviews]
            windows = [
                Window(
                    histories[k].reviews,
                    [*map(known.get, neighbours[k])],
                    histories[k].count,
                    learned[k],
                )
                for k in own
            ]
            for k, profile in zip(own, model.rebuild(side, windows), strict=True):
                known[owners[k]], built[owners[k]] = profile, (histories[k].revision, profile)
        return built

    def _cached(self, model: Model, owners: Sequence[Owner]) -> dict[Owner, Profile | None]:
        """Neighbours as they stand: rebuilding the missing ones would cascade."""
        _, cached = self._store.profiles.get(model.version, owners)
        return {o: _decode(blob) for o, (_, _, blob) in zip(owners, cached, strict=True)}

    def _put(self, model: Model, built: dict[Owner, tuple[int, Profile]]) -> None:
        rows = [(o, revision, p.to_bytes()) for o, (revision, p) in built.items() if revision]
        self._store.profiles.put(model.version, rows)


def _under_way(revision: int) -> bool:
    """A revision is also the time of its write, which is not acknowledged before its rebuild."""
    return revision > now() - PATIENCE * 1e6


def _items_first(owners: Iterable[Owner]) -> list[Owner]:
    """A user's taste reads the topics of items, so those are rebuilt first."""
    return sorted(owners, key=lambda owner: owner[0] != "item")
