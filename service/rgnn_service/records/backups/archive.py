"""A backup's format: gzipped lines, each a JSON array that starts with its kind.

The first line is the header. The last counts the others, so that a cut file is never taken whole.
"""

import gzip
import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

import orjson

from rgnn.errors import RgnnError
from rgnn.event import Event
from rgnn.files.tables.sources import BACKUP_MAGIC
from rgnn.item import Item
from rgnn.scale import Scale
from rgnn_service.stores.blocks import Block
from rgnn_service.stores.catalogue import Handle, ItemRecord
from rgnn_service.stores.events import ActivityRecord
from rgnn_service.stores.occurrences import Activity, Occurrence
from rgnn_service.stores.records import Marker, Record, decode, encode

FORMAT = 1

File = str | os.PathLike[str] | IO[bytes]

_LONGEST_LINE = 2 << 20  # The longest review or item fits, with every character escaped.


class BackupError(RgnnError):
    """A backup cannot be written, read, or restored into this store. Nothing was changed."""


class Header(NamedTuple):
    created: int
    scale: Scale | None
    sample: bool


class NamedMarker(NamedTuple):
    name: bytes
    marker: Marker


Entry = Record | ItemRecord | Handle | ActivityRecord | NamedMarker | Block


@dataclass(frozen=True, slots=True)
class Contents:
    """How much a backup holds."""

    reviews: int = 0
    hidden: int = 0
    """The hidden reviews, which `reviews` does not count."""
    items: int = 0
    """The entries of the catalogue."""
    events: int = 0
    markers: int = 0
    blocks: int = 0
    handles: int = 0


def write(file: IO[bytes], header: Header, entries: Iterable[Entry]) -> Contents:
    counts: Counter[str] = Counter()
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed:
        scale = header.scale and [header.scale.low, header.scale.high]
        packed.write(_line("rgnn backup", FORMAT, header.created, scale, header.sample))
        for entry in entries:
            kind, *fields = _fields(entry)
            counts[kind] += _size(entry)
            packed.write(_line(kind, *fields))
        packed.write(_line("end", counts))
    return Contents(**counts)


def is_backup(file: IO[bytes]) -> bool:
    file.seek(0)
    try:
        return gzip.GzipFile(fileobj=file, mode="rb").read(len(BACKUP_MAGIC)) == BACKUP_MAGIC
    except (gzip.BadGzipFile, zlib.error, EOFError):
        return False


def read(file: IO[bytes], name: str) -> Iterator[Header | Entry]:
    """Yield the header and then the entries. Only reaching the end shows that the file is whole."""
    if not is_backup(file):
        raise BackupError(
            f"{name} is not a file that `rgnn backup` wrote; `rgnn import` reads exports"
        )
    file.seek(0)
    counts: Counter[str] = Counter()
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed:
            lines = map(orjson.loads, iter(partial(packed.readline, _LONGEST_LINE), b""))
            yield _header(name, *next(lines)[1:])
            for kind, *fields in lines:
                if kind == "end" and fields == [counts] and not packed.read(1):
                    return
                yield (entry := _entry(kind, fields))
                counts[kind] += _size(entry)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, TypeError):
        pass
    raise BackupError(f"{name} is truncated or damaged; restore another backup")


def _line(*fields: object) -> bytes:
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)


def _size(entry: Entry) -> int:
    return len(entry.occurrences) if isinstance(entry, ActivityRecord) else 1


def _fields(entry: Entry) -> tuple[Any, ...]:
    match entry:
        case Record(review, as_of, digests, None):
            pair, body = (review.user, review.item), orjson.Fragment(encode(review))
            return "reviews", *pair, body, as_of, digests.hex()
        case Record(review, as_of, digests, until):
            return "hidden", *_fields(Record(review, as_of, digests))[1:], until
        case NamedMarker(name, Marker(date, edited, digests)):
            return "markers", name.hex(), date, edited, digests.hex()
        case Block(kind, digest, subject):
            return "blocks", kind, digest.hex(), subject
        case ItemRecord(item, as_of):
            return "items", item.item, item.given(), as_of
        case Handle():
            return "handles", *entry
        case ActivityRecord(activity, occurrences):
            return "events", *activity, [tuple(each) for each in occurrences]


def _header(name: str, found: int, *fields: Any) -> Header:
    if found > FORMAT:
        raise BackupError(
            f"{name} is in backup format {found}, and this release reads format {FORMAT}; "
            "upgrade rgnn"
        )
    created, scale, sample = fields
    return Header(int(created), scale and Scale(*scale), bool(sample))


def _entry(kind: str, fields: list[Any]) -> Entry:
    match kind, *fields:
        case "reviews" | "hidden", user, item, body, int(as_of), digests, *until:
            review = decode(user, item, orjson.dumps(body))
            return Record(review, as_of, bytes.fromhex(digests), *map(int, until))
        case "markers", name, int(date), int(edited), digests:
            return NamedMarker(bytes.fromhex(name), Marker(date, edited, bytes.fromhex(digests)))
        case "items", item, dict(given), int(as_of):
            return ItemRecord(Item(item, **given), as_of)
        case "handles", str(item), str(handle):
            return Handle(item, handle)
        case "events", user, item, _, [_, *_] as occurrences:
            activity = Activity.of(Event(user, item, fields[2]))
            return ActivityRecord(activity, tuple(map(_occurrence, occurrences)))
        case "blocks", "word" | "review", digest, str(subject) if subject:
            return Block(fields[0], bytes.fromhex(digest), subject)
    raise ValueError(kind)


def _occurrence(fields: list[Any]) -> Occurrence:
    match fields:
        case int(placed), int() | None as time, str() | None as order:
            return Occurrence(placed, time, order)
    raise ValueError(fields)
