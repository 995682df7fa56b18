"""Whether a planted complaint leads the rising list, what chance alone flags, and the speed.

python -m benchmarks.insights planting hotels [--before-training]
python -m benchmarks.insights months beer
python -m benchmarks.insights shuffles hotels
python -m benchmarks.insights speed beer --reviews 1000000 [--redis]

Each trains on the set first, unless `--bundle` names a model of it.
"""

import argparse
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, islice, product
from math import ceil
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.real_sets import load
from benchmarks.tiling import tiled
from rgnn.batches import batched
from rgnn.model.bundle import Bundle, Trained
from rgnn.model.ratings import Ratings
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import SIDES, Review, newest_first
from rgnn.scale import Scale
from rgnn.text.corpus import Corpus
from rgnn_service.insights.cache import MentionCache
from rgnn_service.insights.mentions import FIRST_WORD, Mentions, Terms, sorted_mentions
from rgnn_service.insights.results import RisingComplaint
from rgnn_service.insights.rising import rising
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.stores.changes import Removal, Write
from rgnn_training.train import train
from tests.redis_servers import RedisServer

SENTENCES = {
    "hotels": [
        "We found bed bugs.",
        "The kettle was mouldy.",
        "There were silverfish in the wardrobe.",
        "The breakfast was terrible.",
        "The elevator was broken.",
        "The shower drain was blocked and stank of sewage.",
    ],
    "beer": [
        "It had a mouldy cap.",
        "There were glass shards in the bottle.",
        "The widget was corroded.",
        "The aroma is awful.",
        "The carbonation was terrible.",
        "The bottle gushed and tasted infected.",
    ],
}
POOLS = (60, 80, 100, 160)
"""No real item has 20 reviews in its last month, so items are also pooled until they have these."""
BUSIEST = 20
ADDED = (3, 4, 6, 10)
TRIALS = 36
PAST = 50
MONTH = timedelta(days=30)
CROWD = 40_000

TIMED_CALLS = """
import sys, time
from rgnn_service.recommender import Recommender
with Recommender(sys.argv[1], timeout=30) as recommender:
    for _ in range(4):
        start, cpu = time.perf_counter(), time.process_time()
        recommender.insights()
        print(time.perf_counter() - start, time.process_time() - cpu)
"""


def write(recommender: Recommender, reviews: Iterable[Review]) -> None:
    for batch in batched(reviews, 5_000):
        recommender.store.reviews.apply([Write(review) for review in batch])


def remove(recommender: Recommender, reviews: Iterable[Review]) -> None:
    recommender.store.reviews.apply([Removal((r.user, r.item), lambda *_: True) for r in reviews])


def table_of(reviews: Sequence[Review], model: Model) -> ReviewTable:
    """A text that is repeated is analysed once."""
    distinct = {(review.title, review.text): review for review in reviews}
    numbers = {words: number for number, words in enumerate(distinct)}
    corpus = Corpus.of(model.analyser.many(distinct.values()))
    corpus = corpus.take(np.array([numbers[review.title, review.text] for review in reviews]))
    return ReviewTable(Ratings.of(reviews), np.array([r.written for r in reviews]), corpus, [])


def stand_in_profiles(recommender: Recommender) -> None:
    """Posts would have left every item a profile, of which insights read only the doubt."""
    model, revisions = recommender.model(), recommender.store.reviews.revisions("item")
    rows = [(("item", item), revision, model.cold("item")) for item, revision in revisions]
    recommender.store.profiles.put(model.version, rows, announce=False)


@contextmanager
def published(
    reviews: Sequence[Review], bundle: Bundle, redis: bool = False
) -> Iterator[Recommender]:
    """The model goes live before the reviews arrive, which spares building all their profiles."""
    model = Model(bundle)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        location = stack.enter_context(RedisServer(folder)).url if redis else folder / "rgnn.db"
        recommender = stack.enter_context(Recommender(location, timeout=60))
        store = recommender.store
        publish(store, Trained(bundle, {}, PartitionedReviews.of([], model.analyser)))
        write(recommender, reviews)
        table = table_of(reviews, model)
        start = time.process_time()
        terms = Terms.read(model, table.corpus.tokens, table.ratings.values)
        for side in SIDES:
            MentionCache(store, model).fill(side, table, terms, dict(store.reviews.revisions(side)))
        print(f"Storing the mentions took {time.process_time() - start:.1f} s of CPU", flush=True)
        del table
        stand_in_profiles(recommender)
        yield recommender


def latest_month(reviews: Sequence[Review]) -> dict[str, list[Review]]:
    start, months = max(review.time for review in reviews) - MONTH, defaultdict(list)
    for review in reviews:
        if review.time > start:
            months[review.item].append(review)
    return months


def by_pace(reviews: Sequence[Review]) -> list[str]:
    """The items that are half a year old, with the busiest of the latest month first."""
    start, months = max(review.time for review in reviews) - 6 * MONTH, latest_month(reviews)
    older = {review.item for review in reviews if review.time < start}
    return sorted(older & months.keys(), key=lambda item: (-len(months[item]), item))


