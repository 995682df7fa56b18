"""Each route's speed beside its baseline: one worker, one Redis that syncs every write, and wrk.

python -m benchmarks.serving [--data music beer] [--rounds 3] [--seconds 3] [PART ...]
python -m benchmarks.serving --against ../rgnn-0.1.0

Music has short histories, and beer has full windows. The parts are first, reads, writes, tail and
hot. `--against` instead sends the same writes and first explanations to this checkout and another,
in turns, on beer. Ratios are taken within a round, then their median.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks import empty_route
from benchmarks.checkouts import THIS, served
from benchmarks.load import Load, Measured, Request
from benchmarks.real_sets import data_file, load
from rgnn.review import SIDES, Review, Side
from rgnn.text.language import load_identifier
from rgnn_service.recommender import Recommender
from rgnn_service.stores.changes import Removal, Write
from rgnn_service.stores.records import Pair
from tests.redis_servers import free_port, wait_until
from tests.service.http.servers import Service

PAIRS = 20_000
EXPLAINED_IDS = 300
HOT_ITEM = 40_000
WRITES_A_ROUND, WRITERS = 320, 32
FIRST_REQUESTS, LONE_REQUESTS_A_ROUND = 30, 40

Figures = dict[str, float]


class Traffic:
    """Requests about the whole shop, in which an id is drawn as often as it has reviews."""

    def __init__(self, reviews: Sequence[Review]) -> None:
        self.reviews, self.rng = reviews, random.Random(0)
        self._known = {(review.user, review.item) for review in reviews}
        # Each id's first place in a shuffle of the reviews comes the sooner, the more it has.
        self._unexplained = zip(*(dict.fromkeys(self._shuffled(s)) for s in SIDES), strict=False)

    def posts(self, count: int) -> dict[Pair, Request]:
        return dict(self._post(said) for said in self.rng.choices(self.reviews, k=count))

    def in_each_language(self) -> list[Request]:
        """A worker takes a second or two to load a language's dictionary, once in its life."""
        sample = self.reviews[:: len(self.reviews) // 10_000 + 1]
        detected = ((*load_identifier().classify(review.text[:120]), review) for review in sample)
        spoken = {lang: review for lang, chance, review in detected if chance > 0.9}
        return [self._post(said)[1] for said in spoken.values()]

    def first_explanations(self, count: int) -> list[Request]:
        """Each is of a user and an item that none before it was."""
        return [question(*pair) for pair in islice(self._unexplained, count)]

    def _post(self, said: Review) -> tuple[Pair, Request]:
        """A real text on a new pair, changed so that the service has never read it."""
        while True:
            by, of = self.rng.choices(self.reviews, k=2)
            if (pair := (by.user, of.item)) not in self._known:
                text = f"{said.text} {self.rng.randrange(10**6)}"
                body = {"user": by.user, "item": of.item, "title": said.title, "text": text}
                return pair, ("POST", "/reviews", body | {"rating": said.rating})

    def _shuffled(self, side: Side) -> list[str]:
        return [review.owner(side) for review in self.rng.sample(self.reviews, len(self.reviews))]


def question(user: str, item: str) -> Request:
    return "GET", f"/explain?{urlencode({'user': user, 'item': item})}", None


def milliseconds(service: Service, requests: Sequence[Request], connections: int = 1) -> float:
    """A request's median time or, over several connections, its share of the time for all."""

    def send(request: Request) -> float:
        method, path, body = request
        answer = service.api.request(method, path, json=body).raise_for_status()
        return answer.elapsed.total_seconds()

    start = time.perf_counter()
    with ThreadPoolExecutor(connections) as pool:
        took = list(pool.map(send, requests))
    share = (time.perf_counter() - start) / len(requests)
    return 1e3 * (share if connections > 1 else median(took))


@dataclass
class Bench:
    traffic: Traffic
    recommender: Recommender
    service: Service
    empty_url: str
    seconds: int

    def __post_init__(self) -> None:
        self.reviews, self.rng = self.traffic.reviews, self.traffic.rng
        self._ids = {side: sorted({r.owner(side) for r in self.reviews}) for side in SIDES}
        predictions = [("POST", "/predict", pair) for pair in self.pairs(PAIRS)]
        self.empty = Load(self.empty_url, predictions)
        self.predict = self.load(predictions)

    def load(self, requests: Sequence[Request], **options: int) -> Load:
        return Load(self.service.url, requests, **options)

    def pairs(self, count: int) -> list[dict[str, str]]:
        return [{side: self.rng.choice(self._ids[side]) for side in SIDES} for _ in range(count)]

    @cached_property
    def explain(self) -> Load:
        """Random pairs of a few hundred users and items, all of which were asked about before."""
        users, items = (self.rng.choices(self._ids[side], k=EXPLAINED_IDS) for side in SIDES)
        questions = [question(self.rng.choice(users), self.rng.choice(items)) for _ in range(PAIRS)]
        milliseconds(self.service, [*map(question, users, items), *questions[: 4 * EXPLAINED_IDS]])
        return self.load(questions)

    @contextmanager
    def new_reviews(self, **options: int) -> Iterator[Load]:
        """They are taken away afterwards, so that every round finds the same shop."""
        posts = self.traffic.posts(PAIRS)
        yield self.load(list(posts.values()), **options)
        wait_until(lambda: not self.recommender.backlog())
        time.sleep(0.3)  # for the requests that wrk left behind
        store, profiles = self.recommender.store, self.recommender.profiles
        store.reviews.apply([Removal(pair, lambda *_: True) for pair in posts])
        profiles.catch_up(profiles.model())


def first(bench: Bench) -> Figures:
    questions = bench.traffic.first_explanations(LONE_REQUESTS_A_ROUND)
    return {"/explain of two new ids, ms": milliseconds(bench.service, questions)}


def reads(bench: Bench) -> Figures:
    batches = [("POST", "/predict/batch", {"pairs": bench.pairs(1_000)}) for _ in range(20)]
    others = bench.explain, bench.load(batches), bench.load(batches, connections=1)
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
    part.__name__: part for part in (first, reads, writes, tail, hot)
}


