"""The words to quote for an opinion, and how well they would show it."""

import numpy as np

from rgnn.arrays import Array, starts_of
from rgnn.opinions.aspects import Mentions
from rgnn.opinions.clauses import Clauses, bounds
from rgnn.text.cues import MILD, Cue

_LONGEST, _PLEASANT, _SHORTEST = 160, 90, 20  # These are lengths of a quote, in characters.
NO_OPENER = Cue.COMMA | Cue.CONJUNCTION | Cue.CONTRAST
"""A quote does not start with one of these."""


def quote_spans(
    clauses: Clauses, mentions: Mentions, named: Mentions, tone: Array, polarity: Array
) -> tuple[Array, Array]:
    """[mentions, 2] and [mentions]: each one's span, and how much it falls short of a good quote.

    It is the sentence, unless that is long or also says the opposite. Then it is the clause,
    which reaches back to where the aspect is `named`.
    """
    lengths = starts_of(clauses.tokens.column("length") + ~clauses.has(Cue.MARK))
    said = [np.append(0, np.cumsum((sign * polarity - MILD / 2).clip(min=0))) for sign in (1, -1)]

    def measure(spans: Array) -> tuple[Array, Array]:
        praise, blame, length = (x[spans[:, 1] + 1] - x[spans[:, 0]] for x in (*said, lengths))
        return length, np.where(tone > 0, blame, praise)

    sentence = bounds(clauses.sentence)[clauses.sentence[mentions.last]]
    firsts, lasts = bounds(clauses.clause).T
    clause = np.column_stack(
        [firsts[clauses.clause[named.first]], lasts[clauses.clause[mentions.last]]]
    )
    for _ in range(2):  # A clause may start with ", and".
        clause[:, 0] += clauses.has(NO_OPENER)[clause[:, 0]] & (clause[:, 0] < named.first)
    length, contrary = measure(sentence)
    whole = (length <= _LONGEST) & (contrary < MILD)
    spans = np.where(whole[:, None], sentence, clause)

    length, against = measure(spans)
    flaws = against + contrary.clip(max=2) / 2 + ~whole + 2 * (length > _LONGEST)
    flaws += (length - _PLEASANT).clip(min=0) / _PLEASANT + (length < _SHORTEST)
    return spans, flaws
