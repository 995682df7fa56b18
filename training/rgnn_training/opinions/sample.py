"""The reviews that opinions are learned from, and counts of their terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.clauses import Clauses
from rgnn.partitions.parts import Part
from rgnn.text.cues import Cue
from rgnn.text.tokens import TokenTable

SEVERAL = 3
"""So many different reviewers must use a word before it is learned or shown."""

DAMPING = 10
"""A word needs about so many uses before what they show is trusted."""

_ARTICLE_SHARE = 0.005  # With fewer among its words, a language has no articles.


class Drawn(NamedTuple):
    """One part's reviews in the sample."""

    rows: Array
    tokens: TokenTable
    authors: Array
    ratings: Array


def draw(part: Part, chosen: Array) -> tuple[None, list[Drawn]]:
    own, ratings = np.flatnonzero(chosen[part.rows]), part.table.ratings
    tokens = part.table.corpus.tokens.take(own).compacted()
    authors = part.numbers["user"][ratings.index["user"][own]]
    return None, [Drawn(part.rows[own], tokens, authors, ratings.values[own])]


@dataclass(frozen=True)
class Sample:
    clauses: Clauses
    terms: Array  # [terms], sorted
    form: Array  # [terms]: one of each term's forms
    term: Array  # [tokens]: its place in `terms`
    author: Array  # [tokens]
    ratings: Array  # [reviews]

    @classmethod
    def of(cls, drawn: Sequence[Drawn]) -> Self:
        rows, tables, authors, ratings = zip(*drawn, strict=True)
        order = np.argsort(np.concatenate(rows))
        tokens = TokenTable.joined(tables).take(order)
        terms, form, term = np.unique(
            tokens.records["term"], return_index=True, return_inverse=True
        )
        author, values = np.concatenate(authors)[order], np.concatenate(ratings)[order]
        return cls(Clauses(tokens), terms, form, term[tokens.forms], author[tokens.review], values)

    @cached_property
    def uses(self) -> Array:
        """[terms]"""
        return np.bincount(self.term, minlength=len(self.terms))

    @cached_property
    def language(self) -> Array:
        """[terms]: a number for each language."""
        distinct = self.clauses.tokens.distinct
        return np.unique([distinct[form].lang for form in self.form], return_inverse=True)[1]

    @cached_property
    def lacks_articles(self) -> Array:
        """[terms]: its language has none."""
        articles = np.bincount(self.term, self.clauses.has(Cue.ARTICLE), len(self.terms))
        articles, words = (np.bincount(self.language, counts) for counts in (articles, self.uses))
        return np.asarray((articles <= _ARTICLE_SHARE * words)[self.language])

    @cached_property
    def reviewers(self) -> Array:
        """[terms]"""
        return count_reviewers(self.term, self.author, len(self.terms))

    def has(self, cues: Cue) -> Array:
        """[terms]: some use of it has one of the cues."""
        return np.asarray(self.share(self.clauses.has(cues)) > 0)

    def share(self, marked: Array, damping: float = 2) -> Array:
        """[terms]: the share of each term's uses that are marked, drawn towards 0 if it is rare."""
        return np.asarray(np.bincount(self.term, marked, len(self.terms)) / (self.uses + damping))


def count_reviewers(groups: Array, authors: Array, size: int) -> Array:
    """[size]: how many different authors each group has."""
    pairs = np.sort(groups.astype(np.int64) << 32 | authors)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=size)
