"""How often the aspect of a personal reason is in what that user then wrote."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rgnn.model.remarks import Remarks
from rgnn.opinions.tally import Tally
from rgnn.ranking.grounds import PERSONAL, Grounds, well_founded
from rgnn.review import SIDES, Review
from rgnn.text.corpus import Corpus
from rgnn_training.evaluation.figures import standard_error
from rgnn_training.evaluation.replay import Replay
from rgnn_training.evaluation.report import Foretold, ReasonFigures

MAX_PAIRS = 5_000
METHODS = "rgnn", "top_praise", "counts"


class Outcome(NamedTuple):
    """Of one held-out pair. Where its reason names no aspect of the user's, the lists are empty."""

    user: str
    is_personal: bool
    written: list[bool]  # whether the review mentions each method's aspect
    chance: list[float]  # the share of all the held-out reviews that do


def reason_outcomes(replay: Replay, test: Sequence[Review]) -> list[Outcome]:
    """For the reason that `/explain` gives each pair, before the pair's review is known."""
    model, test = replay.model, test[:MAX_PAIRS]
    tokens, ratings = Corpus.of(model.analyser.many(test)).tokens, [r.rating for r in test]
    remarks = Remarks.read(model.opinion_reader, tokens, np.array(ratings, float))
    aspects = remarks.rows["aspect"]
    chances = np.bincount(aspects, minlength=len(model.opinion_reader.aspects)) / len(test)
    written = (aspects[start:end] for start, end in pairwise(remarks.starts))
    return [
        Outcome(review.user, is_personal, [a in theirs for a in named], chances[named].tolist())
        for review, theirs, (is_personal, named) in zip(
            test, written, _named_aspects(replay, test), strict=True
        )
    ]


def reason_figures(outcomes: Sequence[Outcome]) -> ReasonFigures | None:
    """None where fewer than two reasons named an aspect of the user's."""
    named = [outcome for outcome in outcomes if outcome.written]
    if len(named) < 2:
        return None
    users, _, written, chance = map(np.array, zip(*named, strict=True))
    leads = written[:, :1].astype(float) - written
    return ReasonFigures(
        pairs=len(outcomes),
        personal=sum(outcome.is_personal for outcome in outcomes) / len(outcomes),
        by_aspect=len(named) / len(outcomes),
        methods={
            method: Foretold(
                written=written[:, k].mean(),
                chance=chance[:, k].mean(),
                lead=leads[:, k].mean(),
                standard_error=standard_error(leads[:, k], users)[0],
            )
            for k, method in enumerate(METHODS)
        },
    )


def _named_aspects(replay: Replay, test: Sequence[Review]) -> Iterator[tuple[bool, list[int]]]:
    model, ratings = replay.model, replay.table.ratings
    numbers = {side: {id_: k for k, id_ in enumerate(ratings.ids[side])} for side in SIDES}
    by_item, shop = ratings.histories("item", model.window), replay.storefront

    @cache
    def grounds_of(user: str) -> Grounds:
        return Grounds(shop.shopper(numbers["user"][user]), shop.ranker)

    @cache
    def top_praise(item: int) -> int:
        rows, reader = by_item.of(item), model.opinion_reader
        tally = Tally.of(reader.read(replay.table.corpus.tokens.take(rows), ratings.values[rows]))
        ranked = tally.aspect[tally.ranked(1)].tolist()
        return int(next(aspect for aspect in ranked if not reader.aspects[aspect].is_fault))

    for review, predicted in zip(test, replay.predict(test).tolist(), strict=True):
        if review.user not in numbers["user"] or review.item not in numbers["item"]:
            yield False, []
            continue
        grounds, item = grounds_of(review.user), numbers["item"][review.item]
        pick = shop.candidate(item)
        [lifts] = grounds.lifts([pick])
        kind, found, _ = grounds.of(pick, lifts, pick.profile.praised, predicted)[0]
        if kind == "aspect" and found:
            praised = well_founded(pick.profile.praised, pick.profile.reviews)
            plain = grounds.shopper.cared_for(praised, pgp_weight=0)
            yield True, [found.aspect, top_praise(item), plain[0].aspect]
        else:
            yield kind in PERSONAL, []
