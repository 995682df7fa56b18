"""Deleting a review, a user or an item, and clearing what deletions leave on disk."""

import logging
from contextlib import suppress
from dataclasses import replace

from rgnn.batches import batched
from rgnn.event import Event
from rgnn.review import other
from rgnn_service.errors import StoreError, StoreFullError
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.records.addresses import stored_spellings
from rgnn_service.records.importing.copies import unlink
from rgnn_service.stores import Store
from rgnn_service.stores.blocks import Block
from rgnn_service.stores.changes import Deletion
from rgnn_service.stores.records import DAY, FOREVER, Owner, folded, is_address, pair_of

logger = logging.getLogger(__name__)

REMOVED_AT_ONCE = 500
REFRESHED_AT_MOST = 128
"""The other profiles that a deletion dropped are rebuilt when read, or by the next repair."""

COMPACT_EVERY = DAY


def delete_review(store: Store, cache: ProfileCache, user: str, item: str) -> int:
    # The marker under the lower-case address comes first, and refuses spellings yet to arrive.
    users = [folded(user)]
    removed = sum(store.reviews.apply([Deletion((users[0], item))]))
    if is_address(user):
        store.reviews.mend(age=0)
        others = [id_ for id_ in stored_spellings(store, user) if id_ != users[0]]
        removed += sum(store.reviews.apply([Deletion((id_, item)) for id_ in others]))
        users += others
    store.blocks.remove([Block.of_review((user, item))])
    if removed:
        note_removal(store)
    cache.refresh_if_able([("item", item), *(("user", id_) for id_ in users)])
    return removed


def delete_events(store: Store, event: Event) -> int:
    users = stored_spellings(store, event.user)
    removed = sum(store.events.remove([replace(event, user=user) for user in users]))
    if removed:
        note_removal(store)
    return removed


def erase(store: Store, cache: ProfileCache, owner: Owner) -> int:
    side, id_ = owner
    owner, date = (side, folded(id_) if side == "user" else id_), store.now()
    store.deletions.begin_erasure(owner, date)
    return _finish(store, cache, owner, date, late=False)


def resume(store: Store, cache: ProfileCache, owner: Owner, date: int) -> None:
    """Finish an erasure that a crash cut short, sparing the records written since."""
    _finish(store, cache, owner, date, late=True)


def note_removal(store: Store) -> None:
    """Have the next `compact` do its work."""
    with suppress(StoreFullError):
        store.set_setting("removed", str(store.now()))


def compact(store: Store) -> None:
    """Rewrite the store's files if they may hold removed reviews, at most once a day."""
    removed, compacted = (int(store.setting(name) or 0) for name in ("removed", "compacted"))
    now = store.now()
    if removed <= compacted or abs(now - compacted) < COMPACT_EVERY:
        return
    try:
        store.set_setting("compacted", str(now))  # Other replicas now leave it to us.
        store.compact()
    except StoreError as error:
        note_removal(store)
        logger.warning("the store's files may still hold deleted reviews: %s", error)


def _finish(store: Store, cache: ProfileCache, owner: Owner, date: int, *, late: bool) -> int:
    side, id_ = owner
    store.mend(age=0)  # A write that died halfway is not yet found from both sides.
    ids = stored_spellings(store, id_) if side == "user" else [id_]
    removed, touched = 0, [(side, each) for each in ids]
    for spelling in reversed(ids):  # The spelling that began the erasure ends it.
        store.deletions.begin_erasure((side, spelling), date)
        counterparts = store.reviews.counterparts((side, spelling))
        for batch in batched(counterparts, REMOVED_AT_ONCE):
            pairs = [pair_of((side, spelling), each) for each in batch]
            removed += sum(
                store.reviews.apply([Deletion(pair, date if late else None) for pair in pairs])
            )
        _lift_blocks(store, (side, spelling), counterparts)
        touched += [(other(side), each) for each in counterparts[:REFRESHED_AT_MOST]]
        store.events.erase((side, spelling), date)
        if side == "item":
            touched += [(side, copy) for copy in unlink(store, id_)]
            store.catalogue.remove([id_], date if late else FOREVER)
        store.mend(age=0)
        note_removal(store)
        store.deletions.end_erasure((side, spelling))
    cache.refresh_if_able(touched)
    return removed


def _lift_blocks(store: Store, owner: Owner, counterparts: list[str]) -> None:
    """Lift the blocks of an erased id's reviews, but not of those that it has written since."""
    side, id_ = owner

    def blocks_of(others: list[str]) -> set[Block]:
        return {Block.of_review(pair_of(owner, each)) for each in others}

    if side == "user":
        own = blocks_of(counterparts)
    else:  # A block holds its item's id, also after a sync has removed its review.
        own = {b for b in store.blocks.all() if (b.kind, b.subject) == ("review", id_)}
    store.blocks.remove(own - blocks_of(store.reviews.counterparts(owner)))
