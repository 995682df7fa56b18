"""Time the partitioned steps of a training on Dask, with one worker and with two, in turns.

python -m benchmarks.cluster beer --reviews 200000 --rounds 1

A step's time runs from its first task to its last result, with the trainer's share of the work.
The trainer, the scheduler, the workers and Redis are all on this machine. It needs redis-server.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.memory import high_water, resident
from benchmarks.real_sets import load
from benchmarks.tiling import tiled, write
from rgnn.partitions.workers import Workers
from rgnn.progress import silent
from rgnn_cli import stores
from rgnn_cli.workers.cluster import dask_cluster
from rgnn_service.models.publishing import publish
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.recommender import Recommender
from rgnn_service.stores import StoredReviews
from rgnn_training.settings import Settings
from rgnn_training.train import train
from tests.dask_cluster import LoopbackCluster
from tests.redis_servers import RedisServer

STEPS = 20
"""The network trains in the trainer alone, and is not what is timed."""


class Timed(Workers):
    """Adds up, for each stage of the progress, the time during which tasks were out."""

    def __init__(self, workers: Workers) -> None:
        self.seconds = Counter[str]()
        self._workers = workers
        self._stage, self._runs, self._since = "", 0, time.monotonic()

    def progress(self, stage: str, done: int, total: int | None) -> None:
        # A stage may first be reported when some of it is done.
        if not done:
            self._charge()
        self._stage = stage

    def map(self, *arguments: Any) -> Iterator[Any]:
        return self._timed(self._workers.map(*arguments))

    def keep(self, *arguments: Any, **named: Any) -> Iterator[Any]:
        return self._timed(self._workers.keep(*arguments, **named))

    def share(self, value: object) -> Any:
        return self._workers.share(value)

    def _timed(self, results: Iterator[Any]) -> Iterator[Any]:
        self._charge()
        self._runs += 1
        try:
            yield from results
        finally:
            self._charge()
            self._runs -= 1

    def _charge(self) -> None:
        now = time.monotonic()
        if self._runs:
            self.seconds[self._stage] += now - self._since
        self._since = now


def run(shop: Recommender, address: str) -> Counter[str]:
    store, snapshot = shop.store, Snapshot.of(shop.store)
    with dask_cluster(address, store, silent) as workers:
        timed, reviews = Timed(workers), StoredReviews(store)
        trained = train(reviews, shop.scale, Settings(steps=STEPS), timed.progress, workers=timed)
        publish(
            store, trained, snapshot=snapshot, force=True, progress=timed.progress, workers=timed
        )
    return timed.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--reviews", type=int, required=True, help="repeat the set to this size")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    turns: dict[int, list[Counter[str]]] = {1: [], 2: []}
    with (
        TemporaryDirectory() as name,
        RedisServer(Path(name, "redis")) as redis,
        stores.connect(redis.url) as shop,
        LoopbackCluster(Path(name)) as cluster,
    ):
        write(tiled(load(arguments.data).reviews, arguments.reviews), file := Path(name, "r.jsonl"))
        shop.import_reviews(file)
        idle = resident(cluster.scheduler.pid)
        for turn in range(arguments.rounds):
            for count in sorted(turns, reverse=turn % 2 == 1):
                cluster.scale(0)  # Each turn starts with workers that have loaded nothing.
                cluster.scale(count)
                turns[count].append(run(shop, cluster.address))
        growth = high_water(cluster.scheduler.pid) - idle

    print(f"{'':28}{'1 worker':>10}{'2 workers':>11}")
    for stage in turns[1][0]:
        one, two = (median(seconds[stage] for seconds in turns[count]) for count in turns)
        print(f"{stage:28}{one:8.1f} s{two:9.1f} s{one / two:7.2f}")
    ratios = [one.total() / two.total() for one, two in zip(*turns.values(), strict=True)]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    print(f"1 worker ÷ 2 workers: {median(ratios):.2f} ({spread})")
    print(
        f"The scheduler took {idle / 1e6:.0f} MB when idle, and {growth / 1e6:.0f} MB more at most"
    )


if __name__ == "__main__":
    main()
