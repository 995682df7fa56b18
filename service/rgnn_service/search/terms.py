"""The terms of a text: its words and its pairs of neighbouring words, affirmed or denied.

A term is a number of 32 bits. A pair's is that of its two words written as one, so "barley wine",
"barley-wine" and "barleywine" are the same term.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple, Self

import numpy as np
import xxhash

from rgnn.arrays import Array
from rgnn.opinions.clauses import Clauses, before, bounds
from rgnn.opinions.polarity import listed_polarity
from rgnn.opinions.terms import paired
from rgnn.text.analysis import Analyser
from rgnn.text.cues import Cue
from rgnn.text.tokens import DistinctTokens, Tokeniser, TokenTable

DENIED = 1
"""This bit of a term marks a denial."""
FAULTED = 2
"""In a document, this bit marks a word that most of its reviewers use in complaints."""
LISTED = 0x5BD1E994
"""A term of the catalogue differs from the same term of a review in these bits."""
MAX_STRENGTH = 127
"""How strongly reviews, or the catalogue, can support a term. Both together fit a byte."""

WORD_LISTS = tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))

_PRIME = 982_451_653  # It has 30 bits and lies near no power of two, so letters mix well.
_IGNORED = dict.fromkeys([*range(0x300, 0x370), ord("-")])  # These are accents, and the hyphen.
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"\w+")
_MAX_TOKENS = 3_000
_DENIALS = [phrase.split() for lists in WORD_LISTS.values() for phrase in lists["denials"]]


def term_of(*lemmas: str) -> int:
    """The affirmed term of a word, or of a pair."""
    return int.from_bytes(_letters("".join(lemmas))) % _PRIME << 2


def title_term(title: str) -> int:
    """The term of a whole title, whatever its capitals, accents, spaces and marks."""
    letters = b"".join(
        map(_letters, _WORD.findall(unicodedata.normalize("NFKC", title).casefold()))
    )
    return xxhash.xxh32_intdigest(letters or title.strip().encode())


def _letters(word: str) -> bytes:
    if word.isascii():  # Publishing passes each of a part's words, and most need no more.
        return word.replace("-", "").encode()
    return unicodedata.normalize("NFD", word).translate(_IGNORED).encode()


def tokenised(analyser: Analyser, texts: Iterable[tuple[str, str]]) -> TokenTable:
    """Texts that need no masking, each with its language, as if each were a review."""
    found, tokenisers = [], dict[str, Tokeniser]()
    for text, lang in texts:
        if lang not in tokenisers:
            tokenisers[lang] = Tokeniser(lang, analyser.lexicon(lang))
        tokens = tokenisers[lang].cut(" ".join(unicodedata.normalize("NFC", text).split()))
        found.append(tokens[:_MAX_TOKENS])
    return TokenTable.of(found, (bytearray(k == 0 for k in range(len(own))) for own in found))


class Forms(NamedTuple):
    """Each array has one entry for each form of a token table."""

    hashes: Array
    shifts: Array  # A hash is multiplied by this when the form is written after it.
    is_number: Array

    @classmethod
    def of(cls, distinct: DistinctTokens, *, as_spelled: bool = False) -> Self:
        lemmas = distinct.column("lemma")
        letters = list(map(_letters, distinct.column("spelling") if as_spelled else lemmas))
        lengths, places = np.unique(np.fromiter(map(len, letters), int), return_inverse=True)
        return cls(
            np.array([int.from_bytes(own) % _PRIME for own in letters], np.uint64),
            np.array([pow(256, n, _PRIME) for n in lengths.tolist()], np.uint64)[places],
            np.array([bool(_DIGIT.search(lemma)) for lemma in lemmas], bool),
        )


@dataclass(frozen=True, slots=True)
class Uses:
    """One row for each word of some texts, and then one for each pair."""

    clauses: Clauses
    term: Array
    first: Array  # This and `last` are tokens.
    last: Array

    @classmethod
    def of(cls, clauses: Clauses, forms: Forms) -> Self:
        tokens = clauses.tokens
        hashes = forms.hashes[tokens.forms]
        words = np.flatnonzero(clauses.content_words() | forms.is_number[tokens.forms])
        denied = _denied(clauses, hashes)
        joined = np.flatnonzero(np.diff(clauses.phrase[words]) == 0)
        left, right = words[joined], words[joined + 1]
        pairs = (hashes[left] * forms.shifts[tokens.forms[right]] + hashes[right]) % _PRIME
        first, last = np.append(words, left), np.append(words, right)
        terms = np.append(hashes[words], pairs) << 2 | denied[first] | denied[last]
        return cls(clauses, terms, first, last)

    @property
    def text(self) -> Array:
        return np.asarray(self.clauses.tokens.review[self.first])

    @property
    def is_pair(self) -> Array:
        return np.asarray(self.first != self.last)

    @property
    def is_real(self) -> Array:
        """It is no wish, condition or question."""
        clauses = self.clauses
        is_condition = clauses.has(Cue.WISH)[bounds(clauses.clause)[:, 0]][clauses.clause]
        unreal = clauses.unreal | is_condition
        return np.asarray(~(unreal[self.first] | unreal[self.last]))

    def is_hedged(self, groups: Array) -> Array:
        """Its sentence or clause has a condition, or a negator that is not its own."""
        clauses = self.clauses
        negators = np.bincount(groups, clauses.has(Cue.NEGATOR | Cue.LATE_NEGATOR))[groups]
        conditions = np.bincount(groups, clauses.unreal)[groups]
        return np.asarray(((negators > clauses.denied) | (conditions > 0))[self.first])

    def in_complaint(self, polarity: Array) -> Array:
        """The rest of its clause complains, as it does around "pool" in "the pool was filthy"."""
        clause = self.clauses.clause
        own = polarity[self.first] + polarity[self.last] * self.is_pair
        said = np.bincount(clause, polarity)[clause[self.first]]
        return np.asarray(
            (said < 0) & (own >= 0) | (self.clauses.excess[self.last] != 0) & (own < 0)
        )


def _denied(clauses: Clauses, hashes: Array) -> Array:
    """[tokens]: a negator is spent on a judgement, so "not far from the beach" affirms "beach"."""
    judges = (listed_polarity(clauses) != 0) & ~clauses.has(Cue.NEGATOR | Cue.LATE_NEGATOR)
    is_spent = (clauses.latest(judges) > clauses.negator) & (clauses.negator < clauses.index)
    idioms = paired(*np.array([[term_of(w) >> 2 for w in d] for d in _DENIALS], np.uint64).T)
    by_idiom = judges & before(np.isin(paired(before(hashes), hashes), idioms))
    return np.asarray(clauses.denied & (judges | ~is_spent) | by_idiom)
