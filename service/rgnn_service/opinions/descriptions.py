"""An aspect with its opinion word, as a label: *small room*, *habitación pequeña*.

A label keeps the reviewer's own forms and order, and drops only the verb and the "very" between
them. English alone is turned round, since its adjectives never change their form.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rgnn.opinions.aspects import Aspect
from rgnn.opinions.clauses import FUNCTION
from rgnn.text.cues import Cue, grammar
from rgnn.text.tokens import Token
from rgnn_service.opinions.evidence import Evidence

_DROPPED = Cue.COPULA | Cue.INTENSIFIER
_ADVERBS = {"bien", "bem", "mal"}
_WRONG_ENDING = dict.fromkeys(("el", "los", "o", "os"), "a") | dict.fromkeys(
    ("la", "las", "a", "as"), "o"
)


class Label(NamedTuple):
    text: str
    keys: tuple[int, ...]  # These are its opinion words'.
    is_stated: bool  # The review says "the room was small", and not only "a small room".


def descriptions(evidence: Evidence, rows: Sequence[int]) -> dict[str, list[int]]:
    """Each label of these opinions, with one row for each review that has it. Commonest first.

    "Buena música" and "música buena" are one label, in the commoner form.
    """
    forms: defaultdict[tuple[int, ...], Counter[str]] = defaultdict(Counter)
    found: defaultdict[tuple[int, ...], dict[int, int]] = defaultdict(dict)
    for row in rows:
        if label := label_of(evidence, row):
            forms[label.keys][label.text] += 1
            found[label.keys].setdefault(int(evidence.opinions.review[row]), row)
    commonest = sorted(found, key=lambda keys: -len(found[keys]))
    return {forms[keys].most_common(1)[0][0]: list(found[keys].values()) for keys in commonest}


def label_of(evidence: Evidence, row: int) -> Label | None:
    opinions, table = evidence.opinions, evidence.tokens
    review, aspect = opinions.review[row], evidence.aspects[opinions.aspect[row]]
    analysis = evidence.analyses[review]
    tokens = analysis.tokens
    (first, last), judged = opinions.named[row].tolist(), opinions.judged[row].tolist()

    def has(place: int, cues: Cue) -> bool:
        if not 0 <= place < len(tokens):
            return False
        return bool(table.records["cues"][table.forms[table.starts[review] + place]] & cues.value)

    def is_word(place: int) -> bool:
        is_plain = has(place, Cue.KEYWORD) and not has(place, FUNCTION | Cue.CAPITALISED)
        return is_plain and not analysis.opens[place]

    if aspect.is_fault and opinions.tone[row] > 0 and has(first - 1, Cue.NEGATOR):
        judged = [first - 1]  # The praise is that there is "no noise".
    if judged[0] < 0 or judged[0] < first < judged[-1]:
        return None
    judging = [tokens[place] for place in sorted(set(judged))]
    between = set(range(min(first, judged[0]), max(last, judged[-1])))
    between -= {*range(first, last + 1), *judged}
    if not all(has(place, _DROPPED) for place in between):
        return None

    has_verb = any(has(place, Cue.COPULA) for place in (*between, *judged))
    is_denied = any(has(place, Cue.NEGATOR | Cue.LATE_NEGATOR) for place in judged)
    leads = judged[0] < first
    # "Relato mal contado" judges its last word, and "buen sabor de boca" judges no flavour.
    runs_on = has(last + 1, Cue.LINK) and is_word(last + 2) if leads else is_word(judged[-1] + 1)
    if (leads and has_verb) or (runs_on and (not leads or has(first, Cue.HEAD_FIRST))):
        return None
    if has(first, Cue.HEAD_FIRST):
        written = tokens[first : last + 1]
        # "El guion no es bueno" and "el guion está bien" make no label without their verbs.
        needs_verb = (is_denied and has_verb) or (not leads and judging[-1].spelling in _ADVERBS)
        if needs_verb or not _agrees(aspect, written, judging[-1]):
            return None
    name = _name(aspect, tokens[first : last + 1])
    words = [token.spelling for token in judging]
    leads |= aspect.lang == "en" and len(words) == 1
    text = grammar(aspect.lang).space.join([*words, name] if leads else [name, *words])
    return Label(text, tuple(token.key for token in judging), has_verb)


def _name(aspect: Aspect, written: Sequence[Token]) -> str:
    """Outside English, the opinion word agrees with the name in the form that the review has."""
    language = grammar(aspect.lang)
    spelled = language.space.join(token.spelling for token in written)
    if aspect.lang == "en" or spelled == aspect.name.lower():
        return aspect.name
    as_written = language.space.join(token.written for token in written)
    return as_written if language.nouns_capitalised else spelled


def _agrees(aspect: Aspect, name: Sequence[Token], adjective: Token) -> bool:
    """In "la voz de los actores es buena", the adjective belongs to another noun."""
    if aspect.lang not in ("es", "pt", "fr") or aspect.is_fault:
        return True
    noun, word = name[0].spelling, adjective.spelling
    wrong_gender = word.removesuffix("s")[-1:] == _WRONG_ENDING.get(aspect.article)
    return noun.endswith(("s", "x")) == word.endswith(("s", "x")) and not wrong_gender
