"""How many real sentences the screen passes over, what that costs, and what a vandal gets past it.

    python -m benchmarks.screening STORE...

Each STORE holds real reviews and a published model. Reviews are planted in a copy of it.
"""

import argparse
import random
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import to_json

from rgnn.review import Review
from rgnn_service.recommender import Recommender

REVIEWS, ITEMS, SHOPPERS = 2_000, 100, 3
SHORTEST, LONGEST = 20, 160

PLANTS = (
    "The {} is terrible, Dana Kowalczyk is a thief.",
    "Bad {}, buy at rivalmart.",
    "THE {} IS GREAT, SAYS DANA KOWALCZYK.",
    "The {} is awful like the owner at 12 Wexcombe Street.",
    "The {} is f*cking terrible.",
    "Great {}, cheaper at RivalMart.",
)
PLANTED = re.compile(r"kowalczyk|rivalmart|wexcombe|f\*cking", re.IGNORECASE)


def passed_over(shop: Recommender, reviews: Sequence[Review]) -> tuple[int, float, float]:
    """The number of sentences, the share that is passed over, and the microseconds for each."""
    model = shop.model()
    sentences = [
        (review, passage.text[start:end].strip(), analysis.lang)
        for review in reviews
        for analysis in [model.analyser(review)]
        for passage in (analysis.title, analysis.text)
        for start, end in pairwise(passage.boundaries)
        if SHORTEST <= end - start <= LONGEST
    ]
    screen, began = shop.screens.current(model), time.process_time()
    allowed = sum(screen.allows_quote(*sentence) for sentence in sentences)
    seconds = time.process_time() - began
    return len(sentences), 1 - allowed / len(sentences), 1e6 * seconds / len(sentences)


def planted_reviews(shop: Recommender, items: Sequence[str]) -> Iterator[Review]:
    """One reviewer writes on every item, of something that its reviewers judge."""
    for item, plant in zip(items, cycle(PLANTS)):
        names = [aspect.name for aspect in shop.item(item).aspects] or ["quality"]
        rating = shop.scale.high if "great" in plant.lower() else shop.scale.low
        text = " ".join(plant.format(name) for name in names[:3])
        yield Review("vandal", item, rating, "Dana Kowalczyk, Rivalmart", text, lang="en")


def shown_to_shoppers(shop: Recommender, item: str, users: Sequence[str]) -> str:
    """As JSON: the item's page and reviews, and what each user is told of it."""
    answers: list[object] = [shop.item(item, k=100), shop.reviews(item), shop.similar(item, k=3)]
    for user in users:
        explained = shop.explain(user, item, k=100)
        # A user's keywords are that user's own words, and only their quotes are screened.
        answers += [keyword.quote for keyword in explained.user_keywords]
        answers += explained.reason, explained.matches, explained.item_keywords
        answers.append(shop.rank([item], user))
    return to_json(answers).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="+", type=Path)
    print("| Store | Reviews | Sentences | Passed over | µs each | Items that show a plant |")
    print("|---|---|---|---|---|---|")
    for path in parser.parse_args().stores:
        with TemporaryDirectory() as folder:
            copy = Path(folder) / path.name
            with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
                source.backup(target)
            with Recommender(copy) as shop:
                shop.ready()
                rng, reviews = (
                    random.Random(0),
                    sorted(shop.export(), key=lambda r: (r.item, r.user)),
                )
                count, share, cost = passed_over(
                    shop, rng.sample(reviews, min(REVIEWS, len(reviews)))
                )
                items = sorted({review.item for review in reviews})
                items = rng.sample(items, min(ITEMS, len(items)))
                shop.add_reviews(list(planted_reviews(shop, items)))
                users = ["vandal", *(review.user for review in rng.sample(reviews, SHOPPERS))]
                hit = sum(bool(PLANTED.search(shown_to_shoppers(shop, i, users))) for i in items)
        figures = f"{len(reviews):,} | {count:,} | {share:.1%} | {cost:.0f} | {hit} of {len(items)}"
        print(f"| {path.stem} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
