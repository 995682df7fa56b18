"""Learning, from a shop's own text and stars, what its reviewers judge and in which words."""

import numpy as np

from rgnn.arrays import Array
from rgnn.model.review_table import ReviewTable
from rgnn.opinions.polarity import Polarity
from rgnn.opinions.reader import OpinionReader
from rgnn.scale import Scale
from rgnn.text.cues import Cue
from rgnn_training.opinions.aspects import learn_aspects
from rgnn_training.opinions.grammar import learn_adjectives
from rgnn_training.opinions.polarity import learn_weights
from rgnn_training.opinions.sample import SEVERAL, Sample
from rgnn_training.opinions.unlisted import guess_opinion_words

_TOKENS_READ = 4_000_000  # These take about five seconds, and are 50,000 reviews of 75 words.
_BYSTANDER_SHARE = 0.5  # "Manager" goes with low stars, but judges nothing.


def learn_opinions(reviews: ReviewTable, scale: Scale, seed: int = 0) -> OpinionReader:
    sample = Sample.of(reviews, _TOKENS_READ, seed)
    weights, is_adjective = learn_weights(sample), learn_adjectives(sample)
    weights[~is_adjective & ~sample.has(Cue.UNLISTED), 0] *= _BYSTANDER_SHARE
    guessed, praise = guess_opinion_words(sample)
    is_adjective |= guessed
    weights[guessed] = np.column_stack([praise, -praise])[guessed]
    learned = weights.any(axis=1)
    polarity = Polarity(sample.terms[learned], weights[learned], sample.terms[is_adjective])
    aspects, index = learn_aspects(sample, polarity)
    return OpinionReader(aspects, index, polarity, _common_keys(reviews), scale)


def _common_keys(reviews: ReviewTable) -> Array:
    """The sorted keys of the words that several reviewers have used, anywhere in the shop."""
    tokens, authors = reviews.corpus.tokens, reviews.ratings.index["user"]
    keys, word_of_form = np.unique(tokens.records["key"], return_inverse=True)
    pending = np.ones(len(keys), bool)
    pairs = np.empty(0, np.int64)  # These are the words that are not yet common, with their users.
    for first, block in tokens.blocks():
        words = word_of_form[block.forms]
        rare = pending[words]
        pairs = np.union1d(pairs, words[rare] << 32 | authors[first + block.review[rare]])
        pending &= np.bincount(pairs >> 32, minlength=len(keys)) < SEVERAL
        pairs = pairs[pending[pairs >> 32]]
    return np.asarray(keys[~pending])
