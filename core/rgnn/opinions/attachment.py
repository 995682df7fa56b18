"""Which mention of an aspect each word speaks of."""

from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.aspects import Mentions
from rgnn.opinions.clauses import Clauses
from rgnn.text.cues import Cue

_PHRASE_GAP = 1.5  # A comma or an "and" parts two words as this many words would.
_FAR = 1e6


class Attachment(NamedTuple):
    """One row for each token that shares a clause with a mention, and is no part of one."""

    token: Array
    mention: Array  # The nearest.
    distance: Array  # 1 for "small room" and for "room was very small".


def attach(clauses: Clauses, mentions: Mentions) -> Attachment:
    inside = np.zeros(len(clauses.index), bool)
    inside[mentions.first] = inside[mentions.last] = True
    near = np.isin(clauses.clause, clauses.clause[mentions.last])
    token = np.flatnonzero(near & ~inside & ~clauses.has(Cue.MARK))
    following = mentions.last.searchsorted(token)

    def distance(mention: Array, ends: Array) -> Array:
        end = ends[mention.clip(0, len(ends) - 1)]
        words = np.abs(clauses.place[end] - clauses.place[token]).clip(min=1)
        apart = words + _PHRASE_GAP * np.abs(clauses.phrase[end] - clauses.phrase[token])
        exists = (mention >= 0) & (mention < len(ends))
        return np.where(exists & (clauses.clause[end] == clauses.clause[token]), apart, _FAR)

    back, ahead = distance(following - 1, mentions.last), distance(following, mentions.first)
    is_back = np.where(clauses.has(Cue.HEAD_FIRST)[token], back <= ahead, back < ahead)
    return Attachment(token, following - is_back, np.minimum(back, ahead))
