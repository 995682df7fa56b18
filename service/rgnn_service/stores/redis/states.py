"""Reading the states of pairs from Redis, and packing them to be written."""

import struct
from collections.abc import Iterable
from hashlib import sha1
from typing import NamedTuple

from rgnn.ranking.signals import fingerprint
from rgnn_service.stores.deletions import MarkerKeys, Markers
from rgnn_service.stores.entries import EntryStore
from rgnn_service.stores.records import Pair, Record, State, decode, encode
from rgnn_service.stores.redis.connections import Command
from rgnn_service.stores.redis.entries import field_of
from rgnn_service.stores.redis.shards import Field, Shards, microseconds_of
from rgnn_service.stores.sharding import shard_of

SHOWN, HIDDEN = "t:", "h:i:"
"""With an item's id, these name the hashes of its reviews."""

_RECORD = struct.Struct(">dB")  # A record starts with its `as_of` and the size of its digests.
_UNTIL = struct.Struct(">d")  # A hidden record has its `hidden_until` before that.


class Seen(NamedTuple):
    """A pair's state, and what the `swap` verb needs to tell that it still holds."""

    state: State
    shard: int
    marker_names: bytes
    checksum: str

    def swap(self, pair: Pair, new: State) -> tuple[int, Command]:
        """A row for that verb. An unchanged pair has one too, to finish what a crash left."""
        if new == self.state:
            return self.shard, (*pair, *[""] * 7)
        record, shown, hidden = new.record, b"", b""
        if record:
            head = _RECORD.pack(record.as_of, len(record.digests))
            shown = head + record.digests + encode(record.review)
            if record.hidden_until is not None:
                shown, hidden = b"", _UNTIL.pack(record.hidden_until) + shown
        marker = b"" if new.marker == self.state.marker else new.marker.pack()
        written = record.review.written if record else ""
        after = shown, hidden, written, marker, str(fingerprint(pair[1]))
        return self.shard, (*pair, self.checksum, self.marker_names, *after)


def read_states(
    shards: Shards, entries: EntryStore, pairs: Iterable[Pair]
) -> tuple[int, dict[Pair, Seen]]:
    """The store's time, and each pair as it stands, in one round trip."""
    keys = {pair: MarkerKeys.of(pair) for pair in pairs}
    wanted = list({key for own in keys.values() for key in own.with_restored()})
    records = [record_field(kind, pair) for pair in keys for kind in (SHOWN, HIDDEN)]
    *values, time = shards.fields([*records, *map(field_of, wanted)], timed=True)
    now = microseconds_of(time)
    found = {key: v for key, v in zip(wanted, values[len(records) :], strict=True) if v}
    markers = Markers(found.items(), now)
    if markers.redated:
        entries.write(markers.redated, expected={key: found[key] for key in markers.redated})

    seen = {}
    for k, (pair, own) in enumerate(keys.items()):
        shown, hidden = values[2 * k] or b"", values[2 * k + 1] or b""
        record = unpack(SHOWN, pair, shown) or unpack(HIDDEN, pair, hidden)
        guarded = own.item, *own.pair  # These lie in the item's shard, where `swap` can see them.
        parts = shown, hidden, *(found.get(key, b"") for key in guarded)
        checksum = sha1(b"|".join(parts), usedforsecurity=False).hexdigest()
        names = b"".join(key.name for key in guarded)
        seen[pair] = Seen(markers.state(record, own), records[2 * k][0], names, checksum)
    return now, seen


def record_field(kind: str, pair: Pair) -> Field:
    user, item = pair
    return shard_of(("item", item)), kind + item, user.encode()


def unpack(kind: str, pair: Pair, packed: bytes | None) -> Record | None:
    if not packed:
        return None
    until = None
    if kind == HIDDEN:
        until, packed = int(_UNTIL.unpack_from(packed)[0]), packed[_UNTIL.size :]
    as_of, size = _RECORD.unpack_from(packed)
    body = _RECORD.size + size
    return Record(decode(*pair, packed[body:]), int(as_of), packed[_RECORD.size : body], until)
