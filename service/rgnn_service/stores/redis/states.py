"""Reading the states of pairs from Redis, and packing them to be written."""

import struct
from collections.abc import Sequence
from hashlib import sha1
from typing import NamedTuple

from rgnn.ranking.signals import fingerprint
from rgnn_service.stores.deletions import Markers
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


def read_with_markers(
    shards: Shards, entries: EntryStore, fields: Sequence[Field], markers: Markers
) -> tuple[int, list[bytes | None]]:
    """The store's time and the fields' values. The markers are loaded in the same round trip."""
    *values, time = shards.fields([*fields, *map(field_of, markers.wanted)], timed=True)
    now = microseconds_of(time)
    if redated := markers.load(values[len(fields) :], now):
        entries.write(redated, expected={key: markers.stored[key] for key in redated})
    return now, values[: len(fields)]


def read_states(
    shards: Shards, entries: EntryStore, pairs: Sequence[Pair]
) -> tuple[int, dict[Pair, Seen]]:
    """The store's time, and each of these distinct pairs as it stands, in one round trip."""
    markers = Markers(pairs)
    records = [record_field(kind, pair) for pair in pairs for kind in (SHOWN, HIDDEN)]
    now, values = read_with_markers(shards, entries, records, markers)
    at_home = {key.name: packed for key, packed in markers.stored.items() if key.home}
    seen = {}
    for k, pair in enumerate(pairs):
        shown, hidden = values[2 * k] or b"", values[2 * k + 1] or b""
        state = markers.state(pair, unpack(SHOWN, pair, shown) or unpack(HIDDEN, pair, hidden))
        names = markers.beside_item(pair)
        parts = shown, hidden, *(at_home.get(name, b"") for name in names)
        checksum = sha1(b"|".join(parts), usedforsecurity=False).hexdigest()
        seen[pair] = Seen(state, records[2 * k][0], b"".join(names), checksum)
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
