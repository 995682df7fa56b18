"""The tasks that learn opinions. They read text, so none of them runs in the coordinator."""

from collections.abc import Sequence

import numpy as np

from rgnn.arrays import Array, rank_in_run
from rgnn.opinions.polarity import Polarity
from rgnn.opinions.reader import OpinionReader
from rgnn.partitions.parts import Part
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.scale import Scale
from rgnn.text.cues import Cue
from rgnn_training.opinions.aspects import learn_aspects
from rgnn_training.opinions.grammar import learn_adjectives
from rgnn_training.opinions.polarity import learn_weights
from rgnn_training.opinions.sample import SEVERAL, Drawn, Sample, draw
from rgnn_training.opinions.unlisted import guess_opinion_words

_TOKENS_READ = 4_000_000  # These take about five seconds, and are 50,000 reviews of 75 words.
_BYSTANDER_SHARE = 0.5  # "Manager" goes with low stars, but judges nothing.


def learn_opinions(reviews: PartitionedReviews, scale: Scale, seed: int = 0) -> OpinionReader:
    """From all the reviews of a small shop, and a random part of a large one's."""
    order, workers = np.random.default_rng(seed).permutation(len(reviews)), reviews.workers
    chosen = np.zeros(len(reviews), bool)
    chosen[order[np.cumsum(reviews.tokens[order]) <= _TOKENS_READ]] = True
    shared = workers.share(chosen)
    drawn = [kept for _, [kept] in workers.keep(draw, ((p, shared) for p in reviews.parts["item"]))]
    return workers.run(_learn, drawn, _common_keys(reviews), scale)


def _learn(drawn: Sequence[Drawn], common: Array, scale: Scale) -> OpinionReader:
    sample = Sample.of(drawn)
    weights, is_adjective = learn_weights(sample), learn_adjectives(sample)
    weights[~is_adjective & ~sample.has(Cue.UNLISTED), 0] *= _BYSTANDER_SHARE
    guessed, praise = guess_opinion_words(sample)
    is_adjective |= guessed
    weights[guessed] = np.column_stack([praise, -praise])[guessed]
    learned = weights.any(axis=1)
    polarity = Polarity(sample.terms[learned], weights[learned], sample.terms[is_adjective])
    aspects, index = learn_aspects(sample, polarity)
    return OpinionReader(aspects, index, polarity, common, scale)


def _common_keys(reviews: PartitionedReviews) -> Array:
    """The sorted keys of the words that several reviewers have used, anywhere in the shop."""
    keys, users = np.empty(0, np.uint64), np.empty(0, np.int64)
    for own_keys, own_users in reviews.map("item", _first_users):
        distinct, word = np.unique(np.append(keys, own_keys), return_inverse=True)
        pairs = _several(word << 32 | np.append(users, own_users))
        keys, users = distinct[pairs >> 32], pairs & 0xFFFF_FFFF
    distinct, counts = np.unique(keys, return_counts=True)
    return np.asarray(distinct[counts == SEVERAL])


def _first_users(part: Part) -> tuple[Array, Array]:
    """Keys and users, in pairs: for each word, no more of its users than it takes to be common."""
    tokens = part.table.corpus.tokens
    authors = part.numbers["user"][part.table.ratings.index["user"]]
    keys, word_of_form = np.unique(tokens.records["key"], return_inverse=True)
    pairs = np.empty(0, np.int64)
    for first, block in tokens.blocks():
        words = word_of_form[block.forms]
        rare = (np.bincount(pairs >> 32, minlength=len(keys)) < SEVERAL)[words]
        pairs = _several(np.append(pairs, words[rare] << 32 | authors[first + block.review[rare]]))
    return keys[pairs >> 32], pairs & 0xFFFF_FFFF


def _several(pairs: Array) -> Array:
    """Of numbers that each join a word and a user, a few different ones for each word."""
    pairs = np.sort(pairs)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return pairs[rank_in_run(pairs >> 32) < SEVERAL]
