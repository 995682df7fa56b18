"""Reading reviews' opinions with what a training learned of one shop."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple, Self

import numpy as np
import orjson

from rgnn.arrays import Array
from rgnn.opinions.aspects import Aspect, AspectIndex
from rgnn.opinions.attachment import with_implied_mentions
from rgnn.opinions.clauses import FUNCTION, Clauses
from rgnn.opinions.opinions import Opinions
from rgnn.opinions.polarity import Polarity
from rgnn.opinions.quoting import quote_spans
from rgnn.opinions.terms import places
from rgnn.opinions.tones import read_tones
from rgnn.scale import Scale
from rgnn.text.cues import STRONG, Cue
from rgnn.text.tokens import TokenTable

_STAR_WEIGHT = 3.0  # These are the log-odds of praise between the ends of the scale.
_NEUTRAL_STARS = 0.6  # At this share of the scale, a review is as likely to blame as to praise.


class Parsed(NamedTuple):
    """What opinions, words of complaint and search terms are all found in."""

    clauses: Clauses
    polarity: Array  # [tokens]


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
        return Opinions.joined(
            [self.opinions(self.parse(b), ratings, first) for first, b in blocks]
        )

    def parse(self, tokens: TokenTable) -> Parsed:
        """Of no more than a block of tokens."""
        clauses = Clauses(tokens)
        return Parsed(clauses, self.polarity.of(clauses))

    def opinions(self, parsed: Parsed, ratings: Array, first: int = 0) -> Opinions:
        """`first` is the number of the first parsed review."""
        (clauses, polarity), tokens = parsed, parsed.clauses.tokens
        adjective = self.polarity.describes(clauses)
        found = self.index.find(clauses, adjective)
        mentions, source = with_implied_mentions(clauses, found, adjective)
        named, review = found.take(source), tokens.review[mentions.last]
        salience, stars = self.index.salience[named.aspect], self._stars(ratings[first + review])
        tone, odds, judged = read_tones(clauses, mentions, polarity, adjective, salience, stars)

        described = judged[:, 0] >= 0
        weight = np.tanh(odds.clip(min=0) / STRONG) * (1 + described) * salience
        quoted, flaws = quote_spans(clauses, mentions, named, tone, polarity)
        # A sure opinion in so many words goes before a well-formed sentence.
        merit = 4 * np.tanh(odds / (2 * STRONG)) + 2 * described - flaws

        start = tokens.starts[review, None]
        name = np.column_stack([named.first, named.last])
        spans = name - start, np.where(judged < 0, -1, judged - start), quoted - start
        return Opinions(
            (first + review).astype(np.int32),
            mentions.aspect.astype(np.int32),
            tone.astype(np.int8),
            weight.astype(np.float32),
            merit.astype(np.float32),
            *(span.astype(np.int16) for span in spans),
        )

    def complaint_words(self, parsed: Parsed, ratings: Array) -> tuple[Array, Array]:
        """The review and the form of each keyword in a clause that complains."""
        clauses, tokens = parsed.clauses, parsed.clauses.tokens
        said = np.bincount(clauses.clause, parsed.polarity)[clauses.clause]
        odds = 2 * said + self._stars(ratings)[tokens.review]
        # A Turkish verb, such as "dolmuyor", is its own late negator.
        is_small = clauses.has(FUNCTION & ~Cue.LATE_NEGATOR)
        chosen = (odds < 0) & clauses.has(Cue.KEYWORD) & ~is_small
        return tokens.review[chosen], tokens.forms[chosen]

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
