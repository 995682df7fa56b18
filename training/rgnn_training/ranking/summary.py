"""All that ranking learns about each product from some of a shop's activity."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array, unit
from rgnn.partitions.workers import Workers
from rgnn.ranking.approval import RECENT_SHARE, Standings, approval
from rgnn.ranking.history import Relation
from rgnn.ranking.items import CATEGORY, Described, Evidence, describe_items
from rgnn.ranking.learned import PAST_RECORD
from rgnn.ranking.prospects import Prospects
from rgnn.ranking.shopper import SEVERAL
from rgnn_training.ranking.activity import Activity
from rgnn_training.ranking.audience import Entries, audiences, contexts, fit_prospects
from rgnn_training.ranking.links import Links

_USER_WINDOW = 500  # A user's pairs of products grow with the square of this.
# For each Relation: what it says about a link, and how many buyers it counts as.
_INTEREST = np.array([0, 0.2, 0.5, 1, 1])
_DEMAND = np.array([0, 0.05, 0.25, 0, 0])

_BOUGHT_AGAIN = 0.12  # A few in a hundred buy even a durable thing twice, as a gift.
_ENOUGH_BUYERS = 20
_NEARLY_ALL = 0.8


@dataclass(frozen=True, slots=True)
class Summary:
    """Each array has one row a product, but where it says otherwise."""

    past: Array
    faded_approval: Array  # [items]: variants keep their own reviews
    outlooks: Array  # [items]
    described: Described
    links: Links
    prospects: Prospects

    @classmethod
    def of(
        cls,
        activity: Activity,
        known: Array,
        item_topics: Array,
        entries: Entries,
        standings: Standings,
        workers: Workers,
    ) -> Self:
        """From the pairs that the mask `known` allows."""
        scale, say = standings.scale, _say(activity, known)
        # A pair without a review has an approval of NaN.
        counted = known & ~(approval(activity.pairs.values, scale) < 0)
        chosen = matrix_of(activity, counted, say * _INTEREST[activity.relations])
        # These take most memory, so they come before the other columns of a large shop exist.
        links, audience = Links.of(chosen, workers), audiences(chosen)

        ratings, written, credence = activity.reviews
        credence = credence * known[activity.pair_of_review]
        approvals = credence * approval(ratings.values, scale)
        of_review, size = activity.product_of[ratings.index["item"]], len(activity.fingerprints)
        reviews = np.bincount(of_review, credence, size)
        sums = np.bincount(of_review, credence * ratings.values, size)
        means = np.where(reviews > 0, sums / np.maximum(reviews, 1e-9), standings.mean)

        # Only approval marks the time, so that a flood of poor reviews ages nothing else.
        marks = known & ~(approval(activity.pairs.values, scale) <= 0)
        marks &= (activity.relations >= Relation.PURCHASE) & (activity.credence == 1)
        clock = np.sort(activity.happened[marks])
        faded = approvals * _fading(clock, written)
        fading = _fading(clock, activity.happened)
        demand = known * say * np.where(activity.occasions > 0, 1, _DEMAND[activity.relations])
        topics = _product_topics(activity, item_topics, credence)

        past = np.zeros(size, PAST_RECORD)
        past["faded_approval"] = np.bincount(of_review, faded, size)
        past["other_demand"] = activity.total(demand)
        past["faded_demand"] = activity.total(demand * fading)
        np.maximum.at(past["age"], activity.products[known], fading[known])
        past["choosers"] = chosen.sum(axis=0)
        past["again"] = _again(activity, known, entries.shelves[:, CATEGORY])
        past["audience"], past["context"] = audience, contexts(chosen, topics)

        won = np.maximum(np.bincount(of_review, approvals, size), 0) + past["other_demand"]
        prospects = fit_prospects(entries, won, past["choosers"], past["audience"].astype(float))
        outlooks = prospects(entries.terms)
        past["outlook"] = outlooks[entries.leading]
        evidence = Evidence(reviews, means, np.zeros(size), topics, past, entries.shelves)
        described = describe_items(standings, evidence)
        by_item = np.bincount(ratings.index["item"], faded, len(activity.items))
        return cls(past, by_item, outlooks, described, links, prospects)


def matrix_of(activity: Activity, among: Array, weights: Array) -> sp.csr_array:
    """[users, products]: the weights of each user's newest pairs among those that a mask allows."""
    histories = activity.pairs.histories("user", _USER_WINDOW, among)
    rows, shape = histories.reviews, (len(histories), len(activity.fingerprints))
    entries = (weights * activity.credence)[rows], activity.products[rows], histories.starts
    return sp.csr_array(entries, shape)


def _say(activity: Activity, known: Array) -> Array:
    """[pairs]: how far each counts, from 0 to 1.

    Views and carts cost nothing. So those of users who never bought or reviewed anything weigh,
    all together, no more than a product's buyers and reviewers and one besides.
    """
    is_choice = known & (activity.relations >= Relation.PURCHASE)
    weights = is_choice * activity.credence
    is_free = np.bincount(activity.users, weights)[activity.users] < 1
    is_free &= known & ~is_choice
    free, most = (
        activity.total(is_free * _INTEREST[activity.relations]),
        activity.total(weights) + 1,
    )
    return np.where(is_free, (most / (most + free))[activity.products], 1)


def _fading(clock: Array, times: Array) -> Array:
    """How far each time has faded, from 0 to 1, by the share of the clock that is newer."""
    newer = (len(clock) - np.searchsorted(clock, times, side="right")) / max(len(clock), 1)
    return np.asarray(1 - np.exp(-newer / RECENT_SHARE))


def _product_topics(activity: Activity, item_topics: Array, credence: Array) -> Array:
    """The mean of a product's variants, in which those with more reviews count for more."""
    items = np.arange(len(activity.items))
    weights = np.bincount(activity.reviews.ratings.index["item"], credence, len(items)) + 1
    shape = len(activity.fingerprints), len(items)
    members = sp.csr_array((weights, (activity.product_of, items)), shape)
    return unit(members @ item_topics).astype(np.float32)


def _again(activity: Activity, known: Array, categories: Array) -> Array:
    """The share of a product's buyers who bought it on another day too, where that is usual.

    A product with few buyers goes by its category, if nearly all of that is bought again.
    """
    buyers, repeaters = (activity.total(known & (activity.occasions > n)) for n in (0, 1))
    is_judged = buyers >= _ENOUGH_BUYERS
    is_rebought = (repeaters >= SEVERAL) & (repeaters >= _BOUGHT_AGAIN * buyers)
    _, category = np.unique(categories, return_inverse=True)

    def in_category(values: Array) -> Array:
        return np.asarray(np.bincount(category, values)[category] * (categories != 0))

    follows = in_category(is_rebought) >= _NEARLY_ALL * in_category(is_judged | is_rebought).clip(1)
    usual = in_category(repeaters) / in_category(buyers).clip(1)
    borrowed = np.maximum(usual, _BOUGHT_AGAIN) * (follows & ~is_judged)
    return np.asarray(np.where(is_rebought, repeaters / buyers.clip(1), borrowed))
