"""Finding aspects: the candidates that several reviewers judge."""

import numpy as np

from rgnn.arrays import Array, starts_of
from rgnn.opinions.aspects import Aspect, AspectIndex, Mentions
from rgnn.opinions.attachment import attach
from rgnn.opinions.polarity import Polarity
from rgnn.text.cues import MILD, Cue
from rgnn_training.opinions.candidates import candidates
from rgnn_training.opinions.names import name_aspect
from rgnn_training.opinions.sample import DAMPING, Sample, count_reviewers

_JUDGED_SHARE, _JUDGES = 0.045, 2
_NAMED_FROM = 200  # So many mentions are enough to tell an aspect's usual spelling.


def learn_aspects(sample: Sample, polarity: Polarity) -> tuple[list[Aspect], AspectIndex]:
    clauses = sample.clauses
    adjective = polarity.describes(clauses)
    terms = candidates(sample, adjective)
    mentions = AspectIndex(terms, np.zeros(len(terms))).find(clauses, adjective)

    uses = np.bincount(mentions.aspect, minlength=len(terms))
    judged, varied = _judgements(sample, mentions, polarity, adjective)
    # "My guitar sounds great" is said of a strap, and judges nothing of it.
    owned = clauses.follows(clauses.has(Cue.POSSESSIVE))[mentions.first]

    def share(marked: Array) -> Array:
        counts = np.bincount(mentions.aspect, marked - owned / 2, len(terms))
        return np.asarray(counts / (uses + DAMPING))

    def judges(marked: Array) -> Array:
        authors = sample.author[mentions.last[marked]]
        return count_reviewers(mentions.aspect[marked], authors, len(terms))

    kept = np.flatnonzero((share(varied) >= _JUDGED_SHARE) & (judges(varied) >= _JUDGES))
    known = judges(judged)[kept]
    # The roots keep salience mild: it orders aspects with about as many votes, and no more.
    salience = share(judged)[kept] ** 0.25 * np.sqrt(known / (known + DAMPING))

    order, starts = np.lexsort((~judged, mentions.aspect)), starts_of(uses)
    rows = (order[starts[k] : starts[k + 1]][:_NAMED_FROM] for k in kept)
    aspects = [name_aspect(sample, mentions.take(own), judged[own]) for own in rows]
    return aspects, AspectIndex(terms[kept], salience.astype(np.float32))


def _judgements(
    sample: Sample, mentions: Mentions, polarity: Polarity, adjective: Array
) -> tuple[Array, Array]:
    """[mentions]: an opinion word stands beside it, and one other than its aspect's commonest does.

    The second tells an aspect from an idiom, such as "fits the bill".
    """
    clauses = sample.clauses
    words, strength = attach(clauses, mentions, adjective), np.abs(polarity.of(clauses))
    beside = (words.distance <= 1) & (strength[words.token] >= MILD)
    beside &= (adjective | ~clauses.has(Cue.UNLISTED | Cue.NEGATOR))[words.token]
    mention, term = words.mention[beside], sample.term[words.token[beside]]
    edges, edge, counts = np.unique(
        mentions.aspect[mention] << 32 | term, return_inverse=True, return_counts=True
    )
    by_count = np.lexsort((-counts, edges >> 32))
    commonest = by_count[np.diff(edges[by_count] >> 32, prepend=-1) > 0]
    judged, varied = np.tile(clauses.has(Cue.FAULT)[mentions.last], (2, 1))
    judged[mention] = varied[mention[~np.isin(edge, commonest)]] = True
    return judged, varied
