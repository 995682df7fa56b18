"""Checking files and storing them, as `import`, `train` and `demo` all do."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from rgnn.files import CheckedReviews, ReadOptions, check
from rgnn_cli import output, progress, stores
from rgnn_service.records import metadata
from rgnn_service.results import Imported

_RESULTS = {"hidden": "still hidden", "newer": "kept as newer than the export"}


def check_files(files: Sequence[str], options: ReadOptions, store: str | None) -> CheckedReviews:
    """Read the files against the store's scale, without creating or changing the store."""
    if not stores.is_missing(store):
        with stores.connect(store) as recommender:
            if options.scale:
                metadata.check_scale(recommender.store, options.scale)
            options = replace(options, known_scale=recommender.known_scale)
    with progress.shown() as report:
        return check(files, options, report)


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


def import_for_training(files: Sequence[str], options: ReadOptions, store: str | None) -> None:
    with check_files(files, options, store) as checked:
        output.note(*checked.describe())
        output.note(describe(store_checked(checked, store, refresh=False)))


def describe(imported: Imported) -> str:
    found = asdict(imported).items()
    counts = [f"{count:,} {_RESULTS.get(result, result)}" for result, count in found if count]
    return f"Reviews: {', '.join(counts) or 'none'}"
