"""What a query asks for, as terms that would support it and terms that would contradict it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.runtime import Model
from rgnn.opinions.clauses import Clauses
from rgnn.opinions.polarity import listed_polarity
from rgnn.text.cues import Cue, grammar
from rgnn.text.language import load_identifier
from rgnn.text.lemmas import lemma_of
from rgnn.text.tokens import Token, TokenTable
from rgnn.text.vocabulary import UNKNOWN
from rgnn_service.screening import Screen
from rgnn_service.search.terms import (
    DENIED,
    FAULTED,
    WORD_LISTS,
    Forms,
    Uses,
    term_of,
    title_term,
    tokenised,
)

MAX_QUERY_LENGTH = 500
MAX_WORDS = 12
"""Later words count only towards an exact title."""

_OR = {lang: {"/", lists["or"]} for lang, lists in WORD_LISTS.items()}
_Opposites = dict[str, tuple[dict[str, str], dict[str, str]]]


class Wish(NamedTuple):
    """One word of a query, or one pair."""

    words: tuple[int, ...]
    """Its places among the query's words."""
    terms: dict[int, str]
    """Any of these terms of a review supports it. Each has the text that names it."""
    contrary: list[int]
    denied: bool
    is_place: bool
    """It is a word such as "near", which says little by itself."""
    polarity: float
    """What the word lists say of it: "noisy" is below zero, and "not noisy" above."""
    banned: bool
    """It holds profanity or a blocked word, so only the catalogue may match it."""

    @property
    def is_pair(self) -> bool:
        return len(self.words) > 1

    def unfaulted(self) -> Self:
        """A word beside praise: "great breakfast" is no breakfast that reviewers complain of."""
        terms = {term: name for term, name in self.terms.items() if not term & FAULTED}
        return self._replace(terms=terms, contrary=[*self.contrary, *self.terms.keys() - terms])


@dataclass(frozen=True, slots=True)
class Query:
    lang: str
    words: list[Wish]
    pairs: list[Wish]
    title: int
    choices: int
    """How many alternatives it offers, as in "stout/porter"."""

    @classmethod
    def of(cls, text: str, model: Model, screen: Screen, asked: str | None) -> Self:
        lang, table = _read(text, model, asked)
        tokens = [table.distinct[form] for form in table.forms]
        uses = Uses.of(Clauses(table), Forms.of(table.distinct))
        clauses, rows = uses.clauses, np.flatnonzero(~uses.is_pair)[:MAX_WORDS]
        places, polarity = uses.first[rows].tolist(), listed_polarity(clauses)
        denied = ((uses.term[rows] & DENIED > 0) & ~_says_where(clauses)[places]).tolist()

        def wish(*words: int) -> Wish:
            first, last, is_denied = places[words[0]], places[words[-1]], denied[words[0]]
            negator = [tokens[clauses.negator[first]].spelling] * int(
                clauses.denied[first] & is_denied
            )
            spelled = [*negator, *(token.written for token in tokens[first : last + 1])]
            name = grammar(lang).space.join(spelled)
            terms, contrary = _terms([tokens[places[k]] for k in words], is_denied, name)
            is_place, banned = bool(clauses.has(Cue.PLACE)[last]), screen.bans(name, lang)
            return Wish(words, terms, contrary, is_denied, is_place, polarity[first], banned)

        words = list(map(wish, range(len(places))))
        pairs = [
            wish(k, k + 1)
            for k, (left, right) in enumerate(pairwise(places))
            if clauses.phrase[left] == clauses.phrase[right] and denied[k] >= denied[k + 1]
        ]
        for pair in pairs:
            left, right = pair.words
            head_first = bool(clauses.has(Cue.HEAD_FIRST)[places[left]])
            words[left], words[right] = _in_pair(pair, words[left], words[right], head_first)
        choices = 1 + sum(token.spelling in _OR.get(lang, {"/"}) for token in tokens)
        return cls(lang, words, pairs, title_term(text), choices)

    @property
    def wishes(self) -> list[Wish]:
        return self.words + self.pairs