def just_started(traffic: Traffic, this: Service, other: Service) -> Figures:
    """A worker of a shop too large for its caches stays much like this."""
    loads = {
        "at the start: a first /explain": (traffic.first_explanations(FIRST_REQUESTS), 1),
        "at the start: a write alone": ([*traffic.posts(FIRST_REQUESTS).values()], 1),
    }
    return in_turns(traffic, this, other, loads)


def warmed_up(traffic: Traffic, this: Service, other: Service) -> Figures:
    """Writes come first, so that each worker has analysed what a day's traffic would give it."""
    alone = LONE_REQUESTS_A_ROUND
    loads = {
        f"a write, of {WRITERS} at once": ([*traffic.posts(WRITES_A_ROUND).values()], WRITERS),
        "a write alone": ([*traffic.posts(alone).values()], 1),
        "a first /explain": (traffic.first_explanations(alone), 1),
    }
    return in_turns(traffic, this, other, loads)


def in_turns(
    traffic: Traffic, this: Service, other: Service, loads: dict[str, tuple[list[Request], int]]
) -> Figures:
    figures = {}
    for name, (requests, connections) in loads.items():
        order = traffic.rng.sample([this, other], 2)
        took = {service: milliseconds(service, requests, connections) for service in order}
        figures[f"{name}, ms here"], figures[f"{name}, ms there"] = took[this], took[other]
        figures[f"{name}, times as fast"] = took[other] / took[this]
    return figures


def report(measure: Callable[[], Figures], rounds: int) -> None:
    measure()  # to warm up
    results = [measure() for _ in range(rounds)]
    for figure in results[0]:
        found = [figures[figure] for figures in results]
        spread = f"{min(found):,.2f} to {max(found):,.2f}"
        print(f"{figure:46}{median(found):10,.2f}   ({spread})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--data", nargs="+")
    parser.add_argument("--against", type=Path, help="the checkout to compare with")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=3)
    arguments = parser.parse_args()

    for name in arguments.data or (["beer"] if arguments.against else ["music", "beer"]):
        print(name, flush=True)
        traffic, file = Traffic(load(name).reviews), data_file(name)
        if arguments.against:
            with served([THIS, arguments.against], file) as [(this, _), (other, _)]:
                greetings = traffic.in_each_language()
                for service in this, other:
                    milliseconds(service, greetings)
                for figure, value in just_started(traffic, this, other).items():
                    print(f"{figure:46}{value:10,.2f}", flush=True)
                report(partial(warmed_up, traffic, this, other), arguments.rounds)
            continue
        with (
            served([THIS], file) as [(service, url)],
            Recommender(url, timeout=30) as recommender,
            empty_route.served(free_port()) as empty_url,
        ):
            milliseconds(service, traffic.in_each_language())
            bench = Bench(traffic, recommender, service, empty_url, arguments.seconds)
            for part in arguments.parts:
                report(partial(PARTS[part], bench), arguments.rounds)


if __name__ == "__main__":
    main()