def pooled(reviews: Sequence[Review]) -> list[Review]:
    """The busiest items stay as they are, and others are joined into one item for each of POOLS.

    A user keeps only their newest review of a pool, as they would of a real item.
    """
    months, spare, pools = latest_month(reviews), by_pace(reviews)[BUSIEST:], {}
    Random(0).shuffle(spare)
    for size in POOLS:
        reviewers: set[str] = set()
        for item in spare:
            more = reviewers | {review.user for review in months[item]}
            if item not in pools and len(more) <= size:
                pools[item], reviewers = f"pool-{size}", more
    joined = (replace(r, item=pools.get(r.item, r.item)) for r in reversed(newest_first(reviews)))
    return list({(review.user, review.item): review for review in joined}.values())


def saying(sentence: str, reviews: Iterable[Review]) -> list[Review]:
    """Each keeps its rating."""
    return [replace(r, text=f"{r.text.rstrip('. ')}. {sentence}") for r in reviews]


def is_planted(rise: RisingComplaint, item: str, sentence: str) -> bool:
    return rise.item == item and any(word in sentence for word in rise.topic.split(", "))


def planting(reviews: Sequence[Review], bundle: Bundle, sentences: Sequence[str]) -> None:
    random, busiest, reviews = Random(0), by_pace(reviews)[:BUSIEST], pooled(reviews)
    months = latest_month(reviews)
    by_sentence: dict[str, list[bool]] = defaultdict(list)

    def measure(label: str, plants: Iterable[tuple[str, list[Review], list[Review]]]) -> None:
        found = Counter()
        for sentence, old, new in plants:
            remove(recommender, old)
            write(recommender, new)
            rises = recommender.insights(k=3).rising
            own = [is_planted(rise, new[0].item, sentence) for rise in rises]
            found.update(leads=any(own[:1]), listed=any(own), twice=sum(own) > 1)
            if len(new) >= 4:
                by_sentence[sentence].append(any(own[:1]))
            remove(recommender, new)
            write(recommender, old)
        print(f"  {label:44}", *(f"{name} {n:2}/{TRIALS}" for name, n in found.items()), flush=True)

    def added(count: int) -> Iterator[tuple[str, list[Review], list[Review]]]:
        """New reviews, with the texts, ratings and dates of the month's others in the shop."""
        others = [review for own in months.values() for review in own]
        for sentence in islice(cycle(sentences), TRIALS):
            item, drawn = random.choice(busiest), random.sample(others, count)
            new = [replace(r, user=f"new-{k}", item=item) for k, r in enumerate(drawn)]
            yield sentence, [], saying(sentence, new)

    def edited(month: list[Review]) -> Iterator[tuple[str, list[Review], list[Review]]]:
        for sentence in islice(cycle(sentences), TRIALS):
            old = random.sample(month, round(0.05 * len(month)))
            yield sentence, old, saying(sentence, old)

    with published(reviews, bundle) as recommender:
        print("Rising before any planting:", [r.topic for r in recommender.insights().rising])
        paces = [len(months[item]) for item in busiest]
        print(f"The {BUSIEST} busiest real items have {min(paces)}-{max(paces)} reviews that month")
        for count in ADDED:
            measure(f"{count} added to a real item", added(count))
        for month in filter(None, (months[f"pool-{size}"] for size in POOLS)):
            measure(f"{round(0.05 * len(month))}, as 5% of a pooled {len(month)}", edited(month))
    print("Leads, where four reviews or more say it")
    print(*(f"  {s:52}{sum(own)}/{len(own)}" for s, own in by_sentence.items()), sep="\n")


def busiest_months(reviews: Sequence[Review], bundle: Bundle, sentences: Sequence[str]) -> None:
    """Plants in the busiest calendar month of six real items that have a past, and asks `until`."""
    random, pasts, months = Random(0), Counter(), defaultdict(list)
    for review in reversed(newest_first(reviews)):
        if pasts[review.item] >= PAST:
            months[review.item, f"{review.time:%Y-%m}"].append(review)
        pasts[review.item] += 1
    by_item = {own[0].item: own for own in sorted(months.values(), key=len)}
    chosen = sorted(by_item.values(), key=len)[-6:]
    print("The months' reviews:", [len(month) for month in chosen])
    with published(reviews, bundle) as recommender:
        for count in ("5%", 3, 4, 5):
            leads = Counter()
            for month, sentence in product(chosen, sentences):
                old = random.sample(month, ceil(0.05 * len(month)) if count == "5%" else count)
                item, until = month[0].item, month[-1].time.date()
                remove(recommender, old)
                write(recommender, new := saying(sentence, old))
                for name, scope in (("in the shop", None), ("with item", item)):
                    rises = recommender.insights(until=until, item=scope, k=1).rising
                    leads[name] += any(is_planted(rise, item, sentence) for rise in rises)
                remove(recommender, new)
                write(recommender, old)
            print(f"  {count:>2}:", *(f"{name} {n}/{TRIALS}" for name, n in leads.items()))


