"""Writing a backup of a store, which may be in use meanwhile."""

import os
from collections.abc import Iterator
from pathlib import Path

from rgnn.progress import Progress
from rgnn.replacing import replacing
from rgnn_service.records import metadata
from rgnn_service.records.backups import archive
from rgnn_service.records.backups.archive import (
    BackupError,
    Contents,
    Entry,
    File,
    Header,
    NamedMarker,
)
from rgnn_service.stores import Store


def back_up(store: Store, file: File, progress: Progress) -> Contents:
    header = Header(store.now(), metadata.scale(store), metadata.is_sample(store))
    if not isinstance(file, str | os.PathLike):
        return archive.write(file, header, _entries(store, progress))
    if metadata.is_new(store) and Path(file).exists():
        # A wiped Redis or a wrong prefix must not cost the last good backup.
        raise BackupError(f"{store.location} has never held a record, so {file} stays as it is")
    _check_path(Path(file))
    with replacing(Path(file)) as opened:
        return archive.write(opened, header, _entries(store, progress))


def _entries(store: Store, progress: Progress) -> Iterator[Entry]:
    """Markers come after the records, so that a deletion made meanwhile holds on a restore."""
    store.mend(age=0)
    total = store.reviews.counts().reviews
    for done, record in enumerate(store.reviews.records(store.reviews.pairs()), 1):
        yield record
        if done % 1_000 == 0:
            progress("Backing up reviews", done, max(total, done))
    yield from store.catalogue.records()
    yield from store.catalogue.handles()
    yield from store.events.records()
    yield from (NamedMarker(*named) for named in store.deletions.markers())
    yield from store.blocks.all()


def _check_path(path: Path) -> None:
    if path.exists() and not _is_replaceable(path):
        raise BackupError(f"{path} exists and is not a backup; choose another name")
    path = path.resolve()
    if not path.parent.is_dir():
        raise BackupError(f"there is no folder {path.parent}; make it, or choose another")


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not file.read(1) or archive.is_backup(file)
