"""The words behind a pick."""

from collections.abc import Collection, Sequence

import numpy as np

from rgnn.arrays import Array, starts_of
from rgnn.language import PLURAL
from rgnn.model import Model
from rgnn.profile import Profile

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
    keys = _keys(model, [word for best in keywords for word in best])
    vocabulary = model.vocabulary
    rows = vocabulary.rows(keys)
    vectors, idf = vocabulary.vectors[rows], -np.log(vocabulary.rate(rows, np.ones(len(rows))))
    # By angle and IDF, since the commonest words have the longest vectors and say the least.
    pulls = idf * (vectors @ direction) / (np.linalg.norm(vectors, axis=1) + 1e-9)
    pulls[np.isin(keys, _keys(model, wanted))] = np.inf

    found = []
    starts = starts_of(np.array([len(best) for best in keywords], np.int64))
    for best, start in zip(keywords, starts, strict=False):
        places = np.arange(len(best))
        own = pulls[start + places] / (places + 1)  # an item's best keywords count most
        words = [best[k] for k in np.argsort(-own, kind="stable")[:WORDS] if own[k] > 0]
        found.append(tuple(words) or best[:WORDS])
    return found


def _keys(model: Model, words: Collection[str]) -> Array:
    lexicon = model.tokenizer.lexicon(model.recipe.languages[0])
    return np.array([lexicon[word] & ~PLURAL for word in words], np.uint64)
