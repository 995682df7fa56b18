"""Print the README's figures of quality as Markdown. docs/internals/figures.md gives the method.

python -m benchmarks.headline                    every set, with a random fifth held out
python -m benchmarks.headline music opinions     only some of them
python -m benchmarks.headline --split time       with the newest fifth held out
"""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks import labelled_opinions
from benchmarks.real_sets import errors, load, load_catalogue
from rgnn.event import Event
from rgnn.item import Item
from rgnn_training.data.folds import Method
from rgnn_training.evaluation.keywords import keyword_lifts
from rgnn_training.evaluation.reasons import reason_figures, reason_outcomes
from rgnn_training.evaluation.trial import ReviewSet, Split, Trial
from rgnn_training.ranking import measure_ranking
from rgnn_training.settings import Settings

SETS = ("music", "hotels", "beer")
WITH_CATALOGUE = {"beer"}
REVIEWED_SHARE = 0.2

Figure = tuple[str, float, float]
"""A measure's name, rgnn's value, and the baseline's."""


def from_reviews(data: ReviewSet, split: Split, settings: Settings) -> Iterator[Figure]:
    trial = Trial(data, split, settings)
    yield "Rating error (MSE) ÷ tuned biases'; lower is better", *errors(data, trial)
    for side, lifts in keyword_lifts(trial.replay, trial.train, trial.test).items():
        name = f"{side.capitalize()} keywords' lift ÷ the better of TF-IDF and frequency"
        yield name, lifts["rgnn"], max(lifts["tfidf"], lifts["frequency"])
    name = "Recommendations (NDCG@10) ÷ the better of EASE and popularity"
    yield name, *ndcg(trial, settings.validation)
    if reasons := reason_figures(reason_outcomes(trial.replay, trial.test)):
        name = "A reason's aspect is in the user's review ÷ the item's top praise is"
        yield name, reasons.methods["rgnn"].written, reasons.methods["top_praise"].written
    if settings.validation == "time":  # Streaming changes the profiles, so it comes last.
        yield "Rating error while learning ÷ refitted biases'", *errors(data, trial, streamed=True)


def from_purchases(
    data: ReviewSet, split: Split, settings: Settings, items: Sequence[Item]
) -> Figure:
    """Most training reviews lose their stars and text. The held-out reviews stay the same."""
    known, held = split
    # The draw has a stream of its own, so that it does not follow the split's.
    is_reviewed = np.random.default_rng([settings.seed, 1]).random(len(known)) < REVIEWED_SHARE
    events = [Event(r.user, r.item, "purchase", r.time) for r in data.take(known[~is_reviewed])]
    trial = Trial(data, (known[is_reviewed], held), settings, items=items, events=events)
    name = "Recommendations when four reviews in five are bare purchases, likewise"
    return name, *ndcg(trial, settings.validation)


def ndcg(trial: Trial, method: Method) -> tuple[float, float]:
    found = measure_ranking(trial.replay.storefront, trial.test, (), method)
    if found is None or found.ease is None:
        sys.exit("The set has no held-out hit, or too many items for EASE.")
    return found.rgnn, max(found.ease, found.popularity)


def measure(name: str, settings: Settings) -> dict[str, str]:
    print(f"Training twice on {name}", file=sys.stderr)
    data, items = load(name), load_catalogue(name) if name in WITH_CATALOGUE else []
    split = data.time_split() if settings.validation == "time" else data.random_split(settings.seed)
    figures = [*from_reviews(data, split, settings), from_purchases(data, split, settings, items)]
    return {row: f"{ours / base:.3f} ({ours:.4f} ÷ {base:.4f})" for row, ours, base in figures}


def print_table(columns: Mapping[str, Mapping[str, str]]) -> None:
    print("| |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for row in dict.fromkeys(row for cells in columns.values() for row in cells):
        print("|", " | ".join([row, *(cells.get(row, "") for cells in columns.values())]), "|")
    print(flush=True)


def main() -> None:
    every = (*SETS, "opinions")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=every, help=f"any of {', '.join(every)}")
    parser.add_argument("--split", choices=["random", "time"], default="random")
    parser.add_argument("--seed", type=int, default=0, help="It draws the split and the weights.")
    given = parser.parse_args()
    if unknown := set(given.sets) - set(every):
        parser.error(f"{min(unknown)} is not one of {', '.join(every)}")

    settings = Settings(validation=given.split, seed=given.seed)
    if names := [name for name in SETS if name in given.sets]:
        print_table({name: measure(name, settings) for name in names})
    if "opinions" in given.sets:
        sets = labelled_opinions.SETS
        print_table({name: labelled_opinions.measure(name, given.seed) for name in sets})


if __name__ == "__main__":
    main()
