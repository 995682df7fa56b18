"""The reviews that opinions are learned from, and counts of their terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.review_table import ReviewTable
from rgnn.opinions.clauses import Clauses
from rgnn.text.cues import Cue

SEVERAL = 3
"""So many different reviewers must use a word before it is learned or shown."""

DAMPING = 10
"""A word needs about so many uses before what they show is trusted."""

_ARTICLE_SHARE = 0.005  # With fewer among its words, a language has no articles.


@dataclass(frozen=True)
class Sample:
    clauses: Clauses
    terms: Array  # [terms], sorted
    form: Array  # [terms]: one of each term's forms
    term: Array  # [tokens]: its place in `terms`
    author: Array  # [tokens]
    ratings: Array  # [reviews]

    @classmethod
    def of(cls, reviews: ReviewTable, max_tokens: int, seed: int) -> Self:
        """All the reviews of a small shop, and a random part of a large one's."""
        every = reviews.corpus.tokens
        order = np.random.default_rng(seed).permutation(len(every))
        chosen = np.sort(order[np.cumsum(np.diff(every.starts)[order]) <= max_tokens])
        tokens = every.take(chosen)
        terms, form, term = np.unique(
            tokens.records["term"], return_index=True, return_inverse=True
        )
        author = reviews.ratings.index["user"][chosen][tokens.review]
        ratings = reviews.ratings.values[chosen]
        return cls(Clauses(tokens), terms, form, term[tokens.forms], author, ratings)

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
