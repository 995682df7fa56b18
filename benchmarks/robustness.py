"""How the model does on awkward data, and how steady its keywords are.

python -m benchmarks.robustness [no-text one-review small five-stars languages seeds]
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.real_sets import errors, keyword_ratios, lift_ratios, load
from rgnn.review import Review
from rgnn_training.evaluation.keywords import TOP
from rgnn_training.evaluation.trial import ReviewSet, Trial
from rgnn_training.settings import Settings

SETS = ("music", "hotels", "beer", "films-es")


def trial_of(shop: ReviewSet, seed: int = 0) -> Trial:
    return Trial(shop, shop.random_split(0), Settings(validation="random", seed=seed))


def ratio(reviews: list[Review], like: ReviewSet) -> float:
    shop = ReviewSet.of(reviews, like.scale)
    ours, biases = errors(shop, trial_of(shop))
    return ours / biases


def no_text() -> None:
    for name in SETS:
        shop = load(name)
        found = ratio([replace(review, title="", text="") for review in shop.reviews], shop)
        print(f"{name} without text: MSE ÷ biases {found:.4f}", flush=True)


def one_review() -> None:
    """Four users in five keep one review, drawn at random."""
    for name in SETS:
        shop, rng = load(name), np.random.default_rng(0)
        users = shop.ratings.index["user"]
        order = rng.permutation(len(users))
        kept = (rng.random(users.max() + 1) < 0.2)[users]
        kept[order[np.unique(users[order], return_index=True)[1]]] = True
        found = ratio([shop.reviews[k] for k in np.flatnonzero(kept)], shop)
        print(f"{name} cut to {kept.sum():,} reviews: MSE ÷ biases {found:.4f}", flush=True)


def small() -> None:
    """Young shops: 200 reviews of a few items, taken from each set in turn."""
    shops, ratios = [load(name) for name in SETS], []
    for seed in range(30):
        shop, rng = shops[seed % len(shops)], np.random.default_rng(seed)
        items = shop.ratings.index["item"]
        pool = np.argsort(rng.permutation(items.max() + 1)[items], kind="stable")[:600]
        ratios.append(ratio([shop.reviews[k] for k in rng.choice(pool, 200, replace=False)], shop))
    print(f"30 files of 200: MSE ÷ biases {np.mean(ratios):.4f}, at worst {max(ratios):.4f}")


def mostly_five_stars(shop: ReviewSet, seed: int) -> ReviewSet:
    """3,000 reviews, 93% of them at the top of the scale. The others come from a few users.

    Low ratings that are drawn at random have no pattern left, so a model just ignores them.
    """
    rng, users = np.random.default_rng(seed), shop.ratings.index["user"]
    top = np.flatnonzero(shop.ratings.values == shop.scale.high)
    low = np.flatnonzero(shop.ratings.values < shop.scale.high)
    sternness = np.bincount(users[low], minlength=users.max() + 1) * rng.random(users.max() + 1)
    sternest_first = low[np.argsort(-sternness[users[low]], kind="stable")]
    kept = np.append(rng.choice(top, 2_790, replace=False), sternest_first[:210])
    return ReviewSet.of(shop.take(kept), shop.scale)


def five_stars() -> None:
    shop = mostly_five_stars(load("music"), seed=0)
    for seed in range(5):
        trial = Trial(shop, shop.random_split(seed), Settings(validation="random"))
        (ours, biases), model = errors(shop, trial), trial.replay.model
        off = model.predict(model.cold("user"), model.cold("item")) - model.average
        print(
            f"five stars, split {seed}: MSE ÷ biases {ours / biases:.4f}; "
            f"strangers get the mean {off:+.3f}",
            flush=True,
        )


def languages() -> None:
    """English and Spanish in one store, beside a store for each, on the same held-out reviews."""
    alone = {"en": load("music"), "es": load("films-es")}
    held = {}
    for lang, shop in alone.items():
        trial = trial_of(shop)
        held[lang] = {(review.user, review.item) for review in trial.test}
        ours, biases = errors(shop, trial)
        print(
            f"{lang} alone: MSE {ours:.4f} (biases {biases:.4f}), keywords {keyword_ratios(trial)}"
        )
        print("  for example:", *next(iter(trial.replay.profiles["item"].values())).keywords[:TOP])
    for stated in (True, False):
        labelled = [
            replace(review, lang=lang if stated else None)
            for lang, shop in alone.items()
            for review in shop.reviews
        ]
        mixed = ReviewSet.of(labelled, alone["en"].scale)
        is_held = {
            lang: np.array([(review.user, review.item) in pairs for review in mixed.reviews])
            for lang, pairs in held.items()
        }
        any_held = is_held["en"] | is_held["es"]
        split = np.flatnonzero(~any_held), np.flatnonzero(any_held)
        trial = Trial(mixed, split, Settings(validation="random"))
        for lang, shop in alone.items():
            rows = np.flatnonzero(is_held[lang])
            test = [mixed.reviews[k] for k in rows]
            mse = np.square(trial.replay.predict(test) - mixed.ratings.values[rows]).mean()
            own = [r for r in shop.reviews if (r.user, r.item) not in held[lang]]
            found = lift_ratios(trial.replay, own, test)
            print(
                f"{lang} mixed, lang stated {stated}: MSE {mse:.4f}, keywords {found}", flush=True
            )


def seeds() -> None:
    shop = load("music")
    first, second = (trial_of(shop, seed).replay.profiles["item"] for seed in (0, 1))
    tops = [(set(first[i].keywords[:TOP]), set(second[i].keywords[:TOP])) for i in first]
    shared = np.mean([len(a & b) / len(a) for a, b in tops if a])
    print(f"music: two seeds share {shared:.1%} of an item's top ten keywords")


if __name__ == "__main__":
    every = no_text, one_review, small, five_stars, languages, seeds
    checks = {f.__name__.replace("_", "-"): f for f in every}
    for wanted in sys.argv[1:] or checks:
        checks[wanted]()
