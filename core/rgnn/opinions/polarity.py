"""What each word says for or against, in log-odds."""

from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.clauses import Clauses
from rgnn.opinions.terms import look_up, places
from rgnn.text.cues import MILD, STRONG, Cue

_UNREAL = 0.25  # "If it were good" and "is it good?" say little of what is.


@dataclass(frozen=True, slots=True)
class Polarity:
    terms: Array  # [terms], sorted
    weights: Array  # [terms, 2]: what the shop's stars add to the lists, plain and denied
    adjectives: Array  # sorted terms

    def of(self, clauses: Clauses) -> Array:
        """[tokens]"""
        terms = clauses.tokens.column("term")
        learned = look_up(self.terms, self.weights, terms)
        learned = np.where(clauses.denied, learned[:, 1], learned[:, 0])
        return np.asarray(listed_polarity(clauses) + learned * np.where(clauses.unreal, _UNREAL, 1))

    def describes(self, clauses: Clauses) -> Array:
        """[tokens]: it is an adjective."""
        known = places(self.adjectives, clauses.tokens.column("term")) >= 0
        return np.asarray(known | clauses.has(Cue.ADJECTIVE))


def listed_polarity(clauses: Clauses) -> Array:
    """[tokens]: what the language's lists and its grammar say, before any learning."""
    plain, denied = clauses.tokens.column("polarity").T
    polarity = np.where(clauses.denied, denied, plain)
    excessive = clauses.follows(clauses.has(Cue.EXCESS)) & ~clauses.has(Cue.MARK | Cue.CONJUNCTION)
    polarity[excessive & ~clauses.denied] = -STRONG
    # A negator that denies no judgement mostly says that something is missing.
    idle = clauses.has(Cue.NEGATOR | Cue.LATE_NEGATOR)
    idle[clauses.negator[clauses.denied & (polarity != 0)]] = False
    polarity[idle] = -MILD
    return np.asarray(polarity * np.where(clauses.unreal, _UNREAL, 1))
