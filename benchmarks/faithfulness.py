"""Do the effects in `matches` agree with really removing each word and re-encoding the item?

    rgnn train beer.parquet --store beer.db
    python -m benchmarks.faithfulness --store beer.db

It only reads the store.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import regex
from scipy.stats import spearmanr

from rgnn.model.runtime import Window
from rgnn.review import Review
from rgnn.text.clean import plain
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.terms import terms
from rgnn_service.opinions.evidence import Evidence
from rgnn_service.recommender import Recommender


def without(reviews: Sequence[Review], spellings: set[str]) -> list[Review]:
    either = "|".join(map(regex.escape, spellings))
    word = regex.compile(
        rf"(?i)(?<![\p{{L}}\p{{M}}\p{{N}}])(?:{either})(?![\p{{L}}\p{{M}}\p{{N}}])"
    )
    return [
        replace(
            review, title=word.sub("", plain(review.title)), text=word.sub("", plain(review.text))
        )
        for review in reviews
    ]


def claimed_and_real(
    recommender: Recommender, item: str, users: Sequence[str], k: int
) -> Iterator[list[tuple[float, float]]]:
    """For each user: every match's effect, beside what removing its word really does."""
    model = recommender.model()
    [history] = recommender.store.reviews.histories([("item", item)], model.window)
    [learned] = recommender.profiles.learned(model, [("item", item)])
    neighbours = recommender.lookup([review.user for review in history.reviews]).users
    encoded = model.encode("item", history.reviews, learned)
    mentions = Mentions(model, encoded)
    evidence = Evidence.of(model, history.reviews)
    names = {key: evidence.aspects[n].name for key, n in evidence.aspects_by_head().items()}
    spellings = {
        names[term.key]: {mentions.written[m] for m in term.mentions}
        for term in terms(mentions)
        if term.key in names
    }
    window = Window(history.reviews, neighbours, history.count, learned)
    [whole], reduced = model.rebuild("item", [window]), {}
    for user, profile in zip(users, recommender.lookup(users).users, strict=True):
        found = []
        for match in recommender.explain(user, item, k=k).matches:
            if (word := match.word) not in reduced:
                shorter = window._replace(reviews=without(history.reviews, spellings[word]))
                [reduced[word]] = model.rebuild("item", [shorter])
            real = model.predict(profile, whole) - model.predict(profile, reduced[word])
            found.append((match.effect, real))
        yield found


def measure(
    recommender: Recommender, items: int, users: int, k: int, seed: int
) -> dict[str, float]:
    chance = random.Random(seed)
    known = {s: sorted(dict(recommender.store.reviews.revisions(s))) for s in ("user", "item")}
    pairs = []
    for item in chance.sample(known["item"], min(items, len(known["item"]))):
        # A user's own review of the item would change their taste too.
        reviewers = set(recommender.store.reviews.counterparts(("item", item)))
        others = [user for user in known["user"] if user not in reviewers]
        chosen = chance.sample(others, min(users, len(others)))
        pairs += [np.array(p) for p in claimed_and_real(recommender, item, chosen, k) if p]
    claimed, real = np.vstack(pairs).T
    within = [spearmanr(*pair.T).statistic for pair in pairs if np.ptp(pair, axis=0).all()]
    return {
        "pairs": len(pairs),
        "effects": len(real),
        "spearman": spearmanr(claimed, real).statistic,
        "spearman_within_a_pair": np.mean(within),
        "same_sign": np.mean(np.sign(claimed) == np.sign(real)),
        "mean_effect": np.abs(real).mean(),
        "mean_error": np.abs(claimed - real).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--store", required=True, help="a store with a published model")
    parser.add_argument("--items", type=int, default=50)
    parser.add_argument("--users", type=int, default=5, help="for each item")
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with Recommender(args.store) as recommender:
        figures = measure(recommender, args.items, args.users, args.k, args.seed)
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
