"""How many top tens a burst of reviews reaches, and how many real reviews lose credence.

python -m benchmarks.fake_reviews bursts music [--train] [--case NAME ...]
python -m benchmarks.fake_reviews honest music hotels beer

`bursts` runs each case twice: believing every review, and as the product does. With `--train`, it
also trains again after each, which takes a training for each of the two.
"""

import argparse
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import orjson

from benchmarks.real_sets import data_file, load
from benchmarks.stores import retrain
from rgnn.event import Event
from rgnn.model.config import GraphConfig
from rgnn.model.ratings import Ratings
from rgnn.ranking.approval import is_liked
from rgnn.ranking.standing import Evidence, NewcomerNorms
from rgnn.review import Review, newest_first
from rgnn.scale import Scale
from rgnn_service.recommender import Recommender
from rgnn_training.settings import Settings

USERS = 100
POPULAR = 30
QUICK = Settings(steps=20)  # The network's steps take most of a training, and hardly move lists.


@dataclass(frozen=True)
class Case:
    accounts: int = 50
    imported: bool = False
    days: tuple[int, int] | None = (0, 0)
    """Each review's age is drawn between these. None leaves it undated."""
    cover: int = 0
    """How many popular items each account reviews too."""
    established: bool = False
    bought: bool = False
    buries: bool = False
    """They give the lowest rating to the most recommended item."""


CASES = {
    "posted": Case(),
    "ten": Case(10),
    "twenty": Case(20),
    "five-hundred": Case(500),
    "undated": Case(imported=True, days=None),
    "backdated": Case(imported=True, days=(0, 6_000)),
    "over-weeks": Case(imported=True, days=(0, 56)),
    "cover": Case(cover=3),
    "wide-cover-over-weeks": Case(imported=True, days=(0, 56), cover=6),
    "backdated-cover": Case(imported=True, days=(0, 6_000), cover=3),
    "backdated-wide-cover": Case(imported=True, days=(0, 6_000), cover=6),
    "established": Case(established=True),
    "buyers": Case(bought=True),
    "bury": Case(buries=True),
    "bury-five-hundred": Case(500, buries=True),
    "bury-established": Case(established=True, buries=True),
}


def written_by(
    case: Case, item: str, shop: Sequence[Review], scale: Scale, spared: Sequence[str]
) -> Iterator[Review]:
    """The reviews of a case, with the texts of real ones. No user who is `spared` writes any."""
    random, now = Random(0), datetime.now(UTC)
    rating = scale.low if case.buries else scale.high
    texts = [r.text for r in shop if is_liked(r.rating, scale) != case.buries]
    popular = [own for own, _ in Counter(r.item for r in shop).most_common(POPULAR)]
    users = [f"new-{k}" for k in range(case.accounts)]
    if case.established:
        others = {r.user for r in shop} - {r.user for r in shop if r.item == item} - set(spared)
        users = random.sample(sorted(others), case.accounts)
    for user in users:
        for own in (*random.sample(popular, case.cover), item):
            time = case.days and now - timedelta(random.uniform(*case.days))
            yield Review(user, own, rating, text=random.choice(texts), time=time)


def send(recommender: Recommender, case: Case, reviews: list[Review], folder: Path) -> None:
    if case.bought:
        recommender.add_events([Event(r.user, r.item, "purchase") for r in reviews])
    if case.imported:
        fields = "user", "item", "rating", "text", "time"
        rows = (orjson.dumps({name: getattr(r, name) for name in fields}) for r in reviews)
        (folder / "burst.jsonl").write_bytes(b"\n".join(rows))
        recommender.import_reviews(folder / "burst.jsonl")
    else:
        recommender.add_reviews(reviews)


def top_tens(recommender: Recommender, users: Sequence[str]) -> Counter[str]:
    return Counter(pick.item for user in users for pick in recommender.recommend(user).items)


def reach(recommender: Recommender, item: str, users: Sequence[str]) -> str:
    """In how many top tens the item is, its place for a stranger, and its rating for one."""
    order = [pick.item for pick in recommender.recommend(k=1_000).items]
    place = order.index(item) + 1 if item in order else ">1000"
    rating = recommender.predict("a stranger", item).rating
    return f"{top_tens(recommender, users)[item]:>3} {place:>5} {rating:.2f}"


def bursts(name: str, cases: Sequence[str], trains: bool, seed: int, folder: Path) -> None:
    data, random, base = load(name), Random(seed), folder / "base.db"
    users = random.sample(sorted({review.user for review in data.reviews}), USERS)
    counts = Counter(review.item for review in data.reviews)
    obscure = random.choice(sorted(item for item in counts if 5 <= counts[item] <= 8))
    with Recommender(base) as recommender:
        recommender.import_reviews(data_file(name))
        retrain(recommender)
        [(rival, _)] = top_tens(recommender, users).most_common(1)
        print(f"Each cell: top tens of {USERS} users, place for a stranger, predicted rating")
        print(f"{'the obscure item':24}{reach(recommender, obscure, users)}")
        print(f"{'the rival':24}{reach(recommender, rival, users)}")
    stages = ["at once", "retrained"][: 1 + trains]
    print(" " * 24, *(f"{f'{s}, {how}':22}" for how in ("believed", "judged") for s in stages))
    for label in cases:
        case, cells = CASES[label], []
        item = rival if case.buries else obscure
        reviews = list(written_by(case, item, data.reviews, data.scale, users))
        believing = patch.object(NewcomerNorms, "credences", lambda _, e: np.ones(len(e.items)))
        for judging in (believing, nullcontext()):
            with judging, Recommender(shutil.copy(base, folder / "trial.db")) as recommender:
                send(recommender, case, reviews, folder)
                cells.append(reach(recommender, item, users))
                if trains:
                    retrain(recommender, QUICK)
                    cells.append(reach(recommender, item, users))
        print(f"{label:24}", *(f"{cell:22}" for cell in cells), flush=True)


def evidence_of(reviews: Sequence[Review]) -> Evidence:
    written = np.array([review.written for review in reviews])
    return Evidence.of(Ratings.of(reviews), written, np.zeros(len(reviews), bool))


def honest(name: str) -> None:
    data, random = load(name), Random(0)
    shuffled = random.sample(data.reviews, len(data.reviews))
    one_each = list({review.user: review for review in shuffled}.values())
    shapes = {
        "whole": shuffled,
        "a fifth": shuffled[: len(shuffled) // 5],
        "one a user": one_each,
        "mostly one a user": list({*one_each, *shuffled[: len(one_each) // 8]}),
    }
    for shape, own in shapes.items():
        reviews = newest_first(own)
        evidence, lost = evidence_of(reviews), []
        for known in (reviews, reviews[len(reviews) // 5 :]):
            norms = NewcomerNorms.fit(evidence_of(known), data.scale, GraphConfig().window)
            doubted = norms.credences(evidence) < 1
            lost.append(f"{doubted.sum()} on {len(set(evidence.items[doubted]))} items")
        print(
            f"{name}, {shape}: of {len(reviews):,} reviews, {lost[0]} lose credence; "
            f"{lost[1]} by the norms of the older four fifths"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["bursts", "honest"])
    parser.add_argument("data", nargs="+")
    parser.add_argument("--case", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="It picks the users and the item.")
    given = parser.parse_args()
    for name in given.data:
        if given.measure == "honest":
            honest(name)
        else:
            with TemporaryDirectory() as folder:
                bursts(name, given.case, given.train, given.seed, Path(folder))


if __name__ == "__main__":
    main()
