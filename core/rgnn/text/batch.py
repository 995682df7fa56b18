"""Finding the keywords and tokens of many reviews at once.

Each distinct segment of text is looked up once. The rules then work on arrays of their numbers.
"""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array, rank_in_run, starts_of
from rgnn.text.masking import without_masks
from rgnn.text.sentences import sentence_ends
from rgnn.text.tokens import HYPHEN, Token, Tokeniser
from rgnn.text.words import NEGATOR, Role, Word, segments

MAX_WORDS_A_REVIEW = 1_000
"""How many of one review's keywords are read, which bounds the work of a write."""

_MAX_TOKENS_A_PASSAGE = 3 * MAX_WORDS_A_REVIEW
_NEGATION_REACH = 3  # A negator reaches as far as in "not at all durable".
_TITLE_GAP = 100  # No edge joins the title to the text.

# NumPy is slow to compare with an enum.
_SPACE, _KEYWORD, _NEGATOR = Role.SPACE.value, Role.KEYWORD.value, Role.NEGATOR.value
# For each role, how far a segment moves the position on, and how much of a negator's reach it uses.
_STEP = np.array([role >= Role.STOP_WORD for role in Role], np.int64)
_REACH_USED = _STEP.copy()
_REACH_USED[[Role.CLAUSE_END, Role.LIMITER]] = _NEGATION_REACH


class Keywords(NamedTuple):
    lengths: Array  # [reviews]
    forms: Array  # [keywords], and likewise below
    in_title: Array
    negated: Array
    positions: Array  # Stop words count too.


class Tokens(NamedTuple):
    lengths: Array  # [reviews]
    forms: Array  # [tokens], and likewise below
    opens: Array  # It is the first of a sentence.


class Forms:
    """Every distinct segment that some batches have met, by its number."""

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.words: dict[int, Word] = {}  # Only keywords are here.
        self.roles, self.lengths = array("B"), array("i")


class Numbering(dict[str, int]):
    """Maps one language's segments to their places in `forms`, and adds those that are new."""

    def __init__(self, forms: Forms, tokeniser: Tokeniser) -> None:
        self._forms, self.tokeniser = forms, tokeniser

    def __missing__(self, segment: str) -> int:
        forms = self._forms
        self[segment] = number = len(forms.tokens)
        # The parts of a hyphenated word are its keywords.
        word = Role.GAP if HYPHEN in segment[1:] else self.tokeniser.lexicon[segment]
        forms.tokens.append(self.tokeniser[segment])
        if isinstance(word, Word):
            forms.words[number] = word
            forms.roles.append(_NEGATOR if word.key & NEGATOR else _KEYWORD)
        else:
            forms.roles.append(word)
        forms.lengths.append(len(segment))
        return number


class Batch:
    """The segments of some reviews, in one row. Passage 2r is review r's title, 2r + 1 its text."""

    def __init__(self, forms: Forms, passages: Iterable[tuple[str, Numbering]]) -> None:
        numbers: list[int] = []
        firsts, characters = [0], 0
        self._sentences: list[int] = []  # where each starts, among the batch's characters
        self._compounds: list[tuple[int, int, int]] = []  # each one's first segment, end and form
        for text, numbering in passages:
            if text:
                pieces, first = list(segments(without_masks(text))), len(numbers)
                numbers += map(numbering.__getitem__, pieces)
                if HYPHEN in text:
                    for start, end in numbering.tokeniser.compounds(pieces):
                        form = numbering["".join(pieces[start:end])]
                        self._compounds.append((first + start, first + end, form))
                self._sentences += characters, *[characters + end for end in sentence_ends(text)]
                characters += len(text)
            firsts.append(len(numbers))

        self._firsts = np.array(firsts)  # [passages + 1]: each one's first segment
        self._forms = np.fromiter(numbers, np.int32, len(numbers))  # [segments]
        self._roles = np.array(forms.roles).take(self._forms)
        self._offsets = starts_of(np.array(forms.lengths).take(self._forms))  # [segments + 1]

        is_token = self._roles != _SPACE
        for first, end, _ in self._compounds:
            is_token[first + 1 : end] = False
        self._tokens = _at_most(_MAX_TOKENS_A_PASSAGE, is_token, self._firsts)
        self._keywords = _at_most(MAX_WORDS_A_REVIEW, self._roles >= _KEYWORD, self._firsts[::2])

    def keywords(self) -> Keywords:
        places, roles = self._keywords, self._roles
        bounds, lengths = _runs(places, self._firsts)
        passage = np.arange(len(lengths)).repeat(lengths)

        # A text's positions go on from its title's last keyword, if there is one.
        steps = starts_of(_STEP.take(roles))
        origins, titles = steps[self._firsts[:-1]], 2 * lengths[::2].nonzero()[0]
        title_ends = steps[places[bounds[titles + 1] - 1] + 1] - origins[titles]
        origins[titles + 1] -= title_ends + _TITLE_GAP
        positions = (steps[places + 1] - origins[passage]).astype(np.int16)

        used = _REACH_USED.take(roles).cumsum()[places]
        negated = np.zeros(len(places), bool)
        negated[1:] = (
            (roles[places[:-1]] == _NEGATOR)
            & (used[1:] - used[:-1] <= _NEGATION_REACH)
            & (passage[1:] == passage[:-1])
        )
        by_review = lengths[::2] + lengths[1::2]
        return Keywords(by_review, self._forms[places], passage % 2 == 0, negated, positions)

    def tokens(self) -> Tokens:
        places, forms = self._tokens, self._forms.copy()
        for first, _, form in self._compounds:
            forms[first] = form
        opens = np.zeros(len(places) + 1, bool)
        opens[self._offsets[places].searchsorted(self._sentences)] = True
        return Tokens(_runs(places, self._firsts[::2])[1], forms[places], opens[:-1])

    def keyword_spans(self) -> tuple[Array, Array]:
        """[keywords] twice: where each starts and ends in its title or text, in code points."""
        places, offsets = self._keywords, self._offsets
        origins = offsets[self._firsts[:-1]].repeat(_runs(places, self._firsts)[1])
        return offsets[places] - origins, offsets[places + 1] - origins

    def token_offsets(self) -> Array:
        """[tokens]: where each starts in its review's text. They are negative in the title."""
        _, lengths = _runs(self._tokens, self._firsts[::2])
        origins = self._offsets[self._firsts[1::2]].repeat(lengths)
        return np.asarray(self._offsets[self._tokens] - origins)


def _runs(places: Array, firsts: Array) -> tuple[Array, Array]:
    """Given each run's first segment: where it starts among the places, and how many it has."""
    bounds = places.searchsorted(firsts)
    return bounds, bounds[1:] - bounds[:-1]


def _at_most(limit: int, is_chosen: Array, firsts: Array) -> Array:
    """The places of the chosen segments, up to the limit in each run."""
    places = is_chosen.nonzero()[0]
    _, lengths = _runs(places, firsts)
    if lengths.max(initial=0) <= limit:
        return places
    return np.asarray(places[rank_in_run(np.arange(len(lengths)).repeat(lengths)) < limit])
