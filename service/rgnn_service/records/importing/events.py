"""Storing checked events, and taking back those that an export withdraws or lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

from rgnn.batches import batched
from rgnn.event import Event
from rgnn.files import CheckedEvents, ReadOptions, Source, check_events
from rgnn.progress import Progress
from rgnn.review import microseconds
from rgnn_service.records.erasing import note_removal
from rgnn_service.records.importing import buyers, guards, links, overlap
from rgnn_service.records.importing.results import ImportedRecords
from rgnn_service.stores import Store
from rgnn_service.stores.records import folded, is_address, spellings

_BATCH = 5_000


def opened(
    store: Store,
    sources: Source | Sequence[Source] | CheckedEvents,
    options: ReadOptions | None,
    progress: Progress,
) -> AbstractContextManager[CheckedEvents]:
    if isinstance(sources, CheckedEvents):
        return nullcontext(sources)
    return check_events(sources, options, progress, partial(buyers.goes_by_address, store))


def run(
    store: Store, checked: CheckedEvents, sync: bool, force: bool, dry_run: bool, progress: Progress
) -> ImportedRecords:
    linked = links.originals(store, checked.item_ids(), store.catalogue.scan())
    warnings = overlap.warnings(store, checked.samples, "events", linked)
    missing, newer = _missing(store, checked, force) if sync else ([], 0)
    if dry_run:
        return ImportedRecords(removed=len(missing), newer=newer, warnings=warnings)
    tally: Counter[str] = Counter(newer=newer)
    tally["removed"] += _remove(store, _in_any_case(store, checked.taken_back()), for_good=True)
    tally["removed"] += _remove(store, checked.unpaid(), for_good=False)
    tally["removed"] += _remove(store, missing, for_good=False)
    if tally["removed"]:
        note_removal(store)
    done = 0
    for batch in batched(checked.events(), _BATCH):
        tally.update(store.events.add(batch))
        progress("Storing events", done := done + len(batch), checked.count)
    store.events.mend(age=0)  # An earlier import may have been stopped between the two sides.
    tally["linked"] = links.link_new(store, linked)
    return ImportedRecords(**tally, warnings=warnings)


def _missing(store: Store, checked: CheckedEvents, force: bool) -> tuple[list[Event], int]:
    """What the files lack of the types that they hold, and how many more came after them."""
    types, exported = checked.types(), microseconds(checked.exported)
    missing, newer, stored = [], 0, Counter[str]()
    for event in store.events.scan():
        if event.type in types:
            stored[event.type] += 1
            if checked.lists(event):
                continue
            if event.happened > exported:
                newer += 1
            else:
                missing.append(event)
    if not force:
        # Each type is judged alone, or a mass of views would hide the loss of every purchase.
        for type_, lost in Counter(event.type for event in missing).items():
            guards.refuse_many(type_, lost, stored[type_])
        guards.refuse_unidentified("event", len(missing), checked.unidentified, "user and item")
    return missing, newer


def _in_any_case(store: Store, events: Iterable[Event]) -> Iterator[Event]:
    """Each event under every stored spelling of its user's e-mail address."""
    others: defaultdict[str, list[str]] | None = None
    for event in events:
        users = spellings(event.user)
        if is_address(event.user):
            if others is None:  # One pass over the users costs less than a search for each refund.
                others = defaultdict(list)
                for user in store.events.users():
                    if user != folded(user):
                        others[folded(user)].append(user)
            users += others.get(folded(event.user), ())
        yield from (replace(event, user=user) for user in dict.fromkeys(users))


def _remove(store: Store, events: Iterable[Event], for_good: bool) -> int:
    batches = batched(events, _BATCH)
    return sum(sum(store.events.remove(batch, for_good=for_good)) for batch in batches)
