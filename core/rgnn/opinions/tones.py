"""Whether each mention of an aspect is for it or against it, and in which word."""

from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.aspects import Mentions
from rgnn.opinions.attachment import Attachment, attach, may_be_noun
from rgnn.opinions.clauses import Clauses
from rgnn.text.cues import MILD, STRONG, Cue

_FADING = 0.75  # A word counts this much less with each step away from the aspect.
_CLAUSE_SHARE = 0.2  # This much of the rest of its clause rubs off on a mention.

# These are log-odds.
_PREDICATED = 1.0  # "The room was small" is surely an opinion, and "a small room" less so.
_LEAST_EVIDENCE = 0.8  # The text must say this much by itself, so stars alone make no opinion.
_LEAST_ODDS = 1.4


class Tones(NamedTuple):
    """One row for each mention."""

    tone: Array
    odds: Array  # The log-odds that the tone is right.
    judged: Array  # [mentions, 2]: the span of its opinion word, or -1


def read_tones(
    clauses: Clauses,
    mentions: Mentions,
    polarity: Array,
    adjective: Array,
    salience: Array,
    stars: Array,
) -> Tones:
    """`polarity` and `adjective` are by token; `salience` and the log-odds `stars`, by mention."""
    words = attach(clauses, mentions, adjective)
    pull = polarity[words.token] * _FADING ** (words.distance - 1)
    evidence = np.bincount(words.mention, pull, len(mentions.last)).astype(float)
    # "Noise" complains by itself, unless it "was no problem" or is a "noise gate".
    is_fault = clauses.has(Cue.FAULT) & ~clauses.precedes(may_be_noun(clauses, adjective))
    evidence += polarity[mentions.last] * (is_fault[mentions.last] & (evidence < MILD))
    around = np.bincount(clauses.clause, polarity)[clauses.clause[mentions.last]] - evidence
    evidence += _CLAUSE_SHARE * around.clip(-STRONG, STRONG)

    sign = np.sign(evidence)
    describes = adjective | (clauses.excess != 0) & clauses.has(Cue.KEYWORD)
    support = pull * sign[words.mention] * describes[words.token]
    judged = _opinion_words(clauses, mentions, words, support)
    described = judged[:, 0] >= 0
    is_subject = clauses.precedes(clauses.has(Cue.COPULA)) | clauses.has(Cue.CONTRAST)
    predicated = is_subject[mentions.last] & (judged[:, 0] > mentions.last)
    odds = np.abs(evidence) + _PREDICATED * predicated + sign * stars
    # Without an opinion word, a noun that is seldom judged is mostly a bystander.
    said = np.abs(evidence) * np.where(described, 1, salience)
    tone = sign * ((said >= _LEAST_EVIDENCE) & (odds >= _LEAST_ODDS))
    tone[(tone > 0) & clauses.unreal[mentions.last]] = 0
    judged[tone == 0] = -1
    return Tones(tone, odds, judged)


def _opinion_words(
    clauses: Clauses, mentions: Mentions, words: Attachment, support: Array
) -> Array:
    """[mentions, 2]: the span of the adjective that does most for each one's tone, or -1."""
    word = words.token
    other = np.where(clauses.denied[word], clauses.negator[word], word - clauses.excess[word])
    is_adverb = clauses.has(Cue.NO_NOUN) & clauses.precedes(clauses.has(Cue.KEYWORD))
    fits = (words.distance <= 1) & (support >= 0.75 * MILD) & ~clauses.unreal[word]
    fits &= ~is_adverb[word] | (word + 1 == mentions.first[words.mention])
    # "Not very clean" is one opinion word, but "not think it clean" is not.
    rows = np.flatnonzero(fits & (np.abs(clauses.steps[word] - clauses.steps[other]) <= 1))
    rows = rows[np.lexsort((-support[rows], words.mention[rows]))]
    mention, best = np.unique(words.mention[rows], return_index=True)
    spans = np.full((len(mentions.last), 2), -1)
    spans[mention] = np.sort(np.column_stack([word, other])[rows[best]], axis=1)
    return spans
