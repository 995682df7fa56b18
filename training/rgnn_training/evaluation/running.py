"""A whole evaluation: several random splits, and a time split."""

from collections.abc import Sequence

import numpy as np

from rgnn.errors import TooFewReviewsError
from rgnn.event import Event
from rgnn.item import Item
from rgnn.progress import Progress, silent
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_training.data.folds import Method, usable_method
from rgnn_training.evaluation.events import EventSet, EventSplit
from rgnn_training.evaluation.figures import compare, mean_lifts, mean_ranking
from rgnn_training.evaluation.keywords import keyword_lifts
from rgnn_training.evaluation.reasons import reason_figures, reason_outcomes
from rgnn_training.evaluation.report import Report
from rgnn_training.evaluation.trial import ReviewSet, Split, Trial, cut
from rgnn_training.evaluation.verdict import verdict
from rgnn_training.ranking import RankingFigures, measure_ranking
from rgnn_training.settings import Settings

MIN_RECORDS = 100
"""Ratings are judged on no fewer reviews, and lists alone on no fewer purchases."""


def evaluate(
    reviews: Sequence[Review],
    scale: Scale,
    settings: Settings,
    seeds: int = 3,
    progress: Progress = silent,
    *,
    items: Sequence[Item] = (),
    events: Sequence[Event] = (),
) -> Report:
    """Train on `seeds` random splits, and on a time split if the records have dates."""
    purchases = [event.happened for event in events if event.type == "purchase"]
    if max(len(reviews), len(purchases)) < MIN_RECORDS:
        raise TooFewReviewsError(
            f"evaluating needs at least {MIN_RECORDS} reviews or as many purchases, and there are "
            f"{len(reviews)} and {len(purchases)}"
        )
    data, activity = ReviewSet.of(reviews, scale), EventSet.of(events, items)
    judges_ratings = len(reviews) >= MIN_RECORDS
    times = np.sort([review.written for review in reviews] if judges_ratings else purchases)
    dated = usable_method("time", times[::-1]) == "time"

    def run(
        number: int, method: Method, split: Split, acts: EventSplit
    ) -> tuple[Trial, RankingFigures | None]:
        def named(stage: str, done: int, total: int | None) -> None:
            progress(f"Split {number + 1} of {seeds + dated}: {stage}", done, total)

        own = settings.model_copy(update={"validation": method, "seed": settings.seed + number})
        trial = Trial(data, split, own, named, items=items, events=acts.train)
        return trial, measure_ranking(trial.replay.storefront, trial.test, acts.test, method)

    answers, lifts, rankings, outcomes = [], [], [], []
    for number in range(seeds):
        split = data.random_split(settings.seed + number)
        acts = activity.random_split(settings.seed + number, *map(data.take, split))
        trial, lists = run(number, "random", split, acts)
        rankings.append(lists)
        if judges_ratings:
            answers.append(trial.answer(trial.held))
            lifts.append(keyword_lifts(trial.replay, trial.train, trial.test))
            outcomes += reason_outcomes(trial.replay, trial.test)
    splits, lists = {"random": compare(answers, data.ratings)} if judges_ratings else {}, None
    if dated:
        moment = int(cut(times)[1][0])
        split = data.time_split() if judges_ratings else data.split_at(moment)
        trial, lists = run(seeds, "time", split, activity.time_split(moment, data.take(split[1])))
        if judges_ratings:
            splits["frozen"] = compare([trial.answer(trial.held)], data.ratings)
            splits["streamed"] = compare([trial.stream()], data.ratings)
    keywords, ranking, by_time = mean_lifts(lifts), mean_ranking(rankings), mean_ranking([lists])
    return Report(
        reviews=len(reviews),
        events=len(events),
        users=len({event.user for event in events}.union(data.ratings.ids["user"])),
        items=len({record.item for records in (reviews, items, events) for record in records}),
        scale=scale,
        settings=settings,
        splits=splits,
        keywords=keywords,
        ranking=ranking,
        ranking_by_time=by_time,
        reasons=reason_figures(outcomes),
        verdict=verdict(splits, keywords, ranking, by_time),
    )
