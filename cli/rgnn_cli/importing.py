"""Checking files and storing them, as `import`, `train`, `evaluate` and `demo` all do."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from rgnn.files import (
    CheckedEvents,
    CheckedItems,
    CheckedReviews,
    ReadOptions,
    check,
    check_events,
    check_items,
)
from rgnn_cli import output, progress, stores
from rgnn_service.records import metadata
from rgnn_service.records.importing import events, reviews
from rgnn_service.records.importing.results import ImportedRecords
from rgnn_service.results import Imported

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


def check_item_files(files: Sequence[str], options: ReadOptions) -> CheckedItems:
    with progress.shown() as report:
        return check_items(files, options, report)


def check_event_files(
    files: Sequence[str], options: ReadOptions, store: str | None
) -> CheckedEvents:
    with progress.shown() as report:
        if stores.is_missing(store):
            return check_events(files, options, report)
        with stores.connect(store) as recommender:
            return check_events(
                files, options, report, partial(events.goes_by_address, recommender.store)
            )


CHECKS: dict[str, Callable[[Sequence[str], ReadOptions, str | None], Any]] = {
    "items": lambda files, options, _: check_item_files(files, options),
    "reviews": check_files,
    "events": check_event_files,
}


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
    """Check every file, and then store them. Options that describe one file go to the reviews."""
    others = replace(options, scale=None)
    if files:
        others = replace(others, columns={}, header=(), item=None, published=(), separator=None)
    with ExitStack() as stack:
        checked: list[CheckedItems | CheckedReviews | CheckedEvents] = []
        if items:
            checked.append(stack.enter_context(check_item_files(items, replace(others, type=None))))
        if files:
            own = replace(options, type=None)
            checked.append(stack.enter_context(check_files(files, own, store)))
        if events:
            checked.append(stack.enter_context(check_event_files(events, others, store)))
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
