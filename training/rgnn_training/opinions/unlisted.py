"""Finding the opinion words of a language that has no lists.

The words that surely go with high stars are mostly praise. "Very" is known by standing before
them, and the other adjectives by standing after "very".
"""

import numpy as np

from rgnn.arrays import Array
from rgnn.text.cues import STRONG, Cue
from rgnn_training.opinions.sample import DAMPING, SEVERAL, Sample

_COMMONEST = 60
_GRADED_SHARE = 0.06


def guess_opinion_words(sample: Sample) -> tuple[Array, Array]:
    """[terms]: whether each is such a language's adjective, and its log-odds of praise."""
    clauses, sureness = sample.clauses, _sureness(sample)
    word, size = clauses.has(Cue.KEYWORD) & clauses.has(Cue.UNLISTED), len(sample.terms)
    later = np.flatnonzero(word & ~clauses.tokens.opens)
    pairs, counts = np.unique(
        sample.term[later - 1] * size + sample.term[later], return_counts=True
    )
    first, second = np.divmod(pairs, size)
    # The root keeps one set phrase, such as "San Francisco", from deciding.
    praise = np.bincount(first, np.sqrt(counts) * sureness[second].clip(0, STRONG) ** 2, size)
    grading = praise / (np.bincount(first, np.sqrt(counts), size) + 5 * DAMPING)
    grading[sample.has(Cue.KEYWORD)] /= 2  # Where there are stop words, "very" is one of them.

    is_very = np.zeros(size, bool)
    eligible = sample.has(Cue.UNLISTED) & ~sample.has(Cue.MARK | Cue.NEGATOR)
    for language in np.unique(sample.language[eligible]):
        own = np.flatnonzero(eligible & (sample.language == language))
        own = own[np.argsort(-sample.uses[own], kind="stable")[:_COMMONEST]]
        is_very[own[grading[own].argmax()]] = True
    graded = sample.share(word & clauses.follows(is_very[sample.term])) >= _GRADED_SHARE
    return graded | is_very, sureness.clip(-STRONG, STRONG) * (graded & ~is_very)


def _sureness(sample: Sample) -> Array:
    """[terms]: by how many standard errors its reviews' stars are above those of other words."""
    clauses, ratings = sample.clauses, sample.ratings
    plain = clauses.has(Cue.KEYWORD) & clauses.has(Cue.UNLISTED) & ~clauses.denied
    review, term = np.divmod(
        np.unique(clauses.tokens.review[plain] * len(sample.terms) + sample.term[plain]),
        len(sample.terms),
    )
    excess = ratings[review] - ratings[review].sum() / max(len(review), 1)
    total, holders = (np.bincount(term, x, len(sample.terms)) for x in (excess, None))
    return np.asarray(total / np.sqrt((holders + SEVERAL) * max(ratings.var(), 1e-9)))