def before_training(reviews: Sequence[Review], scale: Scale, sentences: Sequence[str]) -> None:
    """One training, with each sentence in five reviews of a real item of its own."""
    random, months = Random(0), latest_month(reviews)
    busiest = by_pace(reviews)[:BUSIEST]
    others = [review for own in months.values() for review in own]
    plants = dict(zip(sentences, random.sample(busiest, len(sentences)), strict=True))
    reviews = list(reviews)
    for sentence, item in plants.items():
        drawn = enumerate(random.sample(others, 5))
        reviews += saying(sentence, (replace(r, user=f"{item}-{k}", item=item) for k, r in drawn))
    with published(reviews, train(reviews, scale).bundle) as recommender:
        rises = recommender.insights(k=100).rising
    for sentence, item in plants.items():
        places = [(k + 1, r.topic) for k, r in enumerate(rises) if is_planted(r, item, sentence)]
        print(f"  {sentence:52}{places} of {len(rises)}")


def shuffles(reviews: Sequence[Review], bundle: Bundle, count: int = 100) -> None:
    """The dates are dealt out anew in the mentions alone, which spares a publishing for each."""
    model, random = Model(bundle), np.random.default_rng(0)
    for kind, own in (("real items", reviews), ("with pooled items", pooled(reviews))):
        table = table_of(own, model)
        ratings, items = table.ratings, table.ratings.index["item"]
        terms, flagged = Terms.read(model, table.corpus.tokens, ratings.values), []
        for _ in range(count):
            records = terms.records(ratings, random.permutation(table.written))
            blobs = sorted_mentions(records.take(items.argsort()), np.bincount(items))
            mentions = Mentions.of(
                dict(zip(ratings.ids["item"], map(memoryview, blobs), strict=True))
            )
            votes = mentions.where(mentions.terms < FIRST_WORD)
            flagged.append(len(rising(mentions, votes, model.vocabulary)[1]))
        print(
            f"  {kind}: {np.count_nonzero(flagged)} of {count} flag anything, {sum(flagged)} in all"
        )


def timed_calls(location: str) -> None:
    """Each of three new processes makes four calls."""
    command = [sys.executable, "-c", TIMED_CALLS, location]
    printed = [subprocess.check_output(command, text=True).split() for _ in range(3)]
    seconds = np.array(printed, float).reshape(3, -1, 2)
    for name, own in (("first call", seconds[:, :1]), ("later calls", seconds[:, 1:])):
        print("  {:44}{:.2f} s, {:.2f} s of CPU".format(name, *np.median(own, axis=(0, 1))))
    command, runs = [sys.executable, "-m", "rgnn_cli", "insights", "--store", location], []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        runs.append(time.perf_counter() - start)
    print(f"  {'the whole command':44}{median(runs):.2f} s")


def speed(reviews: Sequence[Review], bundle: Bundle, size: int, redis: bool) -> None:
    crowd = (
        replace(review, user=f"crowd-{k}", item="crowded")
        for k, review in enumerate(islice(cycle(reviews), CROWD))
    )
    with published([*tiled(reviews, size - CROWD), *crowd], bundle, redis) as recommender:
        timed_calls(recommender.store.location)
        recommender.insights()
        for name, item in (("one item", f"{reviews[0].item}~0"), (f"{CROWD:,} reviews", "crowded")):
            runs = []
            for k, review in enumerate(reviews[:3]):
                recommender.add_review(replace(review, user=f"late-{k}", item=item))
                start = time.perf_counter()
                recommender.insights()
                runs.append(time.perf_counter() - start)
            print(f"  {'after a write to ' + name:44}{median(runs):.2f} s")
        day = Random(0).sample(reviews, 1_000)
        write(recommender, (replace(r, user=f"day-{r.user}", item=f"{r.item}~0") for r in day))
        stand_in_profiles(recommender)
        start = time.perf_counter()
        recommender.insights()
        print(f"  {'after 1,000 writes':44}{time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["planting", "months", "shuffles", "speed"])
    parser.add_argument("data", choices=SENTENCES)
    parser.add_argument("--bundle", type=Path, help="a model of this set, as `rgnn train` writes")
    parser.add_argument("--before-training", action="store_true")
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--redis", action="store_true")
    given = parser.parse_args()
    data = load(given.data)
    if given.before_training:
        before_training(data.reviews, data.scale, SENTENCES[given.data])
        return
    if given.bundle:
        bundle = Bundle.from_bytes(given.bundle.read_bytes())
    else:
        bundle = train(data.reviews, data.scale).bundle
    if given.measure == "planting":
        planting(data.reviews, bundle, SENTENCES[given.data])
    elif given.measure == "months":
        busiest_months(data.reviews, bundle, SENTENCES[given.data])
    elif given.measure == "shuffles":
        shuffles(data.reviews, bundle)
    else:
        speed(data.reviews, bundle, given.reviews, given.redis)


if __name__ == "__main__":
    main()
