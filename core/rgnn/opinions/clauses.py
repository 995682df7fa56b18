"""How tokens group into phrases, clauses and sentences, and which are denied or only wished."""

import numpy as np

from rgnn.arrays import Array
from rgnn.text.cues import STRONG, Cue
from rgnn.text.tokens import TokenTable
from rgnn.text.words import key_of

BEFORE_NOUN = Cue.ARTICLE | Cue.DETERMINER | Cue.DEMONSTRATIVE | Cue.POSSESSIVE
FUNCTION = (
    (BEFORE_NOUN | Cue.COPULA | Cue.INTENSIFIER | Cue.EXCESS | Cue.LATE_EXCESS)
    | (Cue.NEGATOR | Cue.LATE_NEGATOR | Cue.LIMITER | Cue.WISH)
    | (Cue.SUBJECT | Cue.CONJUNCTION | Cue.CONTRAST | Cue.LINK)
)

_TRANSPARENT = BEFORE_NOUN | Cue.COPULA | Cue.INTENSIFIER | Cue.EXCESS | Cue.NEGATOR | Cue.MARK
_COLON = key_of("!")  # Within a sentence, this is what `segments` makes of a colon.
_NEGATION_REACH, _LATE_NEGATION_REACH, _WISH_REACH = 4, 2, 6


