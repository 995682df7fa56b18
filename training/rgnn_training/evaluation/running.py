"""A whole evaluation: several random splits, and a time split."""

from collections.abc import Sequence

import numpy as np

from rgnn.errors import TooFewReviewsError
from rgnn.progress import Progress, silent
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_training.data.folds import Method, usable_method
from rgnn_training.evaluation.figures import compare, mean_lifts, mean_ranking
from rgnn_training.evaluation.keywords import keyword_lifts
from rgnn_training.evaluation.reasons import reason_figures, reason_outcomes
from rgnn_training.evaluation.report import Report
from rgnn_training.evaluation.trial import ReviewSet, Split, Trial
from rgnn_training.evaluation.verdict import verdict
from rgnn_training.ranking import measure_ranking
from rgnn_training.settings import Settings

MIN_REVIEWS = 100


def evaluate(
    reviews: Sequence[Review],
    scale: Scale,
    settings: Settings,
    seeds: int = 3,
    progress: Progress = silent,
) -> Report:
    """Train on `seeds` random splits, and on a time split if the reviews have dates."""
    if len(reviews) < MIN_REVIEWS:
        raise TooFewReviewsError(
            f"evaluating needs at least {MIN_REVIEWS} reviews, and there are {len(reviews)}"
        )
    data = ReviewSet.of(reviews, scale)
    dated = usable_method("time", np.array([review.written for review in data.reviews])) == "time"

    def run(number: int, method: Method, split: Split) -> Trial:
        def named(stage: str, done: int, total: int | None) -> None:
            progress(f"Split {number + 1} of {seeds + dated}: {stage}", done, total)

        own = settings.model_copy(update={"validation": method, "seed": settings.seed + number})
        return Trial(data, split, own, named)

    answers, lifts, rankings, outcomes = [], [], [], []
    for number in range(seeds):
        trial = run(number, "random", data.random_split(settings.seed + number))
        replay, parts = trial.replay, (trial.train, trial.test)
        answers.append(trial.answer(trial.held))
        lifts.append(keyword_lifts(replay, *parts))
        rankings.append(
            measure_ranking(replay.model, replay.learned["item"], replay.profiles, *parts)
        )
        outcomes += reason_outcomes(replay, trial.test)
    splits = {"random": compare(answers, data.ratings)}
    if dated:
        trial = run(seeds, "time", data.time_split())
        splits["frozen"] = compare([trial.answer(trial.held)], data.ratings)
        splits["streamed"] = compare([trial.stream()], data.ratings)
    keywords, ranking = mean_lifts(lifts), mean_ranking(rankings)
    return Report(
        reviews=len(reviews),
        users=len(data.ratings.ids["user"]),
        items=len(data.ratings.ids["item"]),
        scale=scale,
        settings=settings,
        splits=splits,
        keywords=keywords,
        ranking=ranking,
        reasons=reason_figures(outcomes),
        verdict=verdict(splits, keywords, ranking),
    )
