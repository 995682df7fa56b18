"""What beer's catalogue adds to predicted ratings.

python -m benchmarks.catalogue [reviewed new] [--reviews N]
"""

import argparse

import numpy as np

from benchmarks.real_sets import errors, load, load_catalogue
from rgnn.item import Item
from rgnn_training.evaluation.trial import ReviewSet, Trial
from rgnn_training.settings import Settings

SETTINGS = Settings(validation="random")


def reviewed(shop: ReviewSet, items: list[Item]) -> None:
    ours, biases = errors(shop, Trial(shop, shop.random_split(0), SETTINGS, items=items))
    print(f"a random split, with the catalogue: MSE ÷ biases {ours / biases:.4f}")


def new(shop: ReviewSet, items: list[Item]) -> None:
    """A tenth of the items lose their reviews, so the baseline has the user's bias alone."""
    count = len(shop.ratings.ids["item"])
    hidden = np.random.default_rng(0).permutation(count)[: count // 10]
    is_hidden = np.isin(shop.ratings.index["item"], hidden)
    trial = Trial(
        shop, (np.flatnonzero(~is_hidden), np.flatnonzero(is_hidden)), SETTINGS, items=items
    )
    ours, biases = errors(shop, trial)
    print(
        f"{len(hidden)} items with only an entry, {is_hidden.sum():,} ratings: MSE {ours:.4f}, "
        f"by the user's bias alone {biases:.4f}, ratio {ours / biases:.4f}"
    )


if __name__ == "__main__":
    checks = {check.__name__: check for check in (reviewed, new)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*")
    parser.add_argument("--reviews", type=int, help="keep so many, drawn at random")
    args, beer = parser.parse_args(), load("beer")
    kept = np.random.default_rng(0).permutation(len(beer.reviews))[: args.reviews]
    entries = load_catalogue("beer")
    for wanted in args.checks or checks:
        checks[wanted](ReviewSet.of(beer.take(kept), beer.scale), entries)