class Clauses:
    """Every array has one entry a token. A phrase ends at each comma and each "and"."""

    def __init__(self, tokens: TokenTable) -> None:
        self.tokens = tokens
        self.cues = tokens.column("cues")
        self.index = np.arange(len(self.cues))
        plain = tokens.records["polarity"][:, 0][tokens.forms]
        self._drop_unfitting_cues(plain)
        heading = self._headings(plain)
        graded = self.has(Cue.ADJECTIVE) & self.precedes(self.has(Cue.LATE_EXCESS))
        graded &= plain < STRONG  # "Bom demais" is praise.
        # Each word lies this far after its "too": 1 in "too big", -1 in "grande demais", or else 0.
        self.excess = np.where(graded, np.int8(-1), self.follows(self.has(Cue.EXCESS)))

        joint = self.has(Cue.COMMA | Cue.CONJUNCTION)
        new_subject = self.has(Cue.SUBJECT) | (self.has(Cue.ARTICLE) & self._copula_soon())
        opens_clause = tokens.opens | self.has(Cue.CONTRAST) | before(self.has(Cue.STOP))
        opens_clause |= joint & after(new_subject) | heading
        # A line break is gone by now, but "is great the price is" shows where one was.
        predicate = (np.abs(plain) >= STRONG) & self.follows(self.has(Cue.COPULA | Cue.INTENSIFIER))
        opens_clause |= new_subject & self.has(Cue.ARTICLE) & self.follows(predicate)
        self.sentence = np.cumsum(tokens.opens) - 1
        self.clause = np.cumsum(opens_clause) - 1
        self.phrase = np.cumsum(opens_clause | joint) - 1
        # Two words lie their difference in `steps` apart. "Was not very" adds none.
        unknown = self.has(Cue.UNLISTED) & ~self.has(Cue.KEYWORD)
        self.steps = np.cumsum(~self.has(_TRANSPARENT) & ~unknown)

        negator = self.latest(self.has(Cue.NEGATOR))
        self.negator = np.where(
            self._reaches(negator, self.phrase, _NEGATION_REACH)
            & (self.latest(self.has(Cue.LIMITER)) < negator),
            negator,
            -1,
        )
        late = self.next(self.has(Cue.LATE_NEGATOR))
        reached = self._reaches(late, self.phrase, _LATE_NEGATION_REACH)
        self.negator = np.where(reached & ~self._denies_ahead(late, plain), late, self.negator)
        self.denied = self.negator >= 0

        wish = self.latest(self.has(Cue.WISH))
        asked = np.isin(self.clause, self.clause[self.has(Cue.QUESTION)])
        self.unreal = asked | (self._reaches(wish, self.phrase, _WISH_REACH) & ~self.denied)

    def has(self, cues: Cue) -> Array:
        return np.asarray(self.cues & cues.value > 0)

    def content_words(self) -> Array:
        """The keywords that play no part in the grammar."""
        return np.asarray(self.has(Cue.KEYWORD) & ~self.has(FUNCTION))

    def latest(self, marked: Array) -> Array:
        """The last marked token before each, or -1."""
        return np.maximum.accumulate(np.where(before(marked), self.index - 1, -1))

    def next(self, marked: Array) -> Array:
        """The first marked token after each, or -1."""
        found = np.where(after(marked), self.index + 1, len(marked))
        found = np.minimum.accumulate(found[::-1])[::-1]
        return np.where(found < len(marked), found, -1)

    def follows(self, marked: Array) -> Array:
        """The token before each is marked, and in the same sentence."""
        return np.asarray(before(marked) & ~self.tokens.opens)

    def precedes(self, marked: Array) -> Array:
        return after(marked & ~self.tokens.opens)

    def _drop_unfitting_cues(self, plain: Array) -> None:
        """Takes from each word with two uses the cue that its neighbours rule out."""
        is_degree, word = self.has(Cue.INTENSIFIER), self.content_words()
        predicate = self.has(Cue.ADJECTIVE) & ~self.precedes(word)
        no_excess = self.has(Cue.PLACE) & ~self.precedes(predicate)
        no_excess |= is_degree & self.precedes((plain >= STRONG) | is_degree & (plain > 0))
        self.cues[no_excess] &= (~Cue.EXCESS).value
        self.cues[is_degree & self.follows(self.has(Cue.DETERMINER))] &= (~Cue.NEGATOR).value

    def _headings(self, plain: Array) -> Array:
        """Finds the headings of notes, as in "Sound: poor", and makes a copula of each one's mark.

        A judgement is no heading, unless it is a noun such as "Cons".
        """
        mark = self.has(Cue.STOP) & ~self.has(Cue.QUESTION | Cue.KEYWORD)
        mark &= self.precedes(~self.has(Cue.MARK))  # So it does not end its sentence.
        word = (self.has(Cue.KEYWORD) & (plain == 0) | self.has(Cue.VAGUE)) & ~self.has(FUNCTION)
        leads = self.tokens.opens | before(self.has(Cue.STOP))
        is_colon = self.tokens.records["key"][self.tokens.forms] == _COLON
        last = word & self.precedes(mark)
        heading = last & (leads | self.has(Cue.CAPITALISED) & after(is_colon))
        opens = self.tokens.opens | leads & self.has(Cue.CAPITALISED)
        two_words = opens & ~self.has(FUNCTION | Cue.MARK) & (plain == 0) & self.precedes(last)
        marks = before(heading | before(two_words))
        self.cues[marks] = self.cues[marks] & (~Cue.STOP).value | Cue.COPULA.value
        return np.asarray(heading & ~before(two_words))

    def _denies_ahead(self, late: Array, plain: Array) -> Array:
        """The late negator after each token denies a judgement ahead instead.

        "Nicht teuer" spares all before it. "Nicht gut" spares "toller Akku", but not "gefällt mir".
        """
        said, ahead = np.where(self.excess, -1, plain), self.negator >= 0
        blame, praise = (np.isin(late, self.negator[ahead & side]) for side in (said < 0, said > 0))
        noun = self.content_words()
        return np.asarray(blame | praise & self.precedes(noun))

    def _reaches(self, cue: Array, group: Array, reach: int) -> Array:
        near = np.abs(self.steps - self.steps[cue]) <= reach
        return np.asarray((cue >= 0) & near & (group[cue] == group))

    def _copula_soon(self) -> Array:
        """As in "the front desk was"."""
        second = self.precedes(self.precedes(self.has(Cue.COPULA)))
        return np.asarray(second | self.precedes(second))


def before(values: Array) -> Array:
    """Each token's predecessor's value, or zero."""
    shifted = np.zeros_like(values)
    shifted[1:] = values[:-1]
    return shifted


def after(values: Array) -> Array:
    shifted = np.zeros_like(values)
    shifted[:-1] = values[1:]
    return shifted


def bounds(groups: Array) -> Array:
    """[groups, 2]: the first and last token of each phrase, clause or sentence."""
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.column_stack([firsts, np.append(firsts[1:], len(groups))[: len(firsts)] - 1])
