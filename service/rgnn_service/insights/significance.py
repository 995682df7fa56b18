"""Fisher's exact test for many tables at once, and the control of false discoveries among them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array, rows_of, starts_of

FALSE_DISCOVERY_RATE = 0.05
MIN_REVIEWERS = 3
MIN_GROWTH = 1.25
"""In a large shop, a change that is too small to matter can still be beyond chance."""

_LONGEST_TAIL = 200  # In a rise, each outcome is at most 1 / MIN_GROWTH as likely as the last.


@dataclass(frozen=True, slots=True)
class Tables:
    """One row a test: of some `reviews`, so many are `recent`, and so many are `complaints`.

    An outcome is how many of the complaints are recent.
    """

    reviews: Array
    recent: Array
    complaints: Array
    family: Array
    """Every family of tests has an equal share of the false discoveries."""

    def take(self, rows: Array) -> Self:
        columns = self.reviews, self.recent, self.complaints, self.family
        return type(self)(*(column[rows] for column in columns))

    def least_rise(self) -> Array:
        """The smallest outcome that counts as a rise. Without earlier reviews, none does."""
        recent, earlier = MIN_GROWTH * self.recent, self.reviews - self.recent
        grown = np.floor(self.complaints * recent / (recent + earlier)).astype(np.int64) + 1
        return np.asarray(grown.clip(MIN_REVIEWERS))

    def chance_of(self, outcomes: Array) -> Array:
        """The hypergeometric probability of just this outcome, if dates did not matter."""
        log_factorial = np.log(np.arange(self.reviews.max(initial=0) + 1).clip(1)).cumsum()

        def log_choose(n: Array, k: Array) -> Array:
            return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

        ways = log_choose(self.recent, outcomes)
        ways += log_choose(self.reviews - self.recent, self.complaints - outcomes)
        return np.asarray(np.exp(ways - log_choose(self.reviews, self.complaints)))

    def chances_from(self, outcomes: Array) -> tuple[Array, Array]:
        """The row and the chance of each possible outcome that is at least so large."""
        starts = starts_of(
            (np.minimum(self.recent, self.complaints) - outcomes + 1).clip(0, _LONGEST_TAIL)
        )
        places, rows = rows_of(starts, np.arange(len(outcomes)))
        return rows, self.take(rows).chance_of(outcomes[rows] + places - starts[rows])

    def p_values(self, outcomes: Array) -> Array:
        return np.bincount(*self.chances_from(outcomes), len(outcomes))


def expected_by_chance(seen: Tables, outcomes: Array, every: Tables, copies: Array) -> Array:
    """For each rise, how many as unlikely would be found in all the tests by chance alone.

    Small counts have few outcomes, and most of them none that is unlikely. So the chances of the
    outcomes are summed, where Bonferroni's bound would count each test in full.
    """
    observed, expected = seen.chance_of(outcomes), np.zeros(len(outcomes))
    rows, chances = every.chances_from(every.least_rise())
    families = np.unique(every.family[rows])
    for family in families:
        own = np.flatnonzero(every.family[rows] == family)
        own = own[np.argsort(chances[own])]
        sums = np.append(0, np.cumsum(chances[own] * copies[rows[own]]))
        chosen = seen.family == family
        # The margin keeps rounding from hiding an outcome that is just as unlikely.
        expected[chosen] = sums[chances[own].searchsorted(observed[chosen] * (1 + 1e-6), "right")]
    return np.maximum(expected, observed) * len(families)


def discoveries(expected: Array) -> Array:
    """The rows that the Benjamini-Hochberg procedure keeps, the surest first."""
    order = np.argsort(expected, kind="stable")
    passing = np.flatnonzero(expected[order] <= FALSE_DISCOVERY_RATE * np.arange(1, len(order) + 1))
    return order[: passing[-1] + 1 if len(passing) else 0]
