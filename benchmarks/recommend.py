"""Time `Recommender.recommend` over a million items, beside one matrix-vector product and top-k.

    OMP_NUM_THREADS=1 python -m benchmarks.recommend STORE

STORE holds real reviews and a published model; it is only read. Its items are repeated under
fresh ids in the in-memory index, each as if it had a single review, so the real items still win
and every read that a list makes of the store is a real one. Links lead to real items only, so
finding them is cheaper than it would be with links spread over the whole million.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rgnn.arrays import Array
from rgnn_service.recommend.index import ItemIndex
from rgnn_service.recommend.items import scan_items
from rgnn_service.recommender import Recommender
from tests.core.model.profiles import altered

ROUNDS = 200
K = 10


def clocks() -> Array:
    return np.array([time.perf_counter(), time.process_time()])


def pad(recommender: Recommender, size: int) -> ItemIndex:
    index = recommender.lists.load()
    real = next(scan_items(recommender.store, recommender.profiles))
    copies = [altered(profile, reviews=1) for profile in real.profiles]
    batch = replace(real, profiles=copies, learned=[None] * len(copies))
    while (start := len(index.ids)) <= size:
        index.put(replace(batch, ids=[f"copy-{start + n}" for n in range(len(copies))]))
    return index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--items", type=int, default=1_000_000)
    arguments = parser.parse_args()

    with Recommender(arguments.store) as recommender:
        users = [user for user, _ in Counter(r.user for r in recommender.export()).most_common()]
        viewed = recommender.search("item", limit=100)
        size = len(pad(recommender, arguments.items).ids) - 1
        rng = np.random.default_rng(0)
        matrix, query = rng.standard_normal((size, 32), np.float32), rng.random(32, np.float32)

        def baseline(_: int) -> object:
            scores = matrix @ query
            top = np.argpartition(scores, -K)[-K:]
            return top[np.argsort(-scores[top])]

        def any_user(turn: int) -> str:
            return users[turn * len(users) // ROUNDS]

        cases: dict[str, Callable[[int], object]] = {
            "matrix-vector product and top-k": baseline,
            "a stranger": lambda _: recommender.recommend(k=K),
            "a user": lambda turn: recommender.recommend(any_user(turn), k=K),
            "the user with most reviews": lambda _: recommender.recommend(users[0], k=K),
            "100 viewed items": lambda _: recommender.recommend(items=viewed, k=K),
            "a user, with min_rating": lambda turn: recommender.recommend(
                any_user(turn), k=K, min_rating=recommender.model().average
            ),
        }
        seconds: dict[str, list[Array]] = {name: [] for name in cases}
        for turn in range(ROUNDS):
            for name, case in cases.items():
                start = clocks()
                case(turn)
                seconds[name].append(clocks() - start)

    print(f"{size:,} items, medians of {ROUNDS} interleaved rounds")
    medians = {name: np.median(found, axis=0) for name, found in seconds.items()}
    for name, took in medians.items():
        (wall, cpu), ratios = took * 1e3, took / next(iter(medians.values()))
        print(f"{name:32} {wall:6.1f} ms {ratios[0]:.2f}×   CPU {cpu:6.1f} ms {ratios[1]:.2f}×")


if __name__ == "__main__":
    main()
