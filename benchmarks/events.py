"""How fast a store takes events over HTTP, and events and items in bulk. Needs Linux.

python -m benchmarks.events [--events N] [--stores sqlite redis cluster]

Redis runs with `appendfsync always`. Every event is new, and is counted in the store afterwards.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from rgnn.batches import batched
from rgnn.event import EVENT_TYPES, Event
from rgnn.item import ItemUpdate
from rgnn_service.http.limits import MAX_BATCH
from rgnn_service.stores import open_store
from tests.redis_servers import RedisServer, redis_cluster
from tests.service.http.servers import Service

CLIENTS = 4
START = datetime(2025, 1, 1, tzinfo=UTC)


def invent_events(count: int, prefix: str) -> list[Event]:
    """Ten events a user, on items of skewed popularity. Six in ten are views, and three bought."""
    random = np.random.default_rng(0)
    users = random.permutation(count)
    types = random.choice(len(EVENT_TYPES), count, p=[0.6, 0.1, 0.3])
    # Each of a user's events has a tenth of the items to itself, so that none repeats another.
    items = (random.random(count) ** 3 * 5_000).astype(int) * 10 + users % 10
    return [
        Event(
            f"{prefix}-{user // 10}@example.com",
            f"item-{item}",
            EVENT_TYPES[type_],
            START + timedelta(seconds=k),
            f"#{k}" if EVENT_TYPES[type_] == "purchase" else None,
        )
        for k, (user, item, type_) in enumerate(zip(users, items, types, strict=True))
    ]


def invent_items(count: int) -> list[ItemUpdate]:
    fields = {"description": "A kettle that boils fast. " * 20, "categories": ["Kitchen > Kettles"]}
    return [
        ItemUpdate(f"item-{k}", {**fields, "title": f"Kettle {k}", "price": k % 90})
        for k in range(count)
    ]


@contextmanager
def fresh_store(kind: str) -> Iterator[tuple[str, list[int]]]:
    """Its location, and the ids of its servers' processes."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        if kind == "sqlite":
            yield str(folder / "rgnn.db"), []
        elif kind == "redis":
            with RedisServer(folder) as server:
                yield server.url, [server.process.pid]
        else:
            with redis_cluster(folder) as servers:
                yield servers[0].url, [server.process.pid for server in servers]


def cpu_seconds(processes: Sequence[int]) -> float:
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in processes]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def report(label: str, count: int, ours: int, redis: list[int], work: Callable[[], object]) -> None:
    start, before = time.monotonic(), (cpu_seconds([ours]), cpu_seconds(redis))
    work()
    seconds = time.monotonic() - start
    python, servers = cpu_seconds([ours]) - before[0], cpu_seconds(redis) - before[1]
    print(
        f"  {label:34}{count / seconds:8,.0f} a second;{seconds:6.1f} s, "
        f"with{python:5.1f} s of CPU in rgnn and{servers:5.1f} s in Redis",
        flush=True,
    )


def post_all(service: Service, path: str, bodies: Sequence[bytes], clients: int) -> None:
    def post(own: Sequence[bytes]) -> None:
        with service.client() as client:
            for body in own:
                headers = {"Content-Type": "application/json"}
                client.post(path, content=body, headers=headers).raise_for_status()

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(post, [bodies[k::clients] for k in range(clients)]))


def measure(kind: str, count: int) -> None:
    print(kind)
    posted, rows = invent_events(count, "shopper"), invent_events(count, "customer")
    batches = [orjson.dumps({"events": batch}) for batch in batched(posted, MAX_BATCH)]
    items = invent_items(count)
    with fresh_store(kind) as (location, redis), closing(open_store(location, timeout=60)) as store:
        # A shop that has erased somebody looks for markers at every write.
        store.events.remove([Event("refunded", "item-0", "purchase")])
        with Service(location, log_level="warning") as service:
            report(
                f"POST /events/batch, {MAX_BATCH:,} each",
                *(count, service.process.pid, redis),
                lambda: post_all(service, "/events/batch", batches, CLIENTS),
            )
        report(
            "events in bulk",
            *(count, os.getpid(), redis),
            lambda: [store.events.add(batch) for batch in batched(rows, 5_000)],
        )
        report(
            "items in bulk",
            *(count, os.getpid(), redis),
            lambda: [store.catalogue.update(batch) for batch in batched(items, 5_000)],
        )
        if (store.events.counts().events, store.catalogue.count()) != (2 * count, count):
            raise SystemExit("The store does not hold what it acknowledged")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--stores", nargs="+", default=["sqlite", "redis", "cluster"])
    arguments = parser.parse_args()
    for each in arguments.stores:
        measure(each, arguments.events)
