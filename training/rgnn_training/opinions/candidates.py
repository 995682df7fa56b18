"""The words, and pairs of words, that could name an aspect."""

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.aspects import word_pairs
from rgnn.opinions.clauses import FUNCTION, Clauses
from rgnn.opinions.terms import paired
from rgnn.text.cues import Cue, grammar
from rgnn.text.tokens import Token
from rgnn_training.opinions.grammar import stands_as_noun
from rgnn_training.opinions.sample import DAMPING, SEVERAL, Sample, count_reviewers

# These are shares of a word's uses.
_NOUN_SHARE = 0.3
_ITEM_SHARE = 0.04
_NAME_SHARE = 0.5
_COHESION = 0.2  # A pair must hold so many of the uses of its rarer word.
_CONTINUED_SHARE = 0.4  # A pair that follows another noun so often is part of a longer name.

_CHIEF_SHARE = 0.1  # This is a share of all the nouns that follow "this".
_DEFINITE_RATIO = 0.12  # An aspect follows "the" at least this often, beside the usual noun.


def candidates(sample: Sample, adjective: Array) -> Array:
    """Their sorted terms."""
    clauses = sample.clauses
    as_noun = stands_as_noun(sample, adjective)
    judges = (clauses.tokens.column("polarity")[:, 0] != 0) & ~clauses.has(Cue.FAULT)
    unfit = judges | clauses.has(Cue.NO_NOUN | Cue.MIDDLING | FUNCTION)
    is_noun = (sample.share(as_noun) >= _NOUN_SHARE) & (sample.share(unfit | adjective, 0.1) < 0.5)
    is_other = _is_item(sample, is_noun) | _is_name(sample)

    definite, indefinite = (_introduced(clauses, cue) for cue in (Cue.ARTICLE, Cue.DETERMINER))
    # Reviewers write "the price" of what every item has, but only "a treat" of what one is.
    usual = (definite & as_noun).sum() / max(as_noun.sum(), 1)
    least = _DEFINITE_RATIO * np.maximum(usual, sample.share(indefinite & as_noun))
    is_definite = (sample.share(definite & as_noun) >= least) | sample.lacks_articles
    is_vague = sample.has(Cue.VAGUE)
    singles = is_noun & is_definite & ~is_other & ~is_vague & (sample.reviewers >= SEVERAL)

    left, right = word_pairs(clauses)
    head = np.where(clauses.has(Cue.HEAD_FIRST)[left] | (right - left > 1), left, right)
    plain = ~unfit & ~is_other[sample.term]
    # Without articles, only the last word of "màn hình" is seen to be a noun, by what follows it.
    either = sample.lacks_articles[sample.term[left]] & is_noun[sample.term[right]]
    fits = (is_noun[sample.term[head]] | either) & plain[left] & plain[right] & ~adjective[left]
    fits &= clauses.has(Cue.KEYWORD)[left] | (as_noun[right] & ~clauses.has(Cue.UNLISTED)[left])
    pairs = _cohesive_pairs(sample, left[fits], right[fits], as_noun, adjective)
    return np.union1d(sample.terms[singles], pairs)


def _cohesive_pairs(
    sample: Sample, left: Array, right: Array, as_noun: Array, adjective: Array
) -> Array:
    """The terms of the pairs that are whole names: "front desk", but not "screen TV"."""
    clauses, a, b = sample.clauses, sample.term[left], sample.term[right]
    terms, first, pair, uses = np.unique(
        paired(sample.terms[a], sample.terms[b]),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )

    def share(marked: Array) -> Array:
        return np.asarray(np.bincount(pair, marked, len(terms)) / uses)

    continued = clauses.follows(clauses.content_words() & ~adjective)
    definite, indefinite = (_introduced(clauses, cue) for cue in (Cue.ARTICLE, Cue.DETERMINER))
    is_definite = share(definite[left]) >= share(indefinite[left]) / 2
    kept = (
        (uses >= _COHESION * (np.minimum(sample.uses[a], sample.uses[b])[first] + DAMPING))
        & (share(as_noun[left] | as_noun[right]) >= _NOUN_SHARE)
        & (share(continued[left]) < _CONTINUED_SHARE)
        & (is_definite | sample.lacks_articles[a[first]])
        & (count_reviewers(pair, sample.author[left], len(terms)) >= SEVERAL)
    )
    return np.asarray(terms[kept])


def _introduced(clauses: Clauses, cue: Cue) -> Array:
    """[tokens]: it follows such a word, at once or after one other."""
    first = clauses.follows(clauses.has(cue))
    return np.asarray(first | clauses.follows(first & clauses.has(Cue.KEYWORD)))


def _is_item(sample: Sample, is_noun: Array) -> Array:
    """[terms]: it is the item itself, as "this hotel" is. "At this price" does not count."""
    clauses = sample.clauses
    oblique = clauses.follows(clauses.has(Cue.PLACE | Cue.LINK))
    pointed = clauses.follows(clauses.has(Cue.DEMONSTRATIVE) & ~oblique) & is_noun[sample.term]
    counts = np.bincount(sample.term, pointed, len(sample.terms))
    is_chief = counts > max(_CHIEF_SHARE * counts.sum(), SEVERAL)
    # "This comedy" is about as common as "the comedy is", which does not hold for "script".
    as_subject = sample.share(clauses.precedes(clauses.has(Cue.COPULA)), DAMPING)
    least = (as_subject / 2).clip(_ITEM_SHARE / 4, _ITEM_SHARE)
    least[sample.lacks_articles] = _ITEM_SHARE  # There "this" also does the work of "the".
    return np.asarray((sample.share(pointed, DAMPING) >= least) & (counts > 1) | is_chief)


def _is_name(sample: Sample) -> Array:
    """[terms]: it has a capital in mid-sentence, and is no abbreviation such as "TV"."""
    tokens = sample.clauses.tokens
    titled = np.array([_is_titled(token) for token in tokens.distinct], bool)[tokens.forms]
    within = sample.clauses.follows(~sample.clauses.has(Cue.CAPITALISED | Cue.MARK))
    return np.asarray(sample.share(titled & within) > _NAME_SHARE * sample.share(within))


def _is_titled(token: Token) -> bool:
    return token.written.istitle() and not grammar(token.lang).nouns_capitalised
