"""Checking files and storing them, as `import`, `train`, `evaluate` and `demo` all do."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from functools import partial

from rgnn.files import (
    CheckedEvents,
    CheckedItems,
    CheckedReviews,
    ReadOptions,
    check,
    check_events,
    check_items,
)
from rgnn.files.samples import IdSample
from rgnn_cli import output, progress, stores
from rgnn_service.records import metadata
from rgnn_service.records.importing import buyers, reviews
from rgnn_service.records.importing.results import ImportedRecords
from rgnn_service.results import Imported

AnyChecked = CheckedItems | CheckedReviews | CheckedEvents

_RESULTS = {
    "hidden": "still hidden",
    "newer": "kept as newer than the export",
    "linked": "linked to the catalogue by a handle, SKU or title",
}


def check_files(files: Sequence[str], options: ReadOptions, store: str | None) -> CheckedReviews:
    """Read the files against the store's scale, without creating or changing the store."""
    if not stores.is_missing(store):
        with stores.connect(store) as recommender:
            if options.scale:
                metadata.check_scale(recommender.store, options.scale)
            options = replace(options, known_scale=recommender.known_scale)
    with progress.shown() as report:
        return check(files, options, report)


@contextmanager
def check_all(
    files: Sequence[str] | None,
    items: Sequence[str] | None,
    events: Sequence[str] | None,
    options: ReadOptions,
    store: str | None,
) -> Iterator[list[AnyChecked]]:
    """The checked items, reviews and events, in the order in which they are to be stored.

    Options that describe one file go to the reviews, or without any to the events.
    """
    shared = ReadOptions(dates=options.dates, encoding=options.encoding, strict=options.strict)
    with ExitStack() as stack:
        checked: list[AnyChecked] = []
        if items:
            own = replace(shared, decimal=options.decimal) if files or events else options
            with progress.shown() as report:
                checked.append(stack.enter_context(check_items(items, own, report)))
        if files:
            own = replace(options, type=None) if events else options
            checked.append(stack.enter_context(check_files(files, own, store)))
        if events:
            own = replace(shared, type=options.type) if files else replace(options, scale=None)
            ask = partial(_goes_by_address, store, checked[-1].samples if files else [])
            with progress.shown() as report:
                checked.append(stack.enter_context(check_events(events, own, report, ask)))
        yield checked


def _goes_by_address(
    store: str | None, samples: Sequence[IdSample], addresses: Mapping[str, str]
) -> bool | None:
    """Where the store cannot tell, the reviews that are about to be stored may."""
    if not stores.is_missing(store):
        with stores.connect(store) as recommender:
            if (answer := buyers.goes_by_address(recommender.store, addresses)) is not None:
                return answer
    users = (id_ for s in samples if s.side == "user" for id_ in s.values[s.used[0]])
    return buyers.are_addresses(users)


def store_records(
    checked: CheckedItems | CheckedEvents,
    store: str | None,
    *,
    sync: bool,
    force: bool,
    dry_run: bool,
) -> ImportedRecords:
    if dry_run and stores.is_missing(store):
        return ImportedRecords()
    with stores.connect(store, create=True) as recommender, progress.shown() as report:
        is_items = isinstance(checked, CheckedItems)
        run: Callable[..., ImportedRecords] = (
            recommender.import_items if is_items else recommender.import_events
        )
        return run(checked, sync=sync, force=force, dry_run=dry_run, progress=report)


def review_warnings(checked: CheckedReviews, store: str | None) -> tuple[str, ...]:
    if stores.is_missing(store):
        return ()
    with stores.connect(store) as recommender:
        return reviews.warnings(recommender.store, checked)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A batch's objects go with it. Searching them for cycles would take a sixth of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_seldom_collecting()
def store_checked(
    checked: CheckedReviews,
    store: str | None,
    *,
    refresh: bool,
    sync: bool = False,
    force: bool = False,
) -> Imported:
    with stores.connect(store, create=True) as recommender, progress.shown() as report:
        return recommender.import_reviews(
            checked, sync=sync, force=force, refresh=refresh, progress=report
        )


def rehearse(checked: CheckedReviews, store: str | None, *, sync: bool, force: bool) -> int:
    """Refuse what the import would, and count the reviews that its sync would remove."""
    if stores.is_missing(store):
        return 0
    with stores.connect(store) as recommender:
        plan = recommender.check_import(checked, sync=sync, force=force)
    return len(plan.missing) if plan else 0


def import_for_training(
    files: Sequence[str] | None,
    options: ReadOptions,
    store: str | None,
    items: Sequence[str] | None = None,
    events: Sequence[str] | None = None,
) -> None:
    with check_all(files, items, events, options, store) as checked:
        for each in checked:
            output.note(*each.describe())
            if isinstance(each, CheckedReviews):
                output.warn(*review_warnings(each, store))
                output.note(describe(store_checked(each, store, refresh=False)))
            else:
                stored = store_records(each, store, sync=False, force=False, dry_run=False)
                output.warn(*stored.warnings)
                output.note(describe(stored, each.holds.title()))


def describe(imported: Imported | ImportedRecords, kind: str = "Reviews") -> str:
    found = ((name, count) for name, count in asdict(imported).items() if name != "warnings")
    counts = [f"{count:,} {_RESULTS.get(result, result)}" for result, count in found if count]
    return f"{kind}: {', '.join(counts) or 'none'}"
