"""The changelog's upgrade from release 0.1.0, while readers and writers go on.

It exits with 1 if anything that was acknowledged is lost or, on Redis, if a request fails.

python3.11 -m venv /tmp/old && /tmp/old/bin/pip install "git+file://$PWD@a001a0e"
python -m benchmarks.upgrade /tmp/old/bin/python [--store sqlite|redis] [--plain]
"""

import argparse
import io
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx
import redis

from benchmarks import tiling
from rgnn.files import check
from rgnn_cli.sample import sample_shop
from rgnn_service.recommender import Recommender
from tests.production.audit import audit
from tests.production.processes import RGNN, Replica, environment
from tests.production.storm import promises
from tests.production.writers import Writer
from tests.redis_servers import wait_until
from tests.service.stores.steps import unavailable
from tests.upgrades.released import released_store

REPLICAS = WRITERS = READERS = 2
SECONDS_BETWEEN_REQUESTS = 0.1
SECONDS_BETWEEN_PROBES, FAILURES_TO_LEAVE = 2, 3
SECONDS_BETWEEN_STEPS = 5
SECONDS_TO_WAIT = 1_800


class Member:
    """A replica as a load balancer sees it: `url` is None while its probes keep it out."""

    def __init__(self, replica, path):
        self.process, self.url = replica.process, None
        self._address, self._path, self._failures = replica.listening(), path, 0

    def probe(self):
        self._failures += 1
        with suppress(httpx.TransportError):
            if httpx.get(self._address + self._path, trust_env=False).is_success:
                self.url, self._failures = self._address, 0
        if self._failures >= FAILURES_TO_LEAVE:
            self.url = None


class Balancer:
    def __init__(self, location, stack):
        self.members = []
        self._location, self._stack = location, stack

    def watch(self, stop):
        while not stop.wait(SECONDS_BETWEEN_PROBES):
            for member in self.members.copy():
                member.probe()

    def start(self, command, path):
        """Start replicas, and wait until that path lets them all in."""
        enter = self._stack.enter_context
        replicas = [enter(Replica(self._location, command)) for _ in range(REPLICAS)]
        joining = [Member(replica, path) for replica in replicas]
        self.members += joining
        wait_until(lambda: all(member.url for member in joining), SECONDS_TO_WAIT)
        return joining

    def retire(self, leaving):
        for member in leaving:
            self.members.remove(member)
        time.sleep(SECONDS_BETWEEN_STEPS)
        for member in leaving:
            member.process.terminate()
        for member in leaving:
            member.process.wait()


class ShopWriter(Writer):
    """Release 0.1.0 takes no orders, so in their place it marks a product as sold out."""

    def __init__(self, number, shop, members, stock_is_held):
        super().__init__(number, WRITERS, shop, members, seed=0)
        self.sold_out = set()
        self._stock_is_held = stock_is_held

    def _step(self):
        super()._step()
        time.sleep(SECONDS_BETWEEN_REQUESTS)

    def _post_order(self):
        if not self._stock_is_held.is_set():
            item = f"sold-out-{self._number}-{self.tally.total()}"
            if self._send({}, "PUT", f"/items/{item}", json={"available": False}):
                self.sold_out.add(item)


def read(number, shop, members, stop):
    """Count the outcomes of all kinds of reads."""
    random, outcomes = Random(number), Counter()
    with httpx.Client(timeout=30, trust_env=False) as http:
        while not stop.wait(SECONDS_BETWEEN_REQUESTS):
            review = random.choice(shop)
            user, item = {"user": review.user}, {"item": review.item}
            method, path, request = random.choice(
                [
                    ("POST", "/predict", {"json": user | item}),
                    ("GET", "/explain", {"params": user | item}),
                    ("POST", "/recommend", {"json": user}),
                    ("GET", "/similar", {"params": item}),
                    ("GET", "/items", {"params": item}),
                ]
            )
            if not (urls := [url for member in members.copy() if (url := member.url)]):
                outcomes["found no replica"] += 1
                continue
            try:
                reply = http.request(method, random.choice(urls) + path, **request)
            except httpx.TransportError as error:
                outcomes[f"ended in {type(error).__name__}"] += 1
            else:
                outcomes["answered" if reply.is_success else f"got {reply.status_code}"] += 1
    return outcomes


