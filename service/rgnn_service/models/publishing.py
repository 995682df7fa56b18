"""Putting a model live: fill its profiles beside the serving ones, then move one pointer.

From `track` on, every write drops the new version's profiles for its two ids and lists them as
outdated, and the store refuses a profile built from an earlier revision. So nothing that arrives
meanwhile is missed, and no writer waits.
"""

import time
from contextlib import suppress

from pydantic import ValidationError

from rgnn.arrays import pack_arrays
from rgnn.batches import batched
from rgnn.errors import BundleError
from rgnn.model.bundle import Bundle, Manifest, Trained
from rgnn.model.runtime import Model
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.partitions.workers import IN_PROCESS, Workers
from rgnn.progress import Progress, silent
from rgnn.review import UNDATED
from rgnn_service.errors import StoreError, StoreUnavailableError, WorseModelError
from rgnn_service.models.filling import Filling
from rgnn_service.models.lease import Lease
from rgnn_service.models.profiles import load_model
from rgnn_service.models.rereading import brought_up_to_date
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.records import metadata
from rgnn_service.results import Version
from rgnn_service.stores import Store, StoredReviews

VERSIONS_KEPT = 3
BATCH = 5_000


def versions(store: Store) -> list[Version]:
    """The versions that the store keeps, newest first."""
    live, manifests = store.models.live(), store.models.manifests()
    return [
        Version(_manifest(version, manifests[version]), version == live)
        for version in sorted(manifests, reverse=True)
    ]


def live_manifest(store: Store) -> Manifest | None:
    """Reads no other version's, so that a corrupt one does not outlast its replacement."""
    live = store.models.live()
    stored = store.models.manifests().get(live) if live else None
    return _manifest(live, stored) if live and stored else None


def publish(
    store: Store,
    model: Trained | str,
    *,
    snapshot: Snapshot | None = None,
    force: bool = False,
    progress: Progress = silent,
    workers: Workers = IN_PROCESS,
) -> Manifest:
    """Publish a new model, or a kept version again: that is rollback, and cache repair.

    With the `snapshot` that was taken before the training, only the reviews that have changed since
    are read again, by the training's workers. Otherwise these `workers` read them all. What was
    learned for an id erased since the snapshot, or without one ever, is left out.
    """
    lease = Lease(store)
    while not lease.take():
        progress("Waiting for another publisher", 0, None)
        time.sleep(0.2)
    with lease:
        _sweep_leftovers(store, lease)
        try:
            if isinstance(model, str):
                loaded = load_model(store, model)
                store.models.track(loaded.version)
            else:
                loaded = _stage(store, model, snapshot.taken if snapshot else UNDATED, force)
            current = Snapshot.of(store)
            if snapshot and isinstance(model, Trained) and not _has_outgrown(store, model):
                reviews = brought_up_to_date(
                    model.reviews, store, snapshot, current, loaded.analyser, progress
                )
                newcomers = model.newcomers
            else:
                source, newcomers = StoredReviews(store), None
                reviews = PartitionedReviews.of(source, loaded.analyser, workers, progress)
            Filling(store, loaded, reviews, current, progress).run(newcomers)
            if not store.models.switch(loaded.version, lease.holder):
                raise StoreUnavailableError("another publisher took over; publish again")
        except Exception:
            with suppress(StoreError):
                _tidy(store, lease)
            raise
        _tidy(store, lease)
    return loaded.bundle.manifest


def sweep_abandoned(store: Store) -> int:
    """Remove what a killed publisher left, unless one is at work. Count the versions."""
    lease = Lease(store)
    if not (store.models.leftovers() and lease.take()):
        return 0
    with lease:
        return _sweep_leftovers(store, lease)


def _stage(store: Store, trained: Trained, read_at: int, force: bool) -> Model:
    blob = trained.bundle.to_bytes()
    model = Model(Bundle.from_bytes(blob))  # A bundle that replicas cannot load fails here first.
    manifest = model.bundle.manifest
    if not force:
        _refuse_worse(store, manifest)
    if manifest.reviews and metadata.scale(store) is None:
        metadata.set_scale(store, model.scale)
    store.models.stage(model.version, manifest.model_dump_json().encode(), blob)
    store.models.track(model.version)
    for side, learned in trained.learned.items():
        for batch in batched(learned.items(), BATCH):
            rows = [((side, id_), pack_arrays(arrays)) for id_, arrays in batch]
            store.profiles.put_learned(model.version, rows, read_at)
    return model


def _refuse_worse(store: Store, new: Manifest) -> None:
    if not (new.validation and new.clearly_worse):
        return
    live = live_manifest(store)
    if live and not live.clearly_worse:
        raise WorseModelError(
            f"model {new.version} is clearly worse than plain biases (validation MSE "
            f"{new.validation.mse:.4f} against {new.validation.bias_mse:.4f}), so "
            f"{live.version} stays live; use --force to publish it anyway"
        )


def _has_outgrown(store: Store, trained: Trained) -> bool:
    """After a large import, the training's parts would be too few, and would save little."""
    return len(StoredReviews(store)) > 2 * len(trained.reviews)


def _tidy(store: Store, lease: Lease) -> None:
    """Keep the last few bundles, and the profiles of the live version alone."""
    live = store.models.live()
    others = [version for version in store.models.manifests() if version != live]
    others.reverse()
    for version in others[VERSIONS_KEPT - 1 :]:
        store.models.withdraw(version, lease.holder)
    for version in others[: VERSIONS_KEPT - 1]:
        if lease.renew() and version != store.models.live():
            store.models.untrack(version)
    _sweep_leftovers(store, lease)


def _sweep_leftovers(store: Store, lease: Lease) -> int:
    swept = 0
    for version in store.models.leftovers():
        if store.models.withdraw(version, lease.holder):
            store.models.sweep(version)
            swept += 1
    return swept


def _manifest(version: str, stored: bytes) -> Manifest:
    try:
        return Manifest.model_validate_json(stored)
    except ValidationError as error:
        raise BundleError(f"model {version} is corrupt, or from a later release") from error
