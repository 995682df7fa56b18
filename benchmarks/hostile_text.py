"""The dearest texts that a seeded search finds, each as a multiple of ordinary text's CPU time.

python -m benchmarks.hostile_text [UNITS] [SEED]

Ordinary text is the sample shop's reviews, joined to the same length. The second table gives whole
answers about an item with twelve such reviews, read for the first time.
"""

import gc
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.stores import retrain
from rgnn.review import MAX_TEXT_LENGTH, Review
from rgnn.text.analysis import Analyser
from rgnn_cli.sample import sample_shop
from rgnn_service.recommender import Recommender
from rgnn_training.data.languages import stop_words
from rgnn_training.settings import Settings
from tests.core.text.hostile import KNOWN, repeated, units

LENGTHS = 3_000, 11_800, MAX_TEXT_LENGTH - 100
REVIEWS = 12
UNKNOWN_WORDS = {"en": "setaoinr", "es": "seaoidlu", "ar": "التمنبور"}
OPENING = "The flimsy hinge broke, and the lid is not durable. "


def seconds(work: Callable[[], object], tries: int = 3) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(tries))


def unknown(lang: str, letters: str, length: int) -> Review:
    """Each of its words has to be sought in a dictionary, and none is found."""
    words = ("".join(random.choices(letters, k=8)) + letters[0] for _ in range(length // 10))
    return Review("u", "i", 5, text=" ".join(words), lang=lang)


def search(ordinary: str, kinds: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Prints what analysing costs at each length, and returns the dearest kinds."""
    analyser, dearest = Analyser(stop_words(), ("en",)), []

    def cost(text: str) -> float:
        return seconds(partial(analyser, Review("u", "i", 5, text=text)))

    for length in LENGTHS:
        usual = cost(ordinary[:length])
        costs = sorted(((cost(repeated(*kind, length)), kind) for kind in kinds), reverse=True)
        print(f"Analysing {length:,} characters: ordinary text takes {usual * 1e3:.2f} ms")
        for spent, kind in costs[:3]:
            print(f"{spent / usual:8.1f} ×{spent * 1e3:8.1f} ms  {kind!a}")
            dearest.append(kind)
        for lang, letters in UNKNOWN_WORDS.items():
            spent = min(
                seconds(partial(analyser, unknown(lang, letters, length)), 1) for _ in range(3)
            )
            print(f"{spent / usual:8.1f} ×{spent * 1e3:8.1f} ms  distinct unknown words, {lang}")
    return dearest


def answers(recommender: Recommender, ordinary: str, kinds: list[tuple[str, str, str]]) -> None:
    items = (f"item-{n}" for n in count())
    calls = {
        "explain": partial(recommender.explain, "shopper-001"),
        "item": recommender.item,
        "graph": partial(recommender.graph, "item", recent=REVIEWS),
    }

    def costs(ending: str) -> dict[str, float]:
        item = next(items)
        text = f"{item} {OPENING}{ending}"
        reviews = [
            Review(f"{item}-{n}", item, 1 + n % 5, text=f"{n} {text}") for n in range(REVIEWS)
        ]
        write = seconds(partial(recommender.add_reviews, reviews), 1)
        return {"write": write} | {name: seconds(partial(c, item), 1) for name, c in calls.items()}

    costs(ordinary[:100])  # the first answers also load what they need
    for length in LENGTHS[1:]:
        usual = costs(ordinary[:length])
        found = [(costs(repeated(*kind, length)), kind) for kind in kinds]
        print(f"{REVIEWS} reviews of {length:,} characters")
        for name, base in usual.items():
            spent, kind = max((spent[name], kind) for spent, kind in found)
            print(
                f"{name:>8}: ordinary {base * 1e3:5.1f} ms, worst {spent / base:5.1f} ×  {kind!a}"
            )


def main(random_units: int = 1_000, seed: int = 0) -> None:
    shop = sample_shop()
    ordinary, kinds = " ".join(review.text for review in shop), units(random_units, seed)
    dearest = search(ordinary, kinds)
    with TemporaryDirectory() as folder, Recommender(Path(folder) / "shop.db") as recommender:
        recommender.add_reviews(shop)
        retrain(recommender, Settings(steps=20))
        gc.freeze()  # or a collection walks all of torch's objects, and some text gets the blame
        answers(recommender, ordinary, [*dearest, *kinds[: len(KNOWN) + random_units // 20]])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
