"""Ask one worker for lists over HTTP while another model goes live, and count what fails.

    python -m benchmarks.reloading STORE [--items 1000000]

STORE is a SQLite store with a catalogue and a published model; it is only read. In a copy of it,
the items with fewest links are stored again under fresh ids, with their entries, profiles, terms
and what was learned. That is done in SQL, for the model and for a renamed copy of it, because
training so many items would take far longer. The switch, and the removal of the old version's
profiles after it, are the publisher's own.
"""

import argparse
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks.memory import resident
from rgnn_service.models.lease import Lease
from rgnn_service.recommender import Recommender
from rgnn_service.stores.entries import Table, learned_table
from rgnn_service.stores.models import derived_name
from rgnn_service.stores.sharding import shard_of
from tests.service.http.servers import Service

NEXT = "next"
ORIGINALS = 20
CLIENTS, PAUSE = 4, 0.2
CALM_SECONDS = 10


class Answer(NamedTuple):
    sent: float
    seconds: float
    status: int
    model: str | None


def stock(path: Path, size: int) -> str:
    """Store the copies, and stage the next model. Gives the live version."""
    with Recommender(path) as recommender:
        bundle, models = recommender.model().bundle, recommender.store.models
        staged = replace(bundle, manifest=bundle.manifest.model_copy(update={"version": NEXT}))
        models.stage(NEXT, staged.manifest.model_dump_json().encode(), staged.to_bytes())
        models.track(NEXT)
    live = bundle.manifest.version
    with closing(sqlite3.connect(path)) as sql, sql:
        sql.create_function("shard_of", 1, lambda name: shard_of(("item", name[2:])))
        sql.executescript(f"""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;
            CREATE TEMP TABLE originals AS SELECT owner FROM owners
                JOIN entries ON tbl = '{learned_table(live)}' AND name = CAST(owner AS BLOB)
                WHERE owner LIKE 'i:%' ORDER BY length(value), count LIMIT {ORIGINALS};
            CREATE TEMP TABLE copies AS
                WITH RECURSIVE numbers(n) AS (
                    SELECT count(*) FROM owners WHERE owner LIKE 'i:%'
                    UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {size})
                SELECT printf('i:copy-%08d', n) AS copy, owner AS original FROM numbers
                CROSS JOIN originals ON originals.rowid = 1 + n % (SELECT count(*) FROM originals);
            INSERT INTO owners SELECT copy, revision, count, shard_of(copy)
                FROM copies CROSS JOIN owners ON owner = original;""")
        entries = """INSERT INTO entries SELECT ?, CAST(copy AS BLOB), value
                     FROM copies CROSS JOIN entries ON tbl = ? AND name = CAST(original AS BLOB)"""
        profiles = """INSERT INTO profiles SELECT ?, copy, revision, profile
                      FROM copies CROSS JOIN profiles ON version = ? AND owner = original"""
        for table in Table.ITEMS, learned_table(live):
            sql.execute(entries, (table, table))
        query = "INSERT INTO entries SELECT ?, name, value FROM entries WHERE tbl = ?"
        sql.execute(query, (learned_table(NEXT), learned_table(live)))
        for old, new in (live, NEXT), (derived_name(live, "terms"), derived_name(NEXT, "terms")):
            sql.execute(profiles, (old, old))
            query = """INSERT INTO profiles
                       SELECT ?, owner, revision, profile FROM profiles WHERE version = ?"""
            sql.execute(query, (new, old))
    return live


def requests(recommender: Recommender) -> Iterator[tuple[str, dict[str, Any]]]:
    """Every kind of list in turn, and a write that each list must take in."""
    users, items = (recommender.search(side, limit=1_000) for side in ("user", "item"))
    words = [word for own in recommender.lookup(items=items).items for word in own.keywords[:2]]
    random = Random(0)
    for order in count():
        user, item = random.choice(users), random.choice(items)
        yield "/recommend", {"user": user}
        yield "/recommend", {"user": user, "query": random.choice(words)}
        yield "/recommend", {"items": [item]}
        yield "/similar", {"item": item}
        yield "/bought-with", {"item": item}
        yield "/rank", {"user": user, "candidates": random.sample(items, 20)}
        yield "/events", {"user": user, "item": item, "type": "purchase", "order": str(order)}


def megabytes(service: Service) -> float:
    return resident(service.process.pid) / 2**20


def report(name: str, answers: list[Answer]) -> None:
    times = np.percentile([answer.seconds * 1e3 for answer in answers], [50, 99, 100])
    failed = sum(answer.status != 200 for answer in answers)
    print(f"{name:18} {len(answers):8,} {failed:6,}", *(f"{ms:8,.0f}" for ms in times))


def measure(service: Service, recommender: Recommender, lease: Lease, live: str) -> None:
    answers, asked, turn = list[Answer](), requests(recommender), threading.Lock()
    done, models = threading.Event(), recommender.store.models

    def ask() -> None:
        while not done.wait(PAUSE):
            with turn:
                path, body = next(asked)
            sent = time.perf_counter()
            response = service.api.post(path, json=body)
            seconds = time.perf_counter() - sent
            answers.append(
                Answer(sent, seconds, response.status_code, response.json().get("model"))
            )

    for _ in range(50):  # The first quotes load dictionaries.
        path, body = next(asked)
        service.api.post(path, json=body).raise_for_status()
    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        jobs = [pool.submit(ask) for _ in range(CLIENTS)]
        try:
            time.sleep(CALM_SECONDS)
            memory = [megabytes(service)]
            assert models.switch(NEXT, lease.holder)
            switched = time.perf_counter()
            jobs.append(pool.submit(models.untrack, live))
            while f"under model {NEXT}" not in service.output():
                time.sleep(0.5)
                memory.append(megabytes(service))
            reloaded = time.perf_counter()
            time.sleep(CALM_SECONDS)
        finally:
            done.set()
        for job in jobs:
            job.result()

    print(f"The reload took {reloaded - switched:.1f} s")
    print(
        f"The worker held {memory[0]:,.0f} MB before it, at most {max(memory):,.0f} MB during it, "
        f"and {megabytes(service):,.0f} MB after it"
    )
    print(f"{'':18} requests failed   median      p99    worst (ms)")
    report("Before the switch", [a for a in answers if a.sent < switched])
    report("During the reload", [a for a in answers if switched <= a.sent < reloaded])
    report("After it", [a for a in answers if reloaded <= a.sent])
    stale = sum(answer.sent > switched and answer.model == live for answer in answers)
    print(f"Lists from the old model after the switch: {stale}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--items", type=int, default=1_000_000)
    arguments = parser.parse_args()

    with TemporaryDirectory() as folder:
        path, start = Path(folder, "shop.db"), time.perf_counter()
        with closing(sqlite3.connect(arguments.store)) as sql:
            sql.execute("VACUUM INTO ?", (str(path),))
        live = stock(path, arguments.items)
        print(f"Stored {arguments.items:,} items in {time.perf_counter() - start:.0f} s")
        # Without the lease, the worker's repairs would sweep the staged model away.
        with Recommender(path) as recommender:
            lease = Lease(recommender.store)
            assert lease.take()
            recommender.searcher.search("The shop has had a query.", None)
            start = time.perf_counter()
            with lease, Service(path) as service:
                while service.api.get("/readyz").status_code != 200:
                    time.sleep(0.5)
                print(f"The worker was ready after {time.perf_counter() - start:.1f} s")
                measure(service, recommender, lease, live)


if __name__ == "__main__":
    main()
