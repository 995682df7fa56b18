"""Reading reviews' opinions with what a training learned of one shop."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
import orjson

from rgnn.arrays import Array
from rgnn.opinions.aspects import Aspect, AspectIndex, Mentions
from rgnn.opinions.attachment import Attachment, attach
from rgnn.opinions.clauses import FUNCTION, Clauses
from rgnn.opinions.opinions import Opinions
from rgnn.opinions.polarity import Polarity
from rgnn.opinions.quoting import quote_spans
from rgnn.opinions.terms import places
from rgnn.scale import Scale
from rgnn.text.cues import MILD, STRONG, Cue
from rgnn.text.tokens import TokenTable

_FADING = 0.8  # A word counts this much less with each step away from the aspect.
_CLAUSE_SHARE = 0.3  # This much of the rest of its clause rubs off on a mention.
_STAR_WEIGHT, _NEUTRAL_STARS = 3.0, 0.6  # The second is a share of the scale.
_LEAST_EVIDENCE, _LEAST_ODDS = 0.8, 1.2
_DESCRIBING_DISTANCE = 1


@dataclass(frozen=True, slots=True)
class OpinionReader:
    aspects: Sequence[Aspect]
    index: AspectIndex
    polarity: Polarity
    common: Array  # The sorted keys of the words that several reviewers have used.
    scale: Scale

    def read(self, tokens: TokenTable, ratings: Array) -> Opinions:
        """`ratings` has one entry for each review. No review's opinions depend on another's."""
        blocks = list(tokens.blocks()) or [(0, tokens)]
        return Opinions.joined([self._read(block, first, ratings) for first, block in blocks])

    def complaint_words(self, tokens: TokenTable, ratings: Array) -> tuple[Array, Array]:
        """The review and the form of each keyword in a clause that complains."""
        reviews, forms = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        for first, block in tokens.blocks():
            clauses = Clauses(block)
            said = np.bincount(clauses.clause, self.polarity.of(clauses))[clauses.clause]
            odds = 2 * said + self._stars(ratings[first + block.review])
            chosen = (odds < 0) & clauses.has(Cue.KEYWORD) & ~clauses.has(FUNCTION)
            reviews.append(first + block.review[chosen])
            forms.append(block.forms[chosen])
        return np.concatenate(reviews), np.concatenate(forms)

    def is_common(self, keys: Array | Sequence[int]) -> Array:
        return places(self.common, np.asarray(keys, np.uint64)) >= 0

    def to_arrays(self) -> dict[str, Array]:
        aspects = np.frombuffer(orjson.dumps([astuple(a) for a in self.aspects]), np.uint8)
        arrays = aspects, *astuple(self.index), *astuple(self.polarity), self.common
        return dict(zip(_ARRAYS, arrays, strict=True))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], scale: Scale) -> Self:
        """A bundle of format 1 has none of them, and so knows no aspect."""
        listed, *found, common = (arrays.get(name, empty) for name, empty in _ARRAYS.items())
        aspects = [Aspect(*row) for row in orjson.loads(listed.tobytes())]
        return cls(aspects, AspectIndex(*found[:2]), Polarity(*found[2:]), common, scale)

    def _stars(self, ratings: Array) -> Array:
        return np.asarray(_STAR_WEIGHT * (self.scale.share(ratings) - _NEUTRAL_STARS))

    def _read(self, tokens: TokenTable, first: int, ratings: Array) -> Opinions:
        clauses = Clauses(tokens)
        mentions, polarity = self.index.find(clauses), self.polarity.of(clauses)
        words = attach(clauses, mentions)
        review, count = tokens.review[mentions.last], len(mentions.last)

        pull = polarity[words.token] * _FADING ** (words.distance - 1)
        own = np.bincount(words.mention, pull, count)
        # "Noise" complains by itself, and "no noise" praises.
        is_fault = tokens.records["polarity"][tokens.forms[mentions.last], 0] < 0
        evidence = own + is_fault * polarity[mentions.last]
        around = np.bincount(clauses.clause, polarity)[clauses.clause[mentions.last]] - evidence
        evidence += _CLAUSE_SHARE * around.clip(-STRONG, STRONG)
        odds = evidence + self._stars(ratings[first + review])
        sign = np.sign(evidence)
        tone = sign * ((sign * evidence >= _LEAST_EVIDENCE) & (sign * odds >= _LEAST_ODDS))

        judged = self._opinion_words(clauses, mentions, words, pull * tone[words.mention])
        described = judged[:, 0] >= 0
        sureness = np.tanh(np.abs(odds) / (2 * STRONG))
        weight = sureness * (1 + described) * np.sqrt(self.index.salience[mentions.aspect])
        quoted, flaws = quote_spans(clauses, mentions, tone, polarity)
        merit = 4 * sureness + 2 * described - flaws

        start = tokens.starts[review, None]
        named = np.column_stack([mentions.first, mentions.last])
        spans = named - start, np.where(judged < 0, -1, judged - start), quoted - start
        return Opinions(
            (first + review).astype(np.int32),
            mentions.aspect.astype(np.int32),
            tone.astype(np.int8),
            weight.astype(np.float32),
            merit.astype(np.float32),
            *(span.astype(np.int16) for span in spans),
        )

    def _opinion_words(
        self, clauses: Clauses, mentions: Mentions, words: Attachment, support: Array
    ) -> Array:
        """[mentions, 2]: the span of the adjective that does most for each one's tone, or -1."""
        fits = (support >= MILD / 2) & (words.distance <= _DESCRIBING_DISTANCE)
        rows = np.flatnonzero(fits & self.polarity.describes(clauses)[words.token])
        rows = rows[np.lexsort((-support[rows], words.mention[rows]))]
        mention, best = np.unique(words.mention[rows], return_index=True)
        word = words.token[rows[best]]
        excess = clauses.follows(clauses.has(Cue.EXCESS))[word]
        other = np.where(clauses.denied[word], clauses.negator[word], word - excess)
        spans = np.full((len(mentions.last), 2), -1)
        spans[mention] = np.sort(np.column_stack([word, other]), axis=1)
        return spans


_NO_TERMS = np.empty(0, np.uint64)
_ARRAYS: dict[str, Array] = {
    "opinions.aspects": np.frombuffer(b"[]", np.uint8),
    "opinions.aspect_terms": _NO_TERMS,
    "opinions.salience": np.empty(0, np.float32),
    "opinions.terms": _NO_TERMS,
    "opinions.weights": np.empty((0, 2), np.float32),
    "opinions.adjectives": _NO_TERMS,
    "opinions.common": _NO_TERMS,
}
