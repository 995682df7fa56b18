"""The things that a shop's reviewers judge, and where a text names them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.clauses import Clauses, before
from rgnn.opinions.terms import paired, places
from rgnn.text.cues import Cue


@dataclass(frozen=True, slots=True)
class Aspect:
    name: str  # As most reviewers write it.
    article: str  # The definite article that they put before it, if any.
    lang: str
    key: int  # Of its head word, and so of its node in a review graph.
    is_fault: bool  # It is bad in itself, as noise is.


class Mentions(NamedTuple):
    aspect: Array
    first: Array  # The number of its first token.
    last: Array

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))


@dataclass(frozen=True, slots=True)
class AspectIndex:
    """An aspect's number is its place in `terms`."""

    terms: Array  # [aspects], sorted: of one word, or of a pair
    salience: Array  # [aspects]: how surely it is an aspect, from 0 to 1

    def find(self, clauses: Clauses, adjective: Array) -> Mentions:
        tokens = clauses.tokens
        terms, place = tokens.terms
        aspect, first = places(self.terms, terms)[place], clauses.index.copy()
        salience = np.append(self.salience, -1)

        left, right = word_pairs(clauses)
        named = places(self.terms, paired(terms[place[left]], terms[place[right]]))
        left, right, named = left[named >= 0], right[named >= 0], named[named >= 0]
        apart = left > np.append(-1, right[:-1])  # Of two names that share a word, the first wins.
        left, right, named = left[apart], right[apart], named[apart]
        aspect[left], aspect[right], first[right] = -1, named, left

        last = np.flatnonzero(aspect >= 0)
        aspect, first = aspect[last], first[last]
        # "Pool area" is one mention, of whichever word is more often judged.
        touches = (first == before(last) + 1) & ~tokens.opens[first]
        weight = salience[aspect] + (first < last)
        outweighed = touches & (weight < before(weight))
        outweighed[:-1] |= touches[1:] & ~outweighed[1:]
        kept = ~outweighed & ~_is_other_use(clauses, adjective)[first]
        return Mentions(aspect[kept], first[kept], last[kept])


def _is_other_use(clauses: Clauses, adjective: Array) -> Array:
    """[tokens]: "Hyde Park" is a name, "these strings" are the item, and "I feel" is a verb."""
    capitalised = clauses.has(Cue.CAPITALISED)
    # "Great Location" is only a heading, unlike "Buenos Aires".
    names = capitalised & clauses.has(Cue.KEYWORD) & (~adjective | clauses.has(Cue.HEAD_FIRST))
    person = clauses.has(Cue.SUBJECT) & clauses.has(Cue.VAGUE)
    introduced = clauses.follows(person | clauses.has(Cue.DEMONSTRATIVE))
    return np.asarray(introduced | capitalised & clauses.follows(names))


def word_pairs(clauses: Clauses) -> tuple[Array, Array]:
    """The tokens of each two words that could be one name: "front desk", "ease of use"."""
    link = clauses.has(Cue.LINK)
    word = ~clauses.has(Cue.MARK) & ~link
    linked = clauses.follows(link & clauses.follows(word))
    right = np.flatnonzero(word & clauses.has(Cue.KEYWORD) & (linked | clauses.follows(word)))
    return right - 1 - linked[right], right
