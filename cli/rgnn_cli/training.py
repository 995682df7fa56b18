"""One training, from the store's records to a published model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

import xxhash

from rgnn.errors import BundleError, InvalidInputError
from rgnn.model.bundle import Manifest, Trained
from rgnn.partitions.workers import Workers
from rgnn.phrasing import counted
from rgnn.progress import Progress
from rgnn.scale import Scale
from rgnn_cli import bundles, output, progress
from rgnn_cli.workers.choice import WorkerChoice
from rgnn_service.models import publishing
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.recommender import Recommender
from rgnn_service.stores import Store, StoredEvents, StoredReviews
from rgnn_training.settings import MIN_REVIEWS, Settings

_TRAINED_ON = "trained_on"


def settings(preset: str, assignments: Sequence[str] | None, **flags: object) -> Settings:
    """The preset, changed by the flags that were given and then by each `name=value`."""
    overrides = {name: value for name, value in flags.items() if value is not None}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InvalidInputError("--set", f"is {assignment!r}; write it as in epochs=10")
        overrides[name.strip().replace("-", "_")] = value.strip()
    return Settings.of(str(overrides.pop("preset", preset)), **overrides)


@dataclass(frozen=True, slots=True)
class Training:
    settings: Settings
    artifacts: Path | None = None
    force: bool = False
    only_if_changed: bool = False
    workers: WorkerChoice = field(default_factory=WorkerChoice)

    def run(self, recommender: Recommender) -> Manifest | None:
        """The published model, or None if it would have been the last one over again."""
        store = recommender.store
        with progress.shown() as report:
            report("Loading reviews", 0, None)
            snapshot, scale = Snapshot.of(store), recommender.scale
            inputs = self._digest(store, snapshot, scale)
            if self.only_if_changed and _has_model_of(recommender, inputs):
                return None

            with self.workers.start(store, report) as workers:
                trained = self._train(store, scale, report, workers)
                if self.artifacts:
                    output.note(f"Wrote {bundles.save(trained.bundle, self.artifacts)}")
                manifest = publishing.publish(
                    store,
                    trained,
                    snapshot=snapshot,
                    force=self.force,
                    progress=report,
                    workers=workers,
                )
        store.set_setting(_TRAINED_ON, inputs)
        return manifest

    def _train(self, store: Store, scale: Scale, report: Progress, workers: Workers) -> Trained:
        from rgnn_training.fit.devices import describe_device  # Torch takes seconds to load.
        from rgnn_training.train import train

        output.note(describe_device(self.settings.device))
        reviews, items, events = StoredReviews(store), store.catalogue.scan(), StoredEvents(store)
        return train(
            reviews, scale, self.settings, report, items=items, events=events, workers=workers
        )

    def _digest(self, store: Store, snapshot: Snapshot, scale: Scale) -> str:
        settings = self.settings.model_dump_json()
        records = snapshot.digest(), store.catalogue.digest(), store.events.digest()
        inputs = f"{metadata.version('rgnn')} {scale} {settings} {records}"
        return xxhash.xxh3_128_hexdigest(inputs.encode())


def _has_model_of(recommender: Recommender, inputs: str) -> bool:
    """One that no longer loads, or predates this release, does not count: training mends that."""
    if recommender.store.setting(_TRAINED_ON) != inputs:
        return False
    try:
        return recommender.model().bundle.manifest.advice is None
    except BundleError:
        return False


def describe(manifest: Manifest) -> list[str]:
    counts = [counted(manifest.reviews, "review")]
    if manifest.reviews:
        counts += counted(manifest.users, "user"), counted(manifest.items, "item")
    published = f"Published model {manifest.version}: {', '.join(counts)}"
    if manifest.catalogue or manifest.events:
        published += f"; {counted(manifest.catalogue, 'item')} in the catalogue, "
        published += counted(manifest.events, "event")
    found = manifest.validation
    if found is None:
        return [
            published,
            f"With fewer than {MIN_REVIEWS} reviews, its ratings are plain: damped biases around "
            f"{manifest.config.norms.mean:.1f}. Train again when there are more.",
        ]
    held_out = "the newest" if found.method == "time" else "a random"
    lines = [
        published,
        f"Validation MSE on {held_out} {found.reviews:,} reviews: {found.mse:.4f} "
        f"(bias baseline {found.bias_mse:.4f}, mean rating {found.mean_mse:.4f})",
    ]
    if found.clearly_worse:
        lines.append("This model is clearly worse than the bias baseline.")
    return lines
