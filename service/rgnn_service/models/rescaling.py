"""A model that saw no review only assumed its scale, and follows the one that the shop settles."""

from dataclasses import replace

from rgnn.batches import batched
from rgnn.model.bundle import Trained
from rgnn.model.profile import Learned
from rgnn.partitions.reviews import PartitionedReviews
from rgnn_service.models import publishing
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.records import metadata
from rgnn_service.stores import Store, StoredReviews


def follow_scale(store: Store, cache: ProfileCache) -> None:
    """Publish such a model anew on the shop's scale, with all that it learned of the items."""
    manifest, scale = publishing.live_manifest(store), metadata.scale(store)
    if manifest is None or manifest.reviews or scale is None or scale == manifest.scale:
        return
    model, snapshot = cache.model(), Snapshot.of(store)
    items = {*store.events.items(), *(item.item for item in store.catalogue.scan())}
    learned: dict[str, Learned] = {}
    for batch in batched(items, publishing.BATCH):
        found = cache.learned(model, [("item", item) for item in batch])
        learned |= {item: own for item, own in zip(batch, found, strict=True) if own}
    bundle = replace(model.bundle, manifest=manifest.on_scale(scale))
    reviews = PartitionedReviews.of(StoredReviews(store), model.analyser)
    publishing.publish(store, Trained(bundle, {"item": learned}, reviews), snapshot=snapshot)
