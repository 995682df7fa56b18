"""Concurrent writers against two replicas, while `kill -9` hits them, Redis and a publisher.

The seed fixes what is written, who is killed and the pauses between; the interleaving is the
machine's.
"""

import io
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from rgnn.files import to_json_line
from rgnn_service.models import publishing
from rgnn_service.recommender import Recommender
from tests.production.audit import audit, audit_purchases
from tests.production.doomed_publisher import INTERRUPTED
from tests.production.processes import Replica
from tests.production.writers import Writer
from tests.redis_servers import RedisServer

WRITERS = 6
SECONDS_TO_SETTLE = 30
_ROOT = Path(__file__).parents[2]


@dataclass
class Outcome:
    kills: Counter = field(default_factory=Counter)
    publishes: int = 0
    acknowledged: int = 0
    failed: int = 0
    backlog: int = 0
    """Unfinished steps when the storm ended."""
    seconds_to_settle: float = 0.0
    problems: list = field(default_factory=list)


def storm(kind, folder, shop, trained, *, seed, kills, writes, seconds):
    """Go on until there were enough `kills` and acknowledged `writes`, or for `seconds`."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(folder / "redis")) if kind == "redis" else None
        location = redis.url if redis else str(folder / "rgnn.db")
        recommender = stack.enter_context(Recommender(location, timeout=30))
        replicas = [stack.enter_context(Replica(location)) for _ in range(2)]
        stock(recommender, shop, trained)
        for replica in replicas:
            replica.listening()
        (folder / "trained.pickle").write_bytes(pickle.dumps(trained))
        writers = [Writer(n, WRITERS, shop, replicas, seed) for n in range(WRITERS)]
        weather = _Storm(location, folder, replicas, redis, writers, seed)
        weather.run(kills, writes, time.monotonic() + seconds)

        outcome = weather.outcome
        _settle(recommender, outcome)
        outcome.problems += audit(recommender, promises(shop, writers))
        sent = {event: acked for writer in writers for event, acked in writer.purchases.items()}
        outcome.problems += audit_purchases(recommender.store, sent)
        return outcome


def stock(recommender, shop, trained):
    recommender.import_reviews(io.BytesIO(b"".join(map(to_json_line, shop))))
    publishing.publish(recommender.store, trained)


def promises(shop, writers):
    allowed = {(review.user, review.item): [review] for review in shop}
    for writer in writers:
        allowed |= writer.allowed
    return allowed


class _Storm:
    def __init__(self, location, folder, replicas, redis, writers, seed):
        self.outcome = Outcome()
        self._location, self._folder, self._seed = location, folder, seed
        self._replicas, self._redis, self._writers = replicas, redis, writers
        self._calm = threading.Event()

    def run(self, kills, writes, deadline):
        random, outcome = Random(self._seed), self.outcome
        victims = [*self._replicas, *([self._redis] if self._redis else [])]
        with ThreadPoolExecutor(WRITERS + 1) as pool:
            jobs = [pool.submit(writer.run, self._calm) for writer in self._writers]
            jobs.append(pool.submit(self._publish))
            try:
                while time.monotonic() < deadline and not (
                    outcome.kills["publish"]
                    and outcome.kills.total() >= kills
                    and self._count("acknowledged") >= writes
                ):
                    for victim in random.sample(victims, len(victims)):
                        self._wait_for(writes * min(outcome.kills.total() / kills, 1), deadline)
                        time.sleep(random.uniform(0.1, 1))
                        victim.kill()
                        outcome.kills["redis" if victim is self._redis else "service"] += 1
                        victim.start()
            finally:
                self._calm.set()
        for job in jobs:
            job.result()
        outcome.acknowledged, outcome.failed = self._count("acknowledged"), self._count("failed")
        outcome.problems += [surprise for w in self._writers for surprise in w.surprises]

    def _wait_for(self, acknowledged, deadline):
        """Spreads the kills over the writes, or a slow machine would do little but restart."""
        while self._count("acknowledged") < acknowledged and time.monotonic() < deadline:
            time.sleep(0.05)

    def _count(self, what):
        return sum(writer.tally[what] for writer in self._writers)

    def _publish(self):
        random, outcome = Random(f"{self._seed}/publish"), self.outcome
        module = [sys.executable, "-m", "tests.production.doomed_publisher"]
        while not self._calm.is_set():
            # Any publish makes over 10 calls, so the first is sure to die; later ones may finish.
            calls = random.randrange(3, 60 if outcome.kills["publish"] else 10)
            arguments = [self._location, self._folder / "trained.pickle", str(calls)]
            with subprocess.Popen([*module, *arguments], cwd=_ROOT) as publisher:
                while publisher.poll() is None:
                    if self._calm.wait(0.05):
                        publisher.kill()
                        return
            if publisher.returncode == -signal.SIGKILL:
                outcome.kills["publish"] += 1
                self._calm.wait(10)  # its lease is still running
            elif publisher.returncode == 0:
                outcome.publishes += 1
            elif publisher.returncode != INTERRUPTED:
                outcome.problems.append(f"a publisher ended with status {publisher.returncode}")


def _settle(recommender, outcome):
    """Wait for the replicas' own repairs. Nobody asks for them, or reads a profile meanwhile."""
    calm, outcome.backlog = time.monotonic(), recommender.backlog()
    while recommender.backlog() or recommender.store.models.leftovers():
        if time.monotonic() - calm > SECONDS_TO_SETTLE:
            outcome.problems.append(f"{recommender.backlog()} steps are still unfinished")
            break
        time.sleep(0.2)
    outcome.seconds_to_settle = time.monotonic() - calm
