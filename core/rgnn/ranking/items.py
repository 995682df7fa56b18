"""Items as ranking sees them: a row of numbers for each."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array, unit
from rgnn.model.entry_terms import EntryTerms
from rgnn.model.profile import Learned, Profile, table
from rgnn.model.runtime import Model
from rgnn.ranking.approval import Standings
from rgnn.ranking.learned import TOPICS, pasts
from rgnn.ranking.prospects import Entry, Prospects, digests, shelves
from rgnn.ranking.standing import credited

GENERAL = 3
"""The first signals are the same for everybody."""

TOPIC_COLUMNS = slice(GENERAL, GENERAL + TOPICS)
AUDIENCE_COLUMNS = slice(GENERAL + TOPICS, None)
BRAND, CATEGORY = range(2)

# An item starts with these shares of the demand for those like it, in all and as recent demand.
_PROMISE, _RECENT_PROMISE = 0.3, 0.1
_AUDIENCE_DAMPING = 3.0
_CONTEXT = 4.0  # What an item's choosers chose foretells more than its own words do.
_SUBSTITUTE_LIKENESS = 0.6  # In a varied shop, one pair of items in a hundred has this cosine.
_CATEGORY_LIKENESS = 0.25


class Described(NamedTuple):
    signals: Array  # [items, GENERAL + TOPICS + AUDIENCE]; its topic is blended with its context
    topics: Array  # [items, TOPICS]: from the item's own words alone
    shelves: Array  # [items, 2]

    def take(self, rows: Array | slice | list[int]) -> Self:
        return type(self)(*(column[rows] for column in self))

    @property
    def disliked(self) -> Array:
        """Whether each item's poor ratings outweigh its good ones and its buyers."""
        return self.signals[:, 0] < 0

    def substitutes(self, others: Self) -> Array:
        """[items, others]: whether the one could replace the other.

        Their words must be alike: less so within a category, and more so across categories.
        """
        ours, theirs = self.shelves[:, CATEGORY, None], others.shelves[:, CATEGORY]
        both_filed = (ours != 0) & (theirs != 0)
        same = both_filed & (ours == theirs)
        likeness = self.topics @ others.topics.T
        wordless = likeness == 0
        likeness += _CATEGORY_LIKENESS * (2.0 * same - both_filed)
        return np.asarray((likeness >= _SUBSTITUTE_LIKENESS) | (same & wordless))


class Evidence(NamedTuple):
    """What is known of some items. Each array has one row for each."""

    reviews: Array
    mean_ratings: Array
    buyers: Array
    topics: Array
    past: Array  # of PAST_RECORD
    shelves: Array


def describe_items(standings: Standings, evidence: Evidence) -> Described:
    reviews, mean_ratings, buyers, topics, past, _ = evidence
    demand = np.maximum(buyers + past["other_demand"], 0)
    recent = np.maximum(demand - past["faded_demand"], 0)
    # Being like other items counts for nothing once reviewers have spoken against this one.
    promise = past["outlook"]["demand"] * ~standings.is_poor(reviews, mean_ratings)
    general = standings.signals(
        reviews,
        mean_ratings,
        past["faded_approval"],
        demand + _PROMISE * promise,
        recent + _RECENT_PROMISE * promise * (1 - past["age"]),
    )
    blended = unit(topics * ((reviews + 1) / (reviews + 3))[:, None] + _CONTEXT * past["context"])
    own = (past["choosers"] / (past["choosers"] + _AUDIENCE_DAMPING))[:, None]
    audience = own * past["audience"] + (1 - own) * past["outlook"]["audience"]
    signals = np.hstack([general, blended, audience], dtype=np.float32)
    return Described(signals, topics, evidence.shelves)


def describe_profiles(
    model: Model,
    profiles: Sequence[Profile],
    mean_ratings: Array,
    buyers: Array,
    learned: Sequence[Learned | None],
    entries: Sequence[Entry],
) -> Described:
    """As `describe_items`, for one or more items under a trained model."""
    past, filled = pasts(learned).copy(), [entry.filled() for entry in entries]
    # Reading an entry takes long, so only those that training did not read are.
    changed = np.flatnonzero(digests(filled) != past["entry"])
    if len(changed):
        terms = EntryTerms.of([filled[k] for k in changed], model.analyser)
        past["outlook"][changed] = Prospects.from_arrays(model.bundle.arrays)(terms)
    reviews, means = credited(profiles, mean_ratings, model.scale)
    evidence = Evidence(reviews, means, buyers, table(profiles)["topic"], past, shelves(filled))
    return describe_items(Standings.of(model.bundle.manifest), evidence)
