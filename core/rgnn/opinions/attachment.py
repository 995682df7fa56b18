"""Which mention of an aspect each word speaks of."""

from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.aspects import Mentions
from rgnn.opinions.clauses import BEFORE_NOUN, FUNCTION, Clauses
from rgnn.text.cues import Cue

# Each of these parts a word from a mention as so many words between them would.
_PHRASE_GAP = 1.5  # a comma or an "and"
_PLACE_GAP = 1.5  # "nice TV in the room"
_OTHER_NOUN_GAP = 4  # "the room had a nice painting"
_FAR = 1e6


class Attachment(NamedTuple):
    """One row for each token that shares a clause with a mention, and is no part of one."""

    token: Array
    mention: Array  # The nearest.
    distance: Array  # 1 for "small room" and for "room was very small".


def with_implied_mentions(
    clauses: Clauses, mentions: Mentions, adjective: Array
) -> tuple[Mentions, Array]:
    """Adds a mention on the "but" of "the room was nice but small".

    The array gives, for each mention, the row of the given one that names its aspect.
    """
    word = clauses.next(clauses.has(Cue.KEYWORD) & ~clauses.has(FUNCTION | Cue.VAGUE))
    alone = adjective & ~clauses.precedes(may_be_noun(clauses, adjective))
    soon = (word >= 0) & (clauses.steps[word] - clauses.steps <= 2)
    elides = clauses.has(Cue.CONTRAST) & soon & alone[word] & ~clauses.tokens.opens
    elides &= (clauses.clause[word] == clauses.clause) & ~clauses.precedes(clauses.has(Cue.SUBJECT))
    but = np.flatnonzero(elides & ~np.isin(clauses.phrase, clauses.phrase[mentions.last]))
    source = mentions.last.searchsorted(but) - 1
    but, source = but[source >= 0], source[source >= 0]
    end = mentions.last[source]
    near = (clauses.sentence[end] == clauses.sentence[but]) & ~_is_place(clauses)[end]
    near &= clauses.steps[but] - clauses.steps[end] <= 4

    order = np.argsort(np.append(mentions.last, but[near]))
    added = mentions.aspect[source[near]], but[near], but[near]
    both = Mentions(*(np.append(*columns) for columns in zip(mentions, added, strict=True)))
    return both.take(order), np.append(np.arange(len(mentions.last)), source[near])[order]


def attach(clauses: Clauses, mentions: Mentions, adjective: Array) -> Attachment:
    inside = np.zeros(len(clauses.index), bool)
    inside[mentions.first] = inside[mentions.last] = True
    near = np.isin(clauses.clause, clauses.clause[mentions.last])
    token = np.flatnonzero(near & ~inside & ~clauses.has(Cue.MARK))
    following = mentions.last.searchsorted(token)
    is_place = _is_place(clauses)[mentions.first]

    def distance(mention: Array, ends: Array) -> Array:
        exists = (mention >= 0) & (mention < len(ends))
        mention = mention.clip(0, len(ends) - 1)
        end = ends[mention]
        apart = np.abs(clauses.steps[end] - clauses.steps[token]).clip(min=1)
        apart = apart + _PHRASE_GAP * np.abs(clauses.phrase[end] - clauses.phrase[token])
        apart += _PLACE_GAP * is_place[mention]
        return np.where(exists & (clauses.clause[end] == clauses.clause[token]), apart, _FAR)

    back, ahead = distance(following - 1, mentions.last), distance(following, mentions.first)
    head_first, noun = clauses.has(Cue.HEAD_FIRST), may_be_noun(clauses, adjective) | inside
    back += _OTHER_NOUN_GAP * (adjective & clauses.precedes(noun) & ~head_first)[token]
    ahead += _OTHER_NOUN_GAP * (adjective & clauses.follows(noun) & head_first)[token]
    is_back = np.where(head_first[token], back <= ahead, back < ahead)
    return Attachment(token, following - is_back, np.minimum(back, ahead))


def may_be_noun(clauses: Clauses, adjective: Array) -> Array:
    """[tokens]"""
    return np.asarray(clauses.has(Cue.KEYWORD) & ~clauses.has(FUNCTION | Cue.NO_NOUN) & ~adjective)


def _is_place(clauses: Clauses) -> Array:
    """[tokens]: it follows "in", "in the" or "in the train"."""
    placed = clauses.follows(clauses.has(Cue.PLACE))
    introduced = clauses.follows(placed & clauses.has(BEFORE_NOUN))
    modified = clauses.follows(introduced & clauses.has(Cue.KEYWORD)) & ~clauses.has(Cue.HEAD_FIRST)
    return np.asarray(placed | introduced | modified)
