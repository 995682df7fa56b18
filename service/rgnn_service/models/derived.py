"""What is made of an id's reviews beside its profile, and kept in the store as a profile is."""

from collections.abc import Iterable, Sequence

import xxhash

from rgnn.batches import batched
from rgnn.review import Side
from rgnn_service.stores import Store
from rgnn_service.stores.models import Derived, derived_name
from rgnn_service.stores.records import Owner

_IDS_AT_ONCE = 2_000
_BYTES_AT_ONCE = 1 << 20
_CHECKSUM_SIZE = 8


class ModelReplaced(Exception):
    """Another model went live, and what was derived under this one may be gone."""


class DerivedCache:
    """One kind of data under one model version."""

    def __init__(self, store: Store, version: str, kind: Derived) -> None:
        self._store, self._version, self._name = store, version, derived_name(version, kind)

    def get(self, side: Side, ids: Sequence[str]) -> dict[str, tuple[int, memoryview]]:
        """Each id's revision, and what is stored for it: nothing if that is behind or corrupt."""
        found = {}
        for batch in batched(ids, _IDS_AT_ONCE):
            live, cached = self._store.profiles.get(self._name, [(side, id_) for id_ in batch])
            if live != self._version:
                raise ModelReplaced
            for id_, (revision, built, blob) in zip(batch, cached, strict=True):
                found[id_] = revision, _body(blob if built == revision else None)
        return found

    def latest(self, owners: Sequence[Owner]) -> list[memoryview]:
        """What is stored for each id, even if that is behind, or the version is not live."""
        _, cached = self._store.profiles.get(self._name, owners) if owners else (None, [])
        return [_body(blob) for _, _, blob in cached]

    def put(self, entries: Iterable[tuple[Owner, int, bytes]]) -> None:
        """The store refuses the data of an id that has changed since the revision beside it."""
        sealed = (
            (o, revision, blob + xxhash.xxh3_64_digest(blob)) for o, revision, blob in entries
        )
        put_in_turns(self._store, self._name, sealed)


def put_in_turns(store: Store, name: str, rows: Iterable[tuple[Owner, int, bytes]]) -> None:
    """Store many profiles unannounced, in writes so short that no other writer waits long."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row[2])
        if size >= _BYTES_AT_ONCE or len(batch) == _IDS_AT_ONCE:
            store.profiles.put(name, batch, announce=False)
            batch, size = [], 0
    if batch:
        store.profiles.put(name, batch, announce=False)


def _body(blob: bytes | None) -> memoryview:
    """It is empty unless the checksum holds."""
    body = memoryview(blob or b"")[:-_CHECKSUM_SIZE]
    return body if blob and blob.endswith(xxhash.xxh3_64_digest(body)) else body[:0]
