"""Reading the states of pairs from Redis, and packing them to be written."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from hashlib import sha1
from typing import NamedTuple

from rgnn.ranking.signals import fingerprint
from rgnn.review import Review
from rgnn_service.stores.records import (
    MINUTE,
    NO_MARKER,
    Marker,
    Pair,
    Record,
    State,
    decode,
    encode,
    folded,
    marker_name,
    pair_marker_name,
    spellings,
)
from rgnn_service.stores.redis.connections import Command
from rgnn_service.stores.redis.shards import META, Shards, microseconds_of, shard_of

Field = tuple[int, str, str | bytes]
"""A shard, one of its hashes, and a field in that."""

_RECORD = struct.Struct(">dB")  # `as_of`, and the size of the digests
_UNTIL = struct.Struct(">d")  # before a hidden record
_MARKER = struct.Struct(">dd")


class Seen(NamedTuple):
    """A pair's state, and what the `swap` verb needs to tell that it still holds."""

    state: State
    shard: int
    marker_names: bytes
    checksum: str

    def swap(self, pair: Pair, new: State) -> tuple[int, Command]:
        """A row for that verb. An unchanged pair has one too, to finish what a crash left."""
        if new == self.state:
            return self.shard, (*pair, *[""] * 8)
        record, shown, hidden = new.record, b"", b""
        if record:
            head = _RECORD.pack(record.as_of, len(record.digests))
            shown = head + record.digests + encode(record.review)
            if record.hidden_until is not None:
                shown, hidden = b"", _UNTIL.pack(record.hidden_until) + shown
        marker = b"" if new.marker == self.state.marker else pack_marker(new.marker)
        written = record.review.written if record else ""
        name = pair_marker_name(folded(pair[0]), pair[1])
        expected = self.checksum, self.marker_names
        after = shown, hidden, written, name, marker, str(fingerprint(pair[1]))
        return self.shard, (*pair, *expected, *after)


def read_states(shards: Shards, pairs: Iterable[Pair]) -> tuple[int, dict[Pair, Seen]]:
    """The store's time, and each pair as it stands, in one round trip."""
    places = {pair: _Places.of(pair) for pair in pairs}
    now, values = read_fields(shards, (field for own in places.values() for field in own.fields()))
    markers: dict[str | bytes, Marker] = {}
    for (shard, key, name), packed in values.items():
        if key == "markers":
            stored = unpack_marker(packed)
            if (marker := stored.redated(now)) != stored:
                merge_markers(shards, [(shard, name, marker)], now)
            markers[name] = marker.merged(markers.get(name, NO_MARKER))

    seen = {}
    for pair, own in places.items():
        guarded = [values.get(field, b"") for field in own.guarded()]
        shown, hidden = guarded[:2]
        record = None
        if shown:
            record = _unpack_record(pair, shown, None)
        elif hidden:
            record = _unpack_record(pair, hidden[_UNTIL.size :], int(_UNTIL.unpack_from(hidden)[0]))
        marker = reduce(Marker.merged, [markers.get(name, NO_MARKER) for *_, name in own.pair])
        erased = max(markers.get(name, NO_MARKER).date for *_, name in (own.item, *own.user))
        names = b"".join(name for *_, name in (*own.pair, own.item))
        checksum = sha1(b"|".join(guarded), usedforsecurity=False).hexdigest()
        seen[pair] = Seen(State(record, marker, erased), own.item[0], names, checksum)
    return now, seen


def read_fields(shards: Shards, wanted: Iterable[Field]) -> tuple[int, dict[Field, bytes]]:
    """The store's time, and those of the fields that exist."""
    hashes: dict[tuple[int, str], dict[str | bytes, None]] = defaultdict(dict)
    for shard, key, field in wanted:
        hashes[shard, key][field] = None
    commands = [shards.on(shard, "HMGET", key, *own) for (shard, key), own in hashes.items()]
    *replies, time = shards.servers.run([*commands, (META, ("TIME",))])
    return microseconds_of(time), {
        (*place, field): value
        for (place, fields), values in zip(hashes.items(), replies, strict=True)
        for field, value in zip(fields, values, strict=True)
        if value
    }


def user_markers(user: str) -> list[tuple[int, str, bytes]]:
    return [
        (shard_of(("user", id_)), "markers", marker_name("user", id_)) for id_ in spellings(user)
    ]


def merge_markers(
    shards: Shards, markers: Sequence[tuple[int, str | bytes, Marker]], now: int
) -> None:
    rows = [(shard, (name, *marker)) for shard, name, marker in markers]
    shards.map("tidy", ("mark", now + MINUTE), rows, durable=True)


def pack_marker(marker: Marker) -> bytes:
    return _MARKER.pack(marker.date, marker.edited) + marker.digests


def unpack_marker(packed: bytes) -> Marker:
    date, edited = _MARKER.unpack_from(packed)
    return Marker(int(date), int(edited), packed[_MARKER.size :])


def unpack_review(user: str, item: str, record: bytes) -> Review:
    return decode(user, item, record[_RECORD.size + record[_RECORD.size - 1] :])


def _unpack_record(pair: Pair, packed: bytes, hidden_until: int | None) -> Record:
    as_of, size = _RECORD.unpack_from(packed)
    digests = packed[_RECORD.size : _RECORD.size + size]
    return Record(unpack_review(*pair, packed), int(as_of), digests, hidden_until)


class _Places(NamedTuple):
    """Where a pair's records lie, and the markers of the pair, its item and its user."""

    records: list[Field]
    pair: list[tuple[int, str, bytes]]
    item: tuple[int, str, bytes]
    user: list[tuple[int, str, bytes]]

    @classmethod
    def of(cls, pair: Pair) -> "_Places":
        user, item = pair
        shard = shard_of(("item", item))
        return cls(
            [(shard, f"t:{item}", user), (shard, f"h:i:{item}", user)],
            [(shard, "markers", pair_marker_name(id_, item)) for id_ in spellings(user)],
            (shard, "markers", marker_name("item", item)),
            user_markers(user),
        )

    def guarded(self) -> list[Field]:
        """Those in the item's shard, in the order in which `swap` checks them."""
        return [*self.records, *self.pair, self.item]

    def fields(self) -> list[Field]:
        # A marker's name does not tell its shard, so those from a backup lie with the settings.
        restored = [(META, key, name) for _, key, name in (*self.pair, self.item, *self.user)]
        return [*self.guarded(), *self.user, *restored]
