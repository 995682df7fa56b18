"""Time `Recommender.recommend` over a million items, with and without filters and queries.

    OMP_NUM_THREADS=1 python -m benchmarks.recommend STORE

STORE holds real reviews and a published model; it is only read. Its items are repeated under
fresh ids in the in-memory index, each as if it had a single review, so the real items still win
and every read that a list makes of the store is a real one. Links lead to real items only, so
finding them is cheaper than it would be with links spread over the whole million. In the index,
every item gets an invented entry, and a fifth of the copies are variants in groups of four.
For search, each copy has the terms of one real review, too weakly to win.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from random import Random

import numpy as np

from benchmarks.memory import resident
from rgnn.arrays import Array
from rgnn.filters import Criteria
from rgnn.item import Item
from rgnn.text.corpus import Corpus
from rgnn_service.recommend.index import ItemIndex, Rows
from rgnn_service.recommend.items import item_ids, read_items
from rgnn_service.recommender import Recommender
from rgnn_service.search.documents import Document, documents_of
from rgnn_service.search.index import TermIndex
from rgnn_service.search.votes import Windows
from tests.core.model.profiles import altered

ROUNDS = 100
K = 10
CAMPAIGN_USERS = 500
COPIED_ITEMS, COPIED_REVIEWS = 4_096, 2_000

BASELINE, UNFILTERED = "matrix-vector product and top-k", "a user"
FILTERS: dict[str, Criteria] = {
    "broad: half of the items": {"price": {"max": 50}},
    "broad: 3 of 4 departments": {"category": ["department 0", "department 1", "department 2"]},
    "rare: 1 item in 10,000": {"brand": "brand 7"},
    "100 brands": {"brand": [f"brand {n}" for n in range(100)]},
    "four keys": {
        "category": "department 1",
        "price": {"min": 10, "max": 80},
        "colour": ["colour 1", "colour 2", "colour 3"],
        "weight": {"max": 7},
    },
}


def clocks() -> Array:
    return np.array([time.perf_counter(), time.process_time()])


def entry(random: Random, item: str, group: str | None = None) -> Item:
    """It has eight values to filter by, of which one is from a thousand rare attributes."""
    kind = random.randrange(1_000)
    return Item(
        item,
        categories=(f"department {kind % 4} > kind {kind}",),
        brand=f"brand {random.randrange(10_000)}",
        price=random.randrange(10_000) / 100,
        group=group,
        attributes={
            "colour": f"colour {random.randrange(10)}",
            "weight": 10 * random.random(),
            f"measure {kind}": random.randrange(100),
        },
    )


def pad(recommender: Recommender, size: int) -> ItemIndex:
    index, random = recommender.lists.load(), Random(0)
    ids = list(islice(item_ids(recommender.store), COPIED_ITEMS))
    real = read_items(recommender.store, recommender.profiles, ids)
    index.put(Rows.of(replace(real, entries=[entry(random, item) for item in ids])))
    copies = [altered(profile, reviews=1) for profile in real.profiles]
    batch = replace(real, profiles=copies, learned=[None] * len(copies))
    while (start := len(index.ids)) <= size:
        entries = [
            entry(random, f"copy-{n}", f"group-{n // 20}" if n % 20 < 4 else None)
            for n in range(start, start + len(copies))
        ]
        index.put(Rows.of(replace(batch, ids=[each.item for each in entries], entries=entries)))
    return index


def pad_terms(recommender: Recommender, index: ItemIndex, terms: TermIndex) -> list[str]:
    """Load the search index, and give the words that most reviews have, the commonest first."""
    model, rng = recommender.model(), np.random.default_rng(0)
    reviews = list(islice(recommender.export(), COPIED_REVIEWS))
    windows = Windows.of(model, [[review] for review in reviews])
    documents = documents_of(model, windows, [None] * len(reviews))
    for document in documents:
        document.entries["strength"] = rng.integers(1, 8, len(document.entries))
    read, copies = terms.documents.read, cycle(documents)

    def read_or_copy(items: list[str]) -> list[tuple[int, Document]]:
        real = [item for item in items if not item.startswith("copy-")]
        found = dict(zip(real, read(real), strict=True))
        return [found.get(item) or (1, next(copies)) for item in items]

    terms.documents.read = read_or_copy
    terms.current(index)
    terms.documents.read = read
    corpus = Corpus.of(model.analyses.many(reviews))
    uses = Counter(corpus.spellings[corpus.forms[corpus.first_use & ~corpus.negated]].tolist())
    return [word for word, _ in uses.most_common(50) if word not in ("not", "no")]


def report_small(recommender: Recommender) -> None:
    """These figures are for the store's own items, before any padding."""
    recommender.ready()
    start = clocks()
    size = len(recommender.lists.load().ids) - 1
    wall, cpu = (clocks() - start) * 1e6 / size
    print(f"Loading the store's {size:,} items: {wall:.0f} µs an item, CPU {cpu:.0f} µs")
    recommender.recommend(k=50)  # The first quotes load dictionaries, which takes seconds.
    start = clocks()
    users = sum(1 for _ in islice(recommender.recommend_all(k=K), CAMPAIGN_USERS))
    wall, cpu = users / (clocks() - start)
    print(f"A campaign over them: {wall:.0f} users a second, {cpu:.0f} a second of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--items", type=int, default=1_000_000)
    arguments = parser.parse_args()

    with Recommender(arguments.store) as recommender:
        users = [user for user, _ in Counter(r.user for r in recommender.export()).most_common()]
        viewed = recommender.search("item", limit=100)
        report_small(recommender)
        terms, before = recommender.searcher.index(recommender.lists.load()), resident()
        size = len((index := pad(recommender, arguments.items)).ids) - 1
        print(f"Memory: {((padded := resident()) - before) / size:.0f} bytes an item")
        words = pad_terms(recommender, index, terms)
        print(f"Search adds {(resident() - padded) / size:.0f} bytes an item")
        rng = np.random.default_rng(0)
        matrix, query = rng.standard_normal((size, 32), np.float32), rng.random(32, np.float32)

        def baseline(_: int) -> object:
            scores = matrix @ query
            top = np.argpartition(scores, -K)[-K:]
            return top[np.argsort(-scores[top])]

        def any_user(turn: int) -> str:
            return users[turn * len(users) // ROUNDS]

        cases: dict[str, Callable[[int], object]] = {
            BASELINE: baseline,
            "a stranger": lambda _: recommender.recommend(k=K),
            UNFILTERED: lambda turn: recommender.recommend(any_user(turn), k=K),
            "the user with most reviews": lambda _: recommender.recommend(users[0], k=K),
            "100 viewed items": lambda _: recommender.recommend(items=viewed, k=K),
            "a user, with min_rating": lambda turn: recommender.recommend(
                any_user(turn), k=K, min_rating=recommender.model().average
            ),
            "a user, at offset 1,000": lambda turn: recommender.recommend(
                any_user(turn), k=K, offset=1_000
            ),
        }
        for name, criteria in FILTERS.items():
            cases[name] = lambda turn, criteria=criteria: recommender.recommend(
                any_user(turn), k=K, filter=criteria
            )
        for name, text in {
            "the commonest word": words[0],
            "the 4 commonest words": " ".join(words[:4]),
            "3 usual words, 1 denied": "{} {} without {}".format(*words[-3:]),
        }.items():
            cases[f"query: {name}"] = lambda turn, text=text: recommender.recommend(
                any_user(turn), k=K, query=text
            )
            cases[f"a stranger's query: {name}"] = lambda _, text=text: recommender.recommend(
                k=K, query=text
            )
        seconds: dict[str, list[Array]] = {name: [] for name in cases}
        for turn in range(ROUNDS):
            cases[UNFILTERED](turn)  # Otherwise the first case alone would read this user's quotes.
            for name, case in cases.items():
                start = clocks()
                case(turn)
                seconds[name].append(clocks() - start)

    print(f"{size:,} items, medians of {ROUNDS} interleaved rounds")
    medians = {name: np.median(found, axis=0) for name, found in seconds.items()}
    print(f"{'':44} {'ms':>7} {'CPU ms':>7}  CPU ÷ baseline  CPU ÷ {UNFILTERED}")
    for name, (wall, cpu) in medians.items():
        ratios = "".join(f"{cpu / medians[other][1]:14.2f}" for other in (BASELINE, UNFILTERED))
        print(f"{name:44} {wall * 1e3:7.1f} {cpu * 1e3:7.1f}{ratios}")


if __name__ == "__main__":
    main()
