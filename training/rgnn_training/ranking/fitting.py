"""Fitting the ranking: each product's past from all the activity, weights from held-out choices."""

from collections.abc import Callable
from itertools import islice
from math import inf

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.model.profile import Learned
from rgnn.partitions.workers import IN_PROCESS, Workers
from rgnn.ranking.approval import Standings, approval, is_liked
from rgnn.ranking.grounds import POPULAR
from rgnn.ranking.history import Relation
from rgnn.ranking.items import GENERAL
from rgnn.ranking.learned import OTHER_BUYERS, as_learned
from rgnn.ranking.shopper import SEVERAL
from rgnn.ranking.signals import SIGNALS, Ranker
from rgnn.scale import Scale
from rgnn_training.data.folds import Method
from rgnn_training.ranking.activity import Activity
from rgnn_training.ranking.audience import Entries
from rgnn_training.ranking.choices import Choice, held_out_choices
from rgnn_training.ranking.summary import Summary, matrix_of
from rgnn_training.ranking.traits import Traits
from rgnn_training.ranking.weights import affordable_mix, likeliest_weights

# In the order of SIGNALS; quality and taste count in standard deviations of the ratings. The
# floors keep the promises that any data must keep: good items first, and text and links matter.
# A category may count against an item, in a shop whose buyers need one of each kind.
_DEFAULTS = np.array([0.9, 0.3, 0.3, 3.0, 0.5, 1.5, 1.5, 0.5, 0.2])
_FLOORS = np.array([0.05, 0.0, 0.1, 0.25, 0.0, 0.25, 0.1, 0.0, -np.inf])

_MAX_FOLDS = 4
_ENOUGH_CHOICES = 3_000

_POPULAR = 2.0  # A popular product has at least this many times the average one's amount.
_LEADERS = 100


def fit_ranking(
    activity: Activity,
    traits: Callable[[Array], Traits],
    entries: Entries,
    standings: Standings,
    validation: Method,
    seed: int,
    workers: Workers = IN_PROCESS,
) -> tuple[dict[str, Array], dict[str, Learned]]:
    """The arrays for the bundle, and what was learned for each item.

    `traits` reads the reviews that a mask allows.
    """
    rng = np.random.default_rng(seed)

    def summarise(known: Array) -> tuple[Summary, Array]:
        topics, tastes = traits(known[activity.pair_of_review])
        return Summary.of(activity, known, topics, entries, standings, workers), tastes

    ranker = _fit_ranker(activity, summarise, standings.scale, validation, rng)
    summary, _ = summarise(np.ones(len(activity.pairs), bool))
    arrays = ranker.to_arrays() | summary.prospects.to_arrays()
    arrays[POPULAR] = _thresholds(activity, summary, validation)
    return arrays, _learned(activity, summary, entries, standings.scale, workers)


def _fit_ranker(
    activity: Activity,
    summarise: Callable[[Array], tuple[Summary, Array]],
    scale: Scale,
    validation: Method,
    rng: np.random.Generator,
) -> Ranker:
    everybody: list[Choice] = []
    returning: list[Choice] = []
    for known, held in islice(activity.folds(validation, rng), _MAX_FOLDS):
        if not known.any():
            continue
        choices = held_out_choices(activity, *summarise(known), scale, known, held, rng)
        everybody += choices
        returning += (choice for choice in choices if choice.had is not None)
        if len(returning) >= _ENOUGH_CHOICES:
            break

    values, units = activity.reviews.ratings.values, np.ones(len(_DEFAULTS))
    spread = values.std() if len(values) else 0
    units[[SIGNALS.index("quality"), SIGNALS.index("taste")]] = spread or 1
    general = likeliest_weights(everybody, _DEFAULTS[:GENERAL], _FLOORS[:GENERAL], units[:GENERAL])
    personal = likeliest_weights(returning, _DEFAULTS, _FLOORS, units)
    return Ranker(general, personal, np.array(affordable_mix(returning, personal)))


def _thresholds(activity: Activity, summary: Summary, validation: Method) -> Array:
    """As POPULAR has them. Without dates to go by, there is no trend."""
    chosen = summary.past["choosers"] > 0
    buyers = activity.total(activity.occasions > 0)[chosen]
    recent = np.expm1(summary.described.signals[chosen, 1])
    return np.array([_standing_out(buyers), _standing_out(recent) if validation == "time" else inf])


def _standing_out(amounts: Array) -> float:
    """In a large catalogue the average is low, and thousands of products would have twice that."""
    last_leader = np.sort(amounts)[-_LEADERS] if len(amounts) > _LEADERS else 0
    return float(max(_POPULAR * amounts.sum() / max(len(amounts), 1), last_leader, SEVERAL))


def _learned(
    activity: Activity, summary: Summary, entries: Entries, scale: Scale, workers: Workers
) -> dict[str, Learned]:
    values = activity.pairs.values
    is_chosen = (activity.relations >= Relation.PURCHASE) & ~(approval(values, scale) < 0)
    is_chosen &= activity.credence == 1
    is_fan = is_chosen & (np.isnan(values) | is_liked(values, scale))
    fans, choosers = (matrix_of(activity, m, np.ones(len(values))) for m in (is_fan, is_chosen))
    rows = np.flatnonzero(is_chosen)
    ones = np.ones(len(rows), np.float32), activity.products[rows], np.arange(len(rows) + 1)
    choices = sp.csr_array(ones, (len(rows), len(activity.fingerprints)))
    links = summary.links.counted(fans, choosers, workers)
    links = links.ordered(activity.orders[:, rows], choices, workers)

    past = summary.past[activity.product_of]
    past["faded_approval"] = summary.faded_approval
    past["other_demand"] -= activity.buyers
    past["outlook"], past["entry"] = summary.outlooks, entries.digests
    learned = {
        item: as_learned(past[k : k + 1]) | links.learned(product, activity.fingerprints)
        for k, (item, product) in enumerate(zip(activity.items, activity.product_of, strict=True))
    }
    others = activity.total(activity.occasions > 0)[activity.product_of] - activity.buyers
    for k in np.flatnonzero(others):
        learned[activity.items[k]][OTHER_BUYERS] = others[k : k + 1].astype(np.int32)
    return learned
