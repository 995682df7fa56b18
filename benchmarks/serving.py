"""Each route's speed beside its baseline: one worker, one Redis that syncs every write, and wrk.

python -m benchmarks.serving [--data music] [--rounds 7] [--seconds 3] [PART ...]

The parts are reads, writes, tail and hot. Ratios are taken within a round, then their median.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks import empty_route
from benchmarks.load import KEY, Load, Measured, Request
from benchmarks.real_sets import load
from rgnn.review import SIDES, Review
from rgnn_service.models import publishing
from rgnn_service.recommender import Recommender
from rgnn_service.stores.changes import Removal, Write
from rgnn_training.train import train
from tests.redis_servers import RedisServer, free_port, wait_until
from tests.service.http.servers import Service

PAIRS = 20_000
HOT_ITEM = 40_000

Figures = dict[str, float]


@dataclass
class Bench:
    reviews: Sequence[Review]
    recommender: Recommender
    service: Service
    empty_url: str
    seconds: int
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def __post_init__(self) -> None:
        self._ids = {side: sorted({r.owner(side) for r in self.reviews}) for side in SIDES}
        self._known = {(review.user, review.item) for review in self.reviews}
        predictions = [("POST", "/predict", pair) for pair in self.pairs(PAIRS)]
        self.empty = Load(self.empty_url, predictions)
        self.predict = self.load(predictions)

    def load(self, requests: Sequence[Request], **options: int) -> Load:
        return Load(self.service.url, requests, **options)

    def pairs(self, count: int) -> list[dict[str, str]]:
        return [{side: self.rng.choice(self._ids[side]) for side in SIDES} for _ in range(count)]

    @contextmanager
    def new_reviews(self, **options: int) -> Iterator[Load]:
        """Real texts on new pairs, taken away afterwards so that every round finds the same shop.

        An id is drawn as often as it has reviews, and no text is one that the service has read.
        """
        posts = {}
        while len(posts) < PAIRS:
            by, of, said = self.rng.choices(self.reviews, k=3)
            if (by.user, of.item) not in self._known:
                text = f"{said.text} {self.rng.randrange(10**6)}"
                body = {"rating": said.rating, "title": said.title, "text": text}
                posts[by.user, of.item] = body | {"user": by.user, "item": of.item}
        yield self.load([("POST", "/reviews", body) for body in posts.values()], **options)
        wait_until(lambda: not self.recommender.backlog())
        time.sleep(0.3)  # for the requests that wrk left behind
        store, profiles = self.recommender.store, self.recommender.profiles
        store.reviews.apply([Removal(pair, lambda *_: True) for pair in posts])
        profiles.catch_up(profiles.model())


def reads(bench: Bench) -> Figures:
    batches = [("POST", "/predict/batch", {"pairs": bench.pairs(1_000)}) for _ in range(20)]
    questions = [("GET", f"/explain?{urlencode(pair)}", None) for pair in bench.pairs(PAIRS)]
    others = bench.load(questions), bench.load(batches), bench.load(batches, connections=1)
    empty, predict, explain, batch, lone = (
        each.run(bench.seconds) for each in (bench.empty, bench.predict, *others)
    )
    return {
        "empty route, a second": empty.rate,
        "/predict, a second": predict.rate,
        "/predict ÷ empty route": predict.rate / empty.rate,
        "/predict/batch, pairs a second": batch.rate * 1_000,
        "/predict/batch ÷ /predict": batch.rate * 1_000 / predict.rate,
        "/predict/batch on one connection ÷ /predict": lone.rate * 1_000 / predict.rate,
        "/explain, a second": explain.rate,
        "/explain ÷ /predict": explain.rate / predict.rate,
    }


def writes(bench: Bench) -> Figures:
    with bench.new_reviews() as posts:
        empty, posted = bench.empty.run(bench.seconds), posts.run(bench.seconds)
    return {
        "POST /reviews, a second": posted.rate,
        "POST /reviews, median ms": posted.median,
        "empty route ÷ POST /reviews": empty.rate / posted.rate,
    }


def tail(bench: Bench) -> Figures:
    def during(**stream: int) -> tuple[Measured, Measured]:
        with bench.new_reviews(**stream) as posts:
            running = posts.start(bench.seconds + 1)
            time.sleep(0.5)
            return bench.predict.run(bench.seconds), posts.finish(running)

    quiet = bench.predict.run(bench.seconds)
    figures = {"/predict p99, ms": quiet.p99}
    streams = {"steady": {"connections": 16, "pause_ms": 100}, "flooding": {"connections": 32}}
    for name, stream in streams.items():
        loaded, posted = during(**stream)
        figures[f"{name} writes, a second"] = posted.rate
        figures[f"/predict p99 with {name} writes ÷ without"] = loaded.p99 / quiet.p99
    return figures


def hot(bench: Bench) -> Figures:
    """One write at a time, to two items whose windows hold the same texts."""
    sizes = {"hot": HOT_ITEM, "full": bench.recommender.model().window}
    if not bench.recommender.predict("nobody", "hot").item_reviews:
        _add_items(bench, sizes)
    took = defaultdict(list)
    for said in bench.rng.choices(bench.reviews, k=50):
        for item in bench.rng.sample(sorted(sizes), 2):
            user = f"newcomer-{bench.rng.getrandbits(64)}"
            body = {"user": user, "item": item, "rating": said.rating, "text": said.text}
            answer = bench.service.api.post("/reviews", json=body).raise_for_status()
            took[item].append(answer.elapsed.total_seconds() * 1e3)
    return {
        "a write to a full window, ms": median(took["full"]),
        f"to {HOT_ITEM:,} reviews ÷ to a full window": median(took["hot"]) / median(took["full"]),
    }


def _add_items(bench: Bench, sizes: dict[str, int]) -> None:
    texts, newest = bench.rng.choices(bench.reviews, k=HOT_ITEM), datetime(2020, 1, 1, tzinfo=UTC)
    store, profiles = bench.recommender.store, bench.recommender.profiles
    for item, size in sizes.items():
        reviews = [
            replace(said, user=f"fan-{age}", item=item, time=newest - timedelta(minutes=age))
            for age, said in enumerate(texts[:size])
        ]
        for start in range(0, size, 5_000):
            store.reviews.apply(list(map(Write, reviews[start : start + 5_000])))
    profiles.catch_up(profiles.model())


PARTS: dict[str, Callable[[Bench], Figures]] = {
    part.__name__: part for part in (reads, writes, tail, hot)
}


def first_explanations(bench: Bench) -> float:
    """Asks about every id once. The median milliseconds for two ids that were not asked about."""
    users, items = (sorted({r.owner(side) for r in bench.reviews}) for side in SIDES)
    took = []
    for k in range(max(len(users), len(items))):
        pair = {"user": users[k % len(users)], "item": items[k % len(items)]}
        took.append(bench.service.api.get("/explain", params=pair).raise_for_status().elapsed)
    return median(took[: min(len(users), len(items))]).total_seconds() * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--data", default="music")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=int, default=3)
    arguments = parser.parse_args()

    shop = load(arguments.data)
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(Path(stack.enter_context(TemporaryDirectory()))))
        recommender = stack.enter_context(Recommender(redis.url, timeout=30))
        recommender.set_scale(shop.scale)
        recommender.add_reviews(shop.reviews)
        publishing.publish(recommender.store, train(shop.reviews, shop.scale))
        empty_url = stack.enter_context(empty_route.served(free_port()))
        service = stack.enter_context(Service(redis.url, api_key=KEY))
        bench = Bench(shop.reviews, recommender, service, empty_url, arguments.seconds)
        if "reads" in arguments.parts:
            print(f"{'/explain of two new ids, ms':46}{first_explanations(bench):10.2f}")
        for name in arguments.parts:
            PARTS[name](bench)  # to warm up
            rounds = [PARTS[name](bench) for _ in range(arguments.rounds)]
            for figure in rounds[0]:
                found = [figures[figure] for figures in rounds]
                spread = f"{min(found):,.2f} to {max(found):,.2f}"
                print(f"{figure:46}{median(found):10,.2f}   ({spread})", flush=True)


if __name__ == "__main__":
    main()
