"""The words and two-word phrases of a window that could name an opinion."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn_service.explain.mentions import Mentions


@dataclass(frozen=True, slots=True)
class Wordings:
    """A word, its negation and each phrase with it are separate wordings."""

    mention: Array  # [uses]: of its last word
    wording: Array  # [uses]: which of the distinct wordings it is
    is_phrase: Array  # [wordings], and likewise below
    sentiment: Array
    rarity: Array

    @classmethod
    def of(cls, mentions: Mentions) -> Self:
        corpus, words, negated = mentions.corpus, mentions.corpus.words, mentions.negated
        usable = ~(mentions.filler | mentions.negator[words])
        verdict = ~np.isnan(mentions.verdict)
        singles = np.flatnonzero(usable & (~verdict | negated))
        plain = usable & ~negated
        follows = (mentions.gap[1:] == 1) & (np.diff(mentions.review) == 0)
        pairs = 1 + np.flatnonzero(follows & plain[:-1] & plain[1:] & ~(verdict[:-1] & verdict[1:]))
        mention = np.concatenate([singles, pairs])
        before = np.concatenate([negated[singles], words[pairs - 1] + 2]).astype(np.int64)
        codes = before * len(corpus.keys) + words[mention]
        _, first, wording = np.unique(codes, return_index=True, return_inverse=True)

        holders = np.bincount(words[corpus.first_use], minlength=len(corpus.keys))
        rarity = -np.log(mentions.model.vocabulary.rate(mentions.rows, holders))[words]
        sentiment = mentions.sentiment
        last, is_phrase = mention[first], first >= len(singles)
        return cls(
            mention,
            wording,
            is_phrase,
            sentiment[last] + is_phrase * sentiment[last - 1],
            np.maximum(rarity[last], is_phrase * rarity[last - 1]),
        )
