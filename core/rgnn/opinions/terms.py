"""Tables of what training learned about terms. A term is a hash of a lemma and its language."""

import numpy as np

from rgnn.arrays import Array

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # It is odd, so multiplying by it loses nothing.


def paired(first: Array, second: Array) -> Array:
    """One term for two in this order."""
    return np.asarray(first * _MIXER + second)


def places(table: Array, terms: Array) -> Array:
    """Where each term stands in a sorted table, or -1."""
    if not len(table):
        return np.full(len(terms), -1)
    found = table.searchsorted(terms).clip(max=len(table) - 1)
    return np.where(table[found] == terms, found, -1)


def look_up(table: Array, values: Array, terms: Array) -> Array:
    """The value that goes with each term, or zero."""
    at = places(table, terms)
    found = np.zeros((len(terms), *values.shape[1:]), values.dtype)
    found[at >= 0] = values[at[at >= 0]]
    return found
