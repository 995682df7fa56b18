"""What a catalogue entry foretells of an item, going by the reviewed items that are like it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array, name_fields, read_fields, unit
from rgnn.model.entry_terms import EntryTerms, Kind
from rgnn.text.vocabulary import UNKNOWN, Vocabulary

_REVIEWS_AN_ENTRY = 5.0  # An entry says as much of a topic as so many reviews.
_OWN_WORDS_SHARE = 0.5


class Descriptions(NamedTuple):
    """One row an item. It is all zeros where the item has no entry that says anything."""

    described: Array  # [items]
    biases: Array  # [items]
    topics: Array  # [items, topics]
    traits: Array  # [items, traits]: the entry along the catalogue's main directions

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))

    def blend(self, word_topics: Array, reviews: Array) -> Array:
        """[items, topics]: the entry's topic gives way to the reviews' as they come in."""
        heard = reviews * word_topics.any(axis=1)
        share = np.where(self.topics.any(axis=1), heard / (heard + _REVIEWS_AN_ENTRY), 1)
        share = share[:, None].astype(np.float32)
        return np.asarray(share * word_topics + (1 - share) * self.topics)

    def shifts(self, biases: Array, reviews: Array, damping: float, towards_entry: float) -> Array:
        """[items]: how a bias moves if it is damped towards the entry's, and not towards zero."""
        summed = biases * (reviews + damping) + towards_entry * self.biases
        return np.asarray((summed / (reviews + towards_entry) - biases) * self.described)


@dataclass(frozen=True, slots=True)
class Describer:
    """A linear map from an entry's terms. Terms are held as hashes, and none is an item's id."""

    keys: Array  # [terms], sorted
    idf: Array  # [terms]
    biases: Array  # [terms + 1], and likewise below; the last row is the intercept
    topics: Array
    traits: Array

    @classmethod
    def untaught(cls, topics: int) -> Self:
        """It knows no terms, so a topic comes from the entry's own words alone."""
        weights = (np.zeros(shape, np.float32) for shape in (0, 1, (1, topics), (1, 0)))
        return cls(np.zeros(0, np.uint64), *weights)

    def __call__(self, terms: EntryTerms, vocabulary: Vocabulary) -> Descriptions:
        x = term_matrix(terms, self.keys, self.idf)
        described = np.bincount(terms.entry, minlength=terms.entries) > 0
        topics = x @ self.topics + topics_of_own_words(terms, vocabulary)
        return Descriptions(described, x @ self.biases, topics, x @ self.traits)

    def to_arrays(self) -> dict[str, Array]:
        return name_fields("describer", self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        if "describer.keys" not in arrays:
            return cls.untaught(arrays["vocabulary.vectors"].shape[1])
        return cls(*read_fields("describer", cls, arrays))


def term_matrix(terms: EntryTerms, keys: Array, idf: Array) -> sp.csr_array:
    """[entries, keys + 1]: each kind of known term at unit length, and a one for any term."""
    columns = keys.searchsorted(terms.keys)
    known = np.flatnonzero(columns < len(keys))
    known = known[keys[columns[known]] == terms.keys[known]]
    rows, columns = terms.entry[known], columns[known]
    values, group = terms.weights[known] * idf[columns], rows * len(Kind) + terms.kinds[known]
    values = values / (np.sqrt(np.bincount(group, values**2))[group] + 1e-9)
    described = np.unique(terms.entry)
    places = np.append(rows, described), np.append(columns, np.full(len(described), len(keys)))
    values = np.append(values, np.ones(len(described))).astype(np.float32)
    return sp.csr_array((values, places), shape=(terms.entries, len(keys) + 1))


def topics_of_own_words(terms: EntryTerms, vocabulary: Vocabulary) -> Array:
    """[entries, topics]: a first guess, which needs no reviewed item to have an entry."""
    rows = vocabulary.rows(terms.keys)
    weights = terms.weights * -np.log(vocabulary.rate(rows, np.ones(len(rows)))) * (rows != UNKNOWN)
    shape = terms.entries, len(vocabulary.keys)
    words = sp.csr_array((weights.astype(np.float32), (terms.entry, rows)), shape=shape)
    found, centre = words @ vocabulary.vectors, unit(vocabulary.topic_centre[None])
    # An entry has few of reviews' everyday words, so taking the whole centre off would drown it.
    return np.asarray(_OWN_WORDS_SHARE * unit(found - found @ centre.T @ centre), np.float32)
