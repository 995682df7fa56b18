"""Telling adjectives and nouns by the company that they keep."""

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.clauses import BEFORE_NOUN
from rgnn.text.cues import Cue
from rgnn_training.opinions.sample import Sample

# These are shares of a word's uses.
_ADJECTIVE_SHARE, _JUDGEMENT_SHARE = 0.2, 0.08


def learn_adjectives(sample: Sample) -> Array:
    """[terms]: it often follows "very" or "was"."""
    clauses = sample.clauses
    word = clauses.content_words()
    graded = word & clauses.follows(clauses.has(Cue.INTENSIFIER | Cue.EXCESS))
    predicated = graded | word & clauses.follows(clauses.has(Cue.COPULA))
    share = sample.share(predicated & ~clauses.precedes(clauses.has(BEFORE_NOUN)))
    # A passive, such as "was told", follows "was" too, but is neither graded nor attributed.
    attributed = word & clauses.follows(clauses.has(BEFORE_NOUN)) & clauses.precedes(word)
    found = (share >= _ADJECTIVE_SHARE) & (sample.share(graded | attributed) >= _JUDGEMENT_SHARE)
    is_judgement = clauses.tokens.records["polarity"][sample.form, 0] != 0
    found = np.where(is_judgement, share >= _JUDGEMENT_SHARE, found & ~sample.has(Cue.NO_NOUN))
    return np.asarray(found)


def stands_as_noun(sample: Sample, adjective: Array) -> Array:
    """[tokens]: it is the head of a noun phrase, as in "the small room" or "room was"."""
    clauses = sample.clauses
    word = clauses.content_words()
    introduced = clauses.follows(clauses.has(BEFORE_NOUN) | adjective)
    head_first = clauses.has(Cue.HEAD_FIRST)
    introduced |= clauses.follows(introduced & word) & ~head_first
    is_head = head_first | ~clauses.precedes(word & ~clauses.has(Cue.NO_NOUN))
    described = clauses.precedes(clauses.has(Cue.COPULA) | adjective & ~clauses.precedes(word))
    # Notes leave their articles out: "white head, medium body".
    ends_note = clauses.follows(word) & clauses.precedes(clauses.has(Cue.COMMA | Cue.STOP))
    is_noun = (introduced & is_head) | described | (ends_note & ~head_first)
    # Without lists, a noun is known only from "quite" and "really", which precede an adjective.
    before_very = clauses.precedes(adjective & clauses.precedes(adjective))
    is_noun = np.where(clauses.has(Cue.UNLISTED), ~clauses.precedes(word) | before_very, is_noun)
    return np.asarray(word & is_noun)
