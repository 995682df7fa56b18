"""Fitting the ranking: links and trends from all reviews, weights from held-out ones."""

from collections.abc import Callable, Iterator

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Learned
from rgnn.model.ratings import Ratings
from rgnn.ranking.approval import RECENT_SHARE, Standings, approval, is_liked
from rgnn.ranking.signals import (
    FADED,
    GENERAL,
    HISTORY,
    Interests,
    Ranker,
    attention,
    describe_items,
    fingerprint,
)
from rgnn_training.data.folds import Method
from rgnn_training.ranking.choices import Choice, Offer, likeliest_weights
from rgnn_training.ranking.links import Links
from rgnn_training.ranking.traits import Traits

# In the order of SIGNALS; quality and taste count in standard deviations of the ratings. The
# floors keep the promises that any data must keep: good items first, and text and links matter.
_DEFAULTS = np.array([0.9, 0.3, 0.3, 2.5, 0.5, 2.0])
_FLOORS = np.array([0.05, 0.0, 0.1, 0.25, 0.0, 0.1])

_PARTS, _MAX_FOLDS = 10, 4
_ENOUGH_REVIEWERS, _ENOUGH_NEWCOMERS = 1_500, 500


def fit_ranking(
    ratings: Ratings,
    written: Array,
    traits: Callable[[Array], Traits],
    standings: Standings,
    validation: Method,
    seed: int,
) -> tuple[dict[str, Array], dict[str, Learned]]:
    """The arrays for the bundle, and what was learned for each item.

    `written` is each row's `Review.written`. `traits` reads the rows that a mask allows.
    """
    rng = np.random.default_rng(seed)
    everybody: list[Choice] = []
    reviewers: list[Choice] = []
    for known, held in _folds(len(ratings), validation, rng):
        new, returning = _choices(ratings, written, traits(known), standings, known, held, rng)
        everybody += new + returning
        reviewers += returning
        if len(reviewers) >= _ENOUGH_REVIEWERS:
            break

    spread = ratings.values.std() or 1.0
    units = np.array([1, 1, spread, 1, spread, 1])
    ranker = Ranker(
        likeliest_weights(everybody, _DEFAULTS[:GENERAL], _FLOORS[:GENERAL], units[:GENERAL]),
        likeliest_weights(reviewers, _DEFAULTS, _FLOORS, units),
    )

    ids, every = ratings.ids["item"], np.ones(len(ratings), bool)
    approvals = approval(ratings.values, standings.scale)
    fingerprints = np.fromiter(map(fingerprint, ids), np.uint64)
    links = Links.of(
        ratings, approvals >= 0, fingerprints, is_liked(ratings.values, standings.scale)
    )
    faded = _faded(ratings, approvals, written, every).astype(np.float32)
    learned = {item: {FADED: faded[k : k + 1], **links.learned(k)} for k, item in enumerate(ids)}
    return ranker.to_arrays(), learned


def _folds(
    size: int, validation: Method, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Masks of the known and the held-out rows. By time, each fold goes a step further back."""
    places = np.arange(size) if validation == "time" else rng.permutation(size)
    part = places * _PARTS // size
    for fold in range(_MAX_FOLDS):
        known = part > fold if validation == "time" else part != fold
        if known.any():
            yield known, part == fold


def _faded(ratings: Ratings, approvals: Array, written: Array, known: Array) -> Array:
    """Only reviews that approve mark the time, so that a flood of poor ones ages no other."""
    clock = np.sort(written[known & (approvals > 0)])
    newer = (len(clock) - np.searchsorted(clock, written[known], side="right")) / max(len(clock), 1)
    faded = approvals[known] * (1 - np.exp(-newer / RECENT_SHARE))
    return np.bincount(ratings.index["item"][known], faded, len(ratings.ids["item"]))


def _choices(
    ratings: Ratings,
    written: Array,
    traits: Traits,
    standings: Standings,
    known: Array,
    held: Array,
    rng: np.random.Generator,
) -> tuple[list[Choice], list[Choice]]:
    """The held-out choices of some users without known reviews, and of some with them."""
    items, size = ratings.index["item"], len(ratings.ids["item"])
    scale, approvals = standings.scale, approval(ratings.values, standings.scale)
    reviews = np.bincount(items[known], minlength=size)
    means = np.bincount(items[known], ratings.values[known], size) / np.maximum(reviews, 1)
    faded = _faded(ratings, approvals, written, known)
    offer = Offer(describe_items(standings, reviews, means, faded, traits.topics), reviews, rng)
    links = Links.of(ratings, known & (approvals >= 0), np.arange(size, dtype=np.uint64))

    good = is_liked(ratings.values, scale)
    past = ratings.histories("user", len(ratings), known)
    future = ratings.histories("user", HISTORY, held & good & (reviews[items] > 0))
    nothing = np.zeros(traits.topics.shape[1])

    def choice(user: int) -> Choice:
        own = past.reviews[past.starts[user] : past.starts[user + 1]]
        liked = future.reviews[future.starts[user] : future.starts[user + 1]]
        interests = Interests(nothing, nothing, np.empty(0, np.uint64), np.empty(0))
        if len(own):
            recent = items[own[:HISTORY]]
            weights = attention(ratings.values[own[:HISTORY]], scale)
            learned = [links.learned(item) for item in recent]
            interests = Interests.of(weights, traits.topics[recent], learned, traits.tastes[user])
        return offer.choice(interests, items[own], items[liked])

    users = rng.permutation(np.flatnonzero(future.lengths))
    returning = past.lengths[users] > 0
    return (
        [choice(user) for user in users[~returning][:_ENOUGH_NEWCOMERS]],
        [choice(user) for user in users[returning][:_ENOUGH_REVIEWERS]],
    )