def _in_pair(pair: Wish, left: Wish, right: Wish, head_first: bool) -> list[Wish]:
    """What two neighbouring words ask for, given each other."""
    both = [left, right]
    if pair.banned and not (left.banned or right.banned):  # Its words must not find it either.
        both = [word._replace(banned=True) for word in both]
    if left.polarity > 0 or right.polarity > 0:
        both = [word.unfaulted() for word in both]
    # "No bed bugs" has nothing against beds.
    if left.denied and right.denied and both[head_first].polarity == 0:
        both[head_first] = both[head_first]._replace(terms={}, contrary=[])
    return both


def _says_where(clauses: Clauses) -> Array:
    """[tokens]: as "near the beach" does in "no pets near the beach", which wants the beach."""
    is_place = clauses.has(Cue.PLACE)
    place = np.where(is_place, clauses.index, clauses.latest(is_place))
    denied_word = clauses.latest(clauses.content_words())[place]
    return np.asarray(clauses.denied & (place > clauses.negator) & (denied_word > clauses.negator))


def _terms(tokens: Sequence[Token], denied: bool, name: str) -> tuple[dict[int, str], list[int]]:
    """Those for a word or a pair, in either order, and those against it."""
    forms = [token.lemma for token in tokens], [token.spelling for token in tokens]
    terms = {term_of(*own[::step]) | denied: name for own in forms for step in (1, -1)}
    contrary = [term ^ DENIED for term in terms]
    if denied and tokens[0].lang == "en":  # "Bitterness" lets down whoever asks for "not bitter".
        contrary.append(term_of(*forms[0], "ness"))
    if len(tokens) == 1 and (listed := _opposites(tokens[0].lang).get(tokens[0].lemma)):
        alike, opposite = listed
        if denied:  # Whoever asks for "not noisy" is served by "quiet", and let down by "loud".
            terms |= {term_of(lemma): word for lemma, word in opposite.items()}
            contrary += [*map(term_of, alike), *(term_of(lemma) | DENIED for lemma in opposite)]
        else:
            contrary += map(term_of, opposite)
    terms |= {term | FAULTED: text for term, text in terms.items() if not term & DENIED}
    contrary += [term | FAULTED for term in contrary if not term & DENIED]
    return terms, list(dict.fromkeys(contrary))


@cache
def _opposites(lang: str) -> _Opposites:
    """For each listed lemma, the words that say the same and the contrary, by their lemmas."""
    found: _Opposites = {}
    for sides in WORD_LISTS.get(lang, {}).get("opposites", ()):
        good, bad = ({lemma_of(word, lang): word for word in side.split()} for side in sides)
        found |= dict.fromkeys(good, (good, bad)) | dict.fromkeys(bad, (bad, good))
    return found


def _read(text: str, model: Model, asked: str | None) -> tuple[str, TokenTable]:
    """A query is too short to identify, so it is read in the language that knows most of it."""

    def unknown(reading: tuple[str, TokenTable]) -> int:
        tokens = reading[1]
        cues = tokens.column("cues") & (Cue.KEYWORD | Cue.LATE_NEGATOR).value
        is_new = model.vocabulary.rows(tokens.column("key")) == UNKNOWN
        return int(np.count_nonzero(is_new & (cues == Cue.KEYWORD.value)))

    def readings(langs: Iterable[str | None]) -> list[tuple[str, TokenTable]]:
        return [(lang, tokenised(model.analyser, [(text, lang)])) for lang in langs if lang]

    usual = sorted(model.config.languages or ["en"], key=lambda lang: lang != asked)
    if not unknown(best := min(readings(usual), key=unknown)):
        return best
    # A guess among all languages would load their dictionaries.
    guess = next(lang for lang, _ in load_identifier().rank(text) if lang in WORD_LISTS)
    return min([best, *readings(lang for lang in (asked, guess) if lang not in usual)], key=unknown)
