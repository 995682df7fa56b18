"""Restoring a backup, into an empty store or one that is in use.

Everything goes through the store's usual changes, so replicas follow, and a restore that was
stopped can be run again. The store's markers are never dropped: what was erased stays erased.
"""

import os
import shutil
from array import array
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from rgnn.arrays import Array
from rgnn.progress import Progress
from rgnn_service import erasing, shop
from rgnn_service.backups import archive
from rgnn_service.backups.archive import BackupError, File, Header, NamedMarker, Unavailable
from rgnn_service.batches import batched
from rgnn_service.stores import Store
from rgnn_service.stores.changes import Removal, was_deleted
from rgnn_service.stores.inventory import all_pairs
from rgnn_service.stores.records import Pair, Record, State

_BATCH = 1_000


@dataclass(frozen=True, slots=True)
class Restored:
    """What became of the backup's reviews, and then of the store's others."""

    restored: int = 0
    unchanged: int = 0
    stale: int = 0
    """The store holds a later version, which stays."""
    erased: int = 0
    """A deletion refuses them, in the store or in the backup."""
    kept: int = 0
    """They are not in the backup, and stay."""
    removed: int = 0
    """The backup has their deletion, or with `replace` it lacks them."""


def restore(store: Store, file: File, replace: bool, progress: Progress) -> Restored:
    with _rereadable(file) as (opened, name):
        progress("Checking the backup", 0, None)
        survey = _Survey.of(opened, name)
        _adopt_shop(store, survey.header, replace)
        began = store.now()

        markers = (e for e in archive.read(opened, name) if isinstance(e, NamedMarker))
        for batch in batched(markers, _BATCH):
            store.reviews.add_markers(batch)
        tally = _prune(store, survey, began if replace else None)
        available = set(store.catalogue.unavailable()) - survey.unavailable if replace else ()
        changes = dict.fromkeys(available, True) | dict.fromkeys(survey.unavailable, False)
        for items in batched(changes.items(), _BATCH):
            store.catalogue.set_available(items)

        found = (e for e in archive.read(opened, name) if isinstance(e, Record))
        for done, records in enumerate(batched(found, _BATCH)):
            tally.update(store.reviews.apply([_Restoration(r, replace) for r in records]))
            progress("Restoring reviews", done * _BATCH + len(records), len(survey.pairs))
    store.reviews.mend(age=0)
    return Restored(**tally)


@dataclass(frozen=True, slots=True)
class _Restoration:
    record: Record
    replace: bool

    @property
    def pair(self) -> Pair:
        return self.record.review.user, self.record.review.item

    def apply(
        self, state: State, now: int
    ) -> tuple[State, Literal["restored", "unchanged", "stale", "erased"]]:
        if was_deleted(self.record.review, state, now):
            return state, "erased"
        stored = state.record
        if stored and (stored.review, stored.shown) == (self.record.review, self.record.shown):
            return state, "unchanged"
        if stored and not self.replace and stored.edited >= self.record.edited:
            return state, "stale"
        record = self.record
        if stored and not self.replace and not stored.shown:
            record = Record(record.review, record.edited, record.digests, stored.hidden_until)
        return state._replace(record=record), "restored"


@dataclass(frozen=True, slots=True)
class _Survey:
    """What a first reading of the whole backup showed."""

    header: Header
    pairs: Array  # their hashes, sorted
    unavailable: set[str]

    @classmethod
    def of(cls, file: IO[bytes], name: str) -> Self:
        pairs, unavailable = array("Q"), set()
        for entry in archive.read(file, name):
            match entry:
                case Header():
                    header = entry
                case Record(review):
                    pairs.append(_hash((review.user, review.item)))
                case Unavailable(item):
                    unavailable.add(item)
        return cls(header, np.sort(pairs), unavailable)

    def holds(self, pair: Pair) -> bool:
        key = np.uint64(_hash(pair))
        place = self.pairs.searchsorted(key)
        return bool(place < len(self.pairs) and self.pairs[place] == key)


def _prune(store: Store, survey: _Survey, before: int | None) -> Counter[str]:
    """Remove the reviews that markers now refuse, and those from `before` that the backup lacks."""

    def must_go(record: Record, state: State, now: int) -> bool:
        review = record.review
        if was_deleted(review, state, now):
            return True
        old = before is not None and not record.is_newer(before, now)
        return old and not survey.holds((review.user, review.item))

    tally: Counter[str] = Counter()
    for pairs in batched(all_pairs(store), _BATCH):
        removed = store.reviews.apply([Removal(pair, must_go) for pair in pairs])
        tally["removed"] += sum(removed)
        stayed = (pair for pair, gone in zip(pairs, removed, strict=True) if not gone)
        tally["kept"] += sum(not survey.holds(pair) for pair in stayed)
    if tally["removed"]:
        erasing.note_removal(store)
    return tally


def _adopt_shop(store: Store, header: Header, replace: bool) -> None:
    if header.sample:
        shop.mark_sample(store)
    else:
        shop.refuse_sample(store)
    own = shop.scale(store)
    if header.scale and header.scale != own:
        if own and store.reviews.counts().reviews and not replace:
            raise BackupError(
                f"the backup's ratings are on {header.scale}, and the store's on {own}; restore "
                "into an empty store, or add --replace"
            )
        shop.store_scale(store, header.scale)


def _hash(pair: Pair) -> int:
    return xxh3_64_intdigest("\0".join(pair).encode())


@contextmanager
def _rereadable(file: File) -> Iterator[tuple[IO[bytes], str]]:
    """The file and its name. A stream is copied, since a backup is checked before it is used."""
    if isinstance(file, str | os.PathLike) and Path(file).is_file():
        with Path(file).open("rb") as opened:
            yield opened, os.fspath(file)
    elif isinstance(file, str | os.PathLike):
        raise BackupError(f"there is no file {os.fspath(file)}")
    else:
        with TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy, "the input"