def run(command, location, *arguments):
    whole = [*command, *arguments, "--store", location]
    return subprocess.run(whole, env=environment(), stdout=subprocess.PIPE, check=True).stdout


def stock(old, location, folder, shop):
    """The old release adds the shop to a store that has its model. Returns all of the reviews."""
    if location.startswith("redis://"):
        with redis.Redis.from_url(location) as client:
            client.config_set("appendonly", "yes")
    tiling.write(shop, folder / "reviews.jsonl")
    run(old, location, "import", folder / "reviews.jsonl")
    with check(io.BytesIO(run(old, location, "export"))) as checked:
        return list(checked.latest())


def replace_replicas(kind, balancer, old_members, stock_is_held, plain):
    if kind == "sqlite":
        balancer.retire(old_members)
        balancer.start(RGNN, "/readyz")
        return
    if not plain:
        stock_is_held.set()
        time.sleep(SECONDS_BETWEEN_STEPS)
    balancer.start(RGNN, "/readyz")
    balancer.retire(old_members)
    stock_is_held.clear()


def upgrade(kind, folder, old, shop, plain):
    """Print what happened, and say whether all went well."""
    stop, stock_is_held = threading.Event(), threading.Event()
    with ExitStack() as stack:
        location = stack.enter_context(released_store(kind, folder))
        before, balancer = stock(old, location, folder, shop), Balancer(location, stack)
        writers = [ShopWriter(n, shop, balancer.members, stock_is_held) for n in range(WRITERS)]
        with ThreadPoolExecutor(WRITERS + READERS + 1) as pool:
            try:
                jobs = [pool.submit(balancer.watch, stop)]
                old_members = balancer.start(old, "/readyz" if plain else "/healthz")
                jobs += [pool.submit(writer.run, stop) for writer in writers]
                readers = [
                    pool.submit(read, n, shop, balancer.members, stop) for n in range(READERS)
                ]
                time.sleep(SECONDS_BETWEEN_STEPS)
                replace_replicas(kind, balancer, old_members, stock_is_held, plain)
                # How good the model is does not matter here.
                quick = "--set", "steps=20", "--force", "--artifacts", folder
                run(RGNN, location, "train", *quick)
                time.sleep(SECONDS_BETWEEN_STEPS)
            finally:
                stop.set()
        for job in jobs:
            job.result()
        with Recommender(location, timeout=30) as recommender:
            recommender.repair(age=0)
            problems = audit(recommender, promises(before, writers))
            sold_out = set().union(*(writer.sold_out for writer in writers))
            lost = sold_out.difference(unavailable(recommender.store))

    problems += [surprise for writer in writers for surprise in writer.surprises]
    reads = sum((reader.result() for reader in readers), Counter())
    writes = sum((writer.tally for writer in writers), Counter())
    print(
        f"{kind}, {len(before):,} reviews",
        f"  reads: {', '.join(f'{count:,} {what}' for what, count in reads.most_common())}",
        f"  writes: {writes['acknowledged']:,} acknowledged, {writes['failed']:,} attempts failed",
        f"  changes of availability: {len(sold_out):,} acknowledged, {len(lost):,} lost",
        f"  problems with reviews and profiles: {len(problems)}",
        *(f"    {problem}" for problem in problems[:20]),
        sep="\n",
        flush=True,
    )
    failed = reads.total() - reads["answered"] + writes["failed"]
    return not (problems or lost or (failed and kind == "redis"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of an environment with release 0.1.0")
    parser.add_argument("--store", choices=["sqlite", "redis"], help="default: one, then the other")
    parser.add_argument("--reviews", type=int, default=6_000)
    parser.add_argument(
        "--plain", action="store_true", help="a rolling update on Redis, without the precautions"
    )
    given = parser.parse_args()
    old = [given.python, "-I", "-m", "rgnn_cli"]  # -I keeps this checkout off its path.
    shop, passed = list(tiling.tiled(sample_shop(), given.reviews)), True
    for kind in [given.store] if given.store else ["sqlite", "redis"]:
        with TemporaryDirectory() as folder:
            passed &= upgrade(kind, Path(folder), old, shop, given.plain)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
