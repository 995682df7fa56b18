"""What each word says for or against, in log-odds."""

from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.clauses import Clauses
from rgnn.opinions.terms import look_up, places
from rgnn.text.cues import MILD, STRONG, UNREAL, Cue

_DENIED_VERB = -1.5  # "It does not open" complains, unless the stars are high.


@dataclass(frozen=True, slots=True)
class Polarity:
    terms: Array  # [terms], sorted
    weights: Array  # [terms, 2]: what the shop's stars add to the lists, plain and denied
    adjectives: Array  # sorted terms

    def of(self, clauses: Clauses) -> Array:
        """[tokens]"""
        terms, place = clauses.tokens.terms
        learned = look_up(self.terms, self.weights, terms)[place, clauses.denied.astype(int)]
        learned = learned * np.where(clauses.unreal, UNREAL, 1)
        return np.asarray(listed_polarity(clauses) + learned)

    def describes(self, clauses: Clauses) -> Array:
        """[tokens]: it is an adjective."""
        terms, place = clauses.tokens.terms
        return np.asarray((places(self.adjectives, terms) >= 0)[place] | clauses.has(Cue.ADJECTIVE))


def listed_polarity(clauses: Clauses) -> Array:
    """[tokens]: what the language's lists and its grammar say, before any learning."""
    plain, denied, wished = clauses.tokens.column("polarity").T
    polarity = np.select([clauses.denied, clauses.unreal], [denied, wished], plain)
    has_subject = clauses.follows(clauses.has(Cue.SUBJECT | Cue.INTENSIFIER | Cue.NEGATOR))
    polarity[clauses.has(Cue.NEEDS_SUBJECT) & ~has_subject] = 0

    excessive = (clauses.excess != 0) & ~clauses.has(Cue.MARK | Cue.CONJUNCTION)
    polarity[excessive & ~clauses.denied & ~clauses.unreal] = -STRONG
    polarity[excessive & clauses.denied & (plain < STRONG)] = MILD  # It is "not too big".

    # "Hard to beat" praises, as "can't beat" does.
    is_hard = (polarity < 0) & clauses.precedes(
        clauses.has(Cue.PLACE) & clauses.precedes(denied >= STRONG)
    )
    polarity[is_hard] = STRONG

    # A negator that denies no judgement mostly says that something is missing.
    idle = clauses.has(Cue.NEGATOR | Cue.LATE_NEGATOR) & ~clauses.unreal
    of_verb = clauses.has(Cue.VERB_NEGATOR | Cue.LATE_NEGATOR)
    echoes = np.flatnonzero(idle & clauses.denied & of_verb[clauses.negator])
    idle[clauses.negator[clauses.denied & (polarity != 0)]] = False
    # "Ne" and "pas" are one negation, which is idle only if both are.
    idle[echoes] &= idle[clauses.negator[echoes]]
    idle[clauses.negator[echoes]] = False
    polarity[idle] = np.where(of_verb[idle], _DENIED_VERB, -MILD)
    return np.asarray(polarity)
