"""Storing checked reviews, a batch at a time. Each batch is whole, so Ctrl-C is safe."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rgnn.files import CheckedReviews, Retraction, UnusableFileError
from rgnn.progress import Progress
from rgnn.review import Review, microseconds
from rgnn_service.records import metadata
from rgnn_service.records.importing import links, overlap
from rgnn_service.records.importing.syncing import Sync
from rgnn_service.results import Imported
from rgnn_service.stores import Store
from rgnn_service.stores.changes import Hiding, Write
from rgnn_service.stores.records import Pair

BATCH_ROWS = 10_000
BATCH_CHARACTERS = 8_000_000


def check(store: Store, checked: CheckedReviews, sync: bool) -> None:
    """Refuse files for what only the store can show: another scale, a cut cell or lost texts."""

    def stored(pairs: Sequence[Pair]) -> list[Review | None]:
        return [record.review if record else None for record in store.reviews.get(pairs)]

    if checked.count:
        metadata.check_scale(store, checked.scale)
    checked.refuse_truncated(stored, lambda side, id_: store.reviews.counterparts((side, id_)))
    if not sync:
        checked.refuse_doubles(stored)
    if checked.textless and _would_blank_a_text(store, checked):
        raise UnusableFileError(
            checked.textless[0],
            "has no column of review text, and would blank the texts that are stored; name it "
            "with --column text=NAME, or add --column text= if that is wanted",
        )


def warnings(store: Store, checked: CheckedReviews) -> tuple[str, ...]:
    linked = links.originals(store, checked.item_ids(), store.catalogue.scan(), checked.handles)
    return overlap.warnings(store, checked.samples, "reviews", linked)


def _would_blank_a_text(store: Store, checked: CheckedReviews) -> bool:
    writes = (Write(review) for review in checked.reviews() if not review.text)
    return any(
        before.record and before.record.review.text and after != before
        for before, after, _ in store.reviews.preview(writes)
    )


def run(store: Store, checked: CheckedReviews, sync: Sync | None, progress: Progress) -> Imported:
    if checked.count:
        metadata.settle_scale(store, checked.scale)
    tally: Counter[str] = Counter()
    done = 0
    for reviews, retractions in _batches(checked.changes()):
        tally.update(store.reviews.apply([Write(r) for r in reviews], store.models.live()))
        hidings = [Hiding((r.user, r.item), microseconds(r.updated), r.covers) for r in retractions]
        tally["removed"] += sum(store.reviews.apply(hidings))
        done += len(reviews) + len(retractions)
        progress("Storing reviews", done, checked.count + checked.retracted)
    if sync:
        reverted = sync.revert(store)
        tally.update(
            updated=reverted, stale=-reverted, removed=sync.remove(store), newer=sync.newer
        )
    store.reviews.mend(age=0)  # An earlier import may have been stopped between the two sides.
    links.remember_handles(store, checked.handles)
    tally["linked"] = links.link_new(store, checked.item_ids())
    return Imported(**tally)


def _batches(
    changes: Iterable[Review | Retraction],
) -> Iterator[tuple[list[Review], list[Retraction]]]:
    """Batches whose reviews can all be applied before their retractions."""
    reviews: list[Review] = []
    retractions: list[Retraction] = []
    retracted: set[Pair] = set()
    characters = 0
    for change in changes:
        pair = change.user, change.item
        full = len(reviews) + len(retractions) >= BATCH_ROWS or characters >= BATCH_CHARACTERS
        if full or pair in retracted:
            yield reviews, retractions
            reviews, retractions, retracted, characters = [], [], set(), 0
        characters += len(change.text)
        if isinstance(change, Review):
            reviews.append(change)
        else:
            retractions.append(change)
            retracted.add(pair)
    yield reviews, retractions
