"""The real review sets under RGNN_TEST_DATA, and the figures taken of a trial on them."""

import csv
import gzip
import os
import sys
from pathlib import Path

import numpy as np

from rgnn.files import check, check_items
from rgnn.item import Item
from rgnn.review import Review
from rgnn_training.evaluation.keywords import keyword_lifts
from rgnn_training.evaluation.replay import Replay
from rgnn_training.evaluation.trial import ReviewSet, Split, Trial


def data_file(name: str) -> Path:
    if not os.environ.get("RGNN_TEST_DATA"):
        sys.exit("Set RGNN_TEST_DATA to the folder that docs/internals/figures.md describes.")
    folder = Path(os.environ["RGNN_TEST_DATA"])
    if not (found := sorted(folder.glob(f"{name}.*"))):
        sys.exit(f"{folder} has no {name}.*; docs/internals/figures.md says how to make it.")
    return found[0]


def load(name: str) -> ReviewSet:
    with check(data_file(name)) as checked:
        return ReviewSet.of(checked.latest(), checked.scale)


def load_catalogue(name: str) -> list[Item]:
    with check_items(data_file(f"{name}-items")) as checked:
        return list(checked.items())


def authors_split(music: ReviewSet) -> Split:
    row = {(review.user, review.item): k for k, review in enumerate(music.reviews)}
    with gzip.open(data_file("music-authors-split"), "rt") as file:
        pairs = list(csv.DictReader(file))
    train, test = (
        np.array([row[pair["user"], pair["item"]] for pair in pairs if pair["part"] == part])
        for part in ("train", "test")
    )
    return train, test


def errors(data: ReviewSet, trial: Trial, streamed: bool = False) -> tuple[float, float]:
    """The model's MSE and the biases'."""
    answers = trial.stream() if streamed else trial.answer(trial.held)
    truth = data.ratings.values[answers.rows]
    ours, biases = (np.square(answers.predicted[m] - truth).mean() for m in ("rgnn", "biases"))
    return float(ours), float(biases)


def keyword_ratios(trial: Trial) -> dict[str, float]:
    return lift_ratios(trial.replay, trial.train, trial.test)


def lift_ratios(replay: Replay, train: list[Review], test: list[Review]) -> dict[str, float]:
    """Each side's keyword lift ÷ the better of TF-IDF's and frequency's."""
    lifts = keyword_lifts(replay, train, test)
    return {side: x["rgnn"] / max(x["tfidf"], x["frequency"]) for side, x in lifts.items()}
