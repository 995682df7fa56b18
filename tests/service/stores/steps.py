"""Short ways to drive a store, and to look at all that it holds."""

import io
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import redis

from rgnn.event import Event
from rgnn.files import to_json_line
from rgnn.item import ItemUpdate
from rgnn.review import Review
from rgnn_service.stores.changes import Deletion, Write

ODD_IDS = ["0108775015", "108775015", "cable/6m", "a&b+c", "{x}:y", "}", "NA", "zoë@example.com"]
ODD_IDS += [
    "zoe\u0308@example.com",
    "u:1",
    "1",
    "1.0",
    " 1",
    "a b\n",
    '"\\',
    "*",
    "%",
    "😀",
    "\uffff",
]


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


def ahead(**span):
    return datetime.now(UTC) + timedelta(**span)


def imported(recommender, *reviews, **options):
    return recommender.import_reviews(io.BytesIO(b"".join(map(to_json_line, reviews))), **options)


def review(user="ann", item="kettle", rating=4, on=1, **fields):
    return Review(user, item, rating, time=None if on is None else day(on), **fields)


def write(store, *reviews, serving=None, posted=False):
    return store.reviews.apply([Write(r, posted) for r in reviews], serving)


def event(user="ann", item="kettle", type="purchase", on=1, order=None):
    return Event(user, item, type, None if on is None else day(on), order)


def update(store, item="kettle", **fields):
    return store.catalogue.update([ItemUpdate(item, fields)])[0]


def unavailable(store):
    return sorted(item.item for item in store.catalogue.scan() if not item.available)


def follow_log(store):
    """Gives a function that tells what the log of item changes has had since its last call."""
    last = store.profiles.changes()

    def news():
        nonlocal last
        last = store.profiles.changes(last.cursor)
        return "reload" if last.reload else (sorted(last.changed), sorted(set(last.gone)))

    return news


def remove(store, user="ann", item="kettle"):
    return store.reviews.apply([Deletion((user, item))])[0]


def revision(store, owner):
    return store.reviews.histories([owner], 1)[0].revision


def add_version(store, version, live=True):
    store.models.lease("test", 60)
    store.models.stage(version, b"{}", b"bundle of " + version.encode())
    store.models.track(version)
    if live:
        store.models.switch(version, "test")


def cache(store, version, owner, profile=b"profile"):
    store.profiles.put(version, [(owner, revision(store, owner), profile)])


def cached(store, version, owner):
    return store.profiles.get(version, [owner])[1][0][2]


def raw_contents(location):
    """Every byte of a SQLite store's files, or every key and value on every Redis primary."""
    if "://" not in location:
        return b"".join(
            p.read_bytes() for p in Path(location).parent.glob(f"{Path(location).name}*")
        )
    ports, parts = {urlsplit(location).port}, []
    with redis.Redis.from_url(location, protocol=2) as seed:
        if seed.info()["cluster_enabled"]:
            ports = {primary[1] for _, _, primary, *_ in seed.execute_command("CLUSTER", "SLOTS")}
    for port in ports:
        with redis.Redis("127.0.0.1", port, protocol=2) as client:
            keys = client.keys()
            parts += keys
            pipeline = client.pipeline(transaction=False)
            for key in keys:
                pipeline.type(key)
            for key, kind in zip(keys, pipeline.execute(), strict=True):
                read = {
                    b"string": ("MGET", key),
                    b"hash": ("HGETALL", key),
                    b"set": ("SMEMBERS", key),
                    b"zset": ("ZRANGE", key, 0, -1),
                }[kind]
                pipeline.execute_command(*read)
            for value in pipeline.execute():
                parts += [*value, *value.values()] if isinstance(value, dict) else value
    return b"\n".join(parts)
