"""Long windows, kept packed in the store, so that no worker must analyse their reviews again.

A packed window may lack the id's latest reviews, which its reader adds. The store drops it on any
change that the id's outline would not show, and with every deletion.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import count
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array, pack_arrays, unpack_arrays
from rgnn.batches import batched
from rgnn.model.packed import PackedReviews, pack_texts, unpack_texts
from rgnn.model.remarks import Remarks
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model
from rgnn.model.window_reviews import WindowReviews
from rgnn.review import Review, Side, other
from rgnn_service.errors import StoreError
from rgnn_service.models.derived import DerivedCache
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner, Pair, pair_of
from rgnn_service.stores.reviews import Outline

MIN_PACKED = 16
"""A shorter window is quick to analyse, and would take much room for each of its reviews."""

MAX_UNPACKED = 8
"""A window is stored again once it lacks so many reviews. Each time would swell the store's log."""

_STORED_AT_ONCE = 64
_RELEASE = f"{version('rgnn')}\n".encode()  # Another release may analyse a text differently.


class OwnReviews(NamedTuple):
    """One id's window, newest first."""

    revision: int
    total: int  # It counts all stored reviews, not only the window's.
    counterparts: list[str]
    rows: Array  # among the packed reviews


class Windows(NamedTuple):
    packed: PackedReviews
    own: list[OwnReviews]  # for each id that was asked for
    read: dict[Pair, Review]  # the reviews that no stored window had


class _Stored(NamedTuple):
    counterparts: list[str]
    packed: PackedReviews


class WindowCache:
    """The packed windows of one model version."""

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        self._stored = DerivedCache(store, model.version, "window")

    def fill(
        self, side: Side, table: ReviewTable, remarks: Remarks, revisions: Mapping[str, int]
    ) -> None:
        """From a table that has all the reviews of its ids on this side, newest first."""
        ratings, opposite = table.ratings, other(side)
        packed = PackedReviews.of(table.corpus, ratings.values, table.written, table.langs, remarks)
        histories, windows = ratings.histories(side, self._model.window), {}
        ids = np.array(ratings.ids[opposite], object)[ratings.index[opposite]]
        for k in np.flatnonzero(histories.lengths >= MIN_PACKED).tolist():
            if (id_ := ratings.ids[side][k]) in revisions:
                rows = histories.of(k)
                windows[side, id_] = OwnReviews(revisions[id_], len(rows), ids[rows].tolist(), rows)
        self.put(packed, windows)

    def put(self, packed: PackedReviews, windows: Mapping[Owner, OwnReviews]) -> None:
        """The store refuses the window of an id that has since lost or changed a review."""
        for batch in batched(windows.items(), _STORED_AT_ONCE):
            self._stored.put(
                (owner, own.revision, _to_bytes(own.counterparts, packed.take(own.rows)))
                for owner, own in batch
            )

    def read(self, owners: Sequence[Owner], *, afresh: bool = False) -> Windows:
        """These ids' windows as they stand. `afresh` reads every review, and nothing packed."""
        outlines = self._store.reviews.outlines(owners, self._model.window)
        outlined = dict(zip(owners, outlines, strict=True))
        # Read after the outlines, a stored window can hold nothing that they have lost.
        long = [o for o in owners if len(outlined[o].written) >= MIN_PACKED and not afresh]
        stored = dict(self._load(long))

        rows, first = {}, 0
        unread: dict[Pair, int] = {}
        lacking: dict[Owner, dict[int, Pair]] = {}
        for owner, (_, _, counterparts, written) in outlined.items():
            places: dict[tuple[str, int], int] = {}
            if kept := stored.get(owner):
                named = zip(kept.counterparts, kept.packed.written.tolist(), strict=True)
                places = dict(zip(named, count(first)))
                first += len(kept.counterparts)
            rows[owner] = [places.get(one, -1) for one in zip(counterparts, written, strict=True)]
            absent = [k for k, row in enumerate(rows[owner]) if row < 0]
            lacking[owner] = {k: pair_of(owner, counterparts[k]) for k in absent}
            unread |= {pair: written[k] for k, pair in lacking[owner].items()}

        read = fetch(self._store, list(unread))
        # A review that changes meanwhile keeps its outline's date, or it might pass for current.
        dates = np.array([unread[pair] for pair in read], np.int64)
        parts = [kept.packed for kept in stored.values()]
        if read or not parts:
            parts.append(replace(self._model.pack(list(read.values())), written=dates))
        packed = PackedReviews.joined(parts)
        fresh_rows = dict(zip(read, count(first)))
        windows = {}
        for owner, outline in outlined.items():
            for k, pair in lacking[owner].items():
                rows[owner][k] = fresh_rows.get(pair, -1)
            windows[owner] = _without_deleted(outline, np.array(rows[owner], np.int64))

        behind = [o for o in long if _is_behind(stored.get(o), outlined[o], lacking[o])]
        with suppress(StoreError):  # A store that takes no writes still answers.
            self.put(packed, {owner: windows[owner] for owner in behind})
        return Windows(packed, [windows[owner] for owner in owners], read)

    def reviews(self, owner: Owner, *, afresh: bool = False) -> tuple[WindowReviews, OwnReviews]:
        """One id's window, with the means to quote it."""
        packed, [own], read = self.read([owner], afresh=afresh)
        pairs = [pair_of(owner, counterpart) for counterpart in own.counterparts]
        sources = read, self._model.analyses, partial(fetch, self._store)
        if not np.array_equal(own.rows, np.arange(len(packed))):
            packed = packed.take(own.rows)
        return WindowReviews(packed, pairs, *sources), own

    def _load(self, owners: Sequence[Owner]) -> Iterator[tuple[Owner, _Stored]]:
        for owner, blob in zip(owners, self._stored.latest(owners), strict=True):
            if blob[: len(_RELEASE)] == _RELEASE:
                arrays = unpack_arrays(bytes(blob[len(_RELEASE) :]))
                counterparts = unpack_texts(arrays["counterparts"])
                yield owner, _Stored(counterparts, PackedReviews.from_arrays(arrays))


def fetch(store: Store, pairs: Sequence[Pair]) -> dict[Pair, Review]:
    """The reviews that these pairs still show."""
    records = zip(pairs, store.reviews.get(pairs) if pairs else [], strict=True)
    return {pair: record.review for pair, record in records if record and record.shown}


def _to_bytes(counterparts: Sequence[str], packed: PackedReviews) -> bytes:
    return _RELEASE + pack_arrays(packed.to_arrays() | {"counterparts": pack_texts(counterparts)})


def _without_deleted(outline: Outline, rows: Array) -> OwnReviews:
    revision, total, counterparts, _ = outline
    if (gone := rows < 0).any():
        counterparts = [counterparts[k] for k in np.flatnonzero(~gone)]
    return OwnReviews(revision, total - int(gone.sum()), counterparts, rows[~gone])


def _is_behind(stored: _Stored | None, outline: Outline, lacking: Mapping[int, Pair]) -> bool:
    """The words of a review's earlier version must not stay in the store either."""
    if stored is None or len(lacking) >= MAX_UNPACKED:
        return True
    return any(outline.counterparts[k] in stored.counterparts for k in lacking)
