"""The words behind a pick."""

from collections.abc import Collection, Sequence

import numpy as np

from rgnn.arrays import Array, starts_of
from rgnn.model.profile import Profile
from rgnn.model.runtime import Model
from rgnn.text.vocabulary import UNKNOWN
from rgnn.text.words import Skipped, Word, key_of

WORDS = 5


def reasons(
    model: Model, items: Sequence[Profile], direction: Array | None, wanted: Collection[str] = ()
) -> list[tuple[str, ...]]:
    """Of each item's keywords, those that point the visitor's way, the `wanted` ones first.

    With no direction, or no keyword that follows it, they are simply the item's best.
    """
    keywords = [item.keywords for item in items]
    if direction is None:
        return [best[:WORDS] for best in keywords]
    vocabulary = model.vocabulary
    counts = np.array([len(best) for best in keywords], np.int64)
    keys = _keys(model, [word for best in keywords for word in best])
    rows = _likeliest_rows(model, keys, items, counts)
    vectors, idf = vocabulary.vectors[rows], -np.log(vocabulary.rate(rows, np.ones(len(rows))))
    # Angle and IDF decide, since the commonest words have the longest vectors and say the least.
    pulls = idf * (vectors @ direction) / (np.linalg.norm(vectors, axis=1) + 1e-9)
    pulls[np.isin(keys, _keys(model, wanted)).any(axis=1)] = np.inf

    found = []
    starts = starts_of(counts)
    for best, start in zip(keywords, starts, strict=False):
        places = np.arange(len(best))
        own = pulls[start + places] / (places + 1)  # An item's best keywords count most.
        words = [best[k] for k in np.argsort(-own, kind="stable")[:WORDS] if own[k] > 0]
        found.append(tuple(words) or best[:WORDS])
    return found


def _keys(model: Model, words: Collection[str]) -> Array:
    """[words, the shop's languages]. A profile does not say which language a keyword is in."""
    lexicons = [model.analyser.lexicon(lang) for lang in model.config.languages]
    codes = (_key(lexicon[word], word) for word in words for lexicon in lexicons)
    return np.fromiter(codes, np.uint64).reshape(len(words), len(lexicons))


def _key(found: Word | Skipped, spelling: str) -> int:
    """A keyword that is a stop word in one language comes from another: "war" is not German."""
    return found.key if isinstance(found, Word) else key_of(spelling)


def _likeliest_rows(model: Model, keys: Array, items: Sequence[Profile], counts: Array) -> Array:
    """[words]: of each one's keys that the vocabulary knows, the nearest to its item's topic."""
    vocabulary = model.vocabulary
    rows = vocabulary.rows(keys)
    topics = np.reshape([item.topic for item in items], (-1, len(vocabulary.topic_centre)))
    topics = np.repeat(topics + vocabulary.topic_centre, counts, axis=0)
    nearness = np.einsum("wlt,wt->wl", vocabulary.vectors[rows], topics)
    return np.asarray(
        rows[np.arange(len(rows)), np.where(rows == UNKNOWN, -np.inf, nearness).argmax(axis=1)]
    )
