"""What a language's small words say about the words beside them, and its plainest judgements.

Each language has a file here. Every list is optional: with none, opinions are learned from the
shop's text and stars alone. A word is matched by its spelling or its lemma. `stem*` matches any
ending, and `*ending` any stem. The lists of `Cue` are named as its members are, in lower case. The
others are:

    praise, blame              judgements that hold in any shop
    mild_praise, mild_blame    what usually holds; a shop's stars can overrule it
    praise_if_denied           praise after a negator, as in "can't beat it"
    blame_if_wished            blame after a wish, as in "could be better"
    adjective_ending, other_ending
                               patterns for the lemmas of adjectives, and of other words that
                               are no nouns
    head_first                 true where a noun comes before the words that describe it
    adjectives_follow          true where an adjective between two nouns mostly judges the first,
                               although the head of a name comes last
    nouns_capitalised          true where a capital does not mark a name
    named_by_lemma             true where nouns have cases, so the commonest form is no name
    unspaced                   true where words are written without spaces

A word with two uses is in two lists, and its neighbours decide:

    negator, late_negator      it denies the words before it, unless it is spent on one after it
    negator, intensifier       it denies nothing after a determiner: "peu cher", "un peu cher"
    excess, place              it is "too" only before a listed adjective: "zu klein", "zu laden"
    excess, intensifier        it is "very" before praise: "trop beau"
    subject, vague             it is a person, so the next word is a verb: "I feel"
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from enum import IntFlag, auto
from functools import cache
from importlib import resources
from typing import Self


class Cue(IntFlag):
    ARTICLE = auto()  # the
    DETERMINER = auto()  # Other words that come before a noun: a, my.
    DEMONSTRATIVE = auto()  # It points at the item itself: this.
    POSSESSIVE = auto()  # It marks what is the reviewer's own, and no part of the item: my.
    COPULA = auto()  # It comes between a noun and what is said of it: was, seems.
    LINK = auto()  # It joins two nouns into one name: ease *of* use.
    INTENSIFIER = auto()  # very
    EXCESS = auto()  # It makes blame of the next word: too.
    LATE_EXCESS = auto()  # It makes blame of a listed adjective before it: grande *demais*.
    SUBJECT = auto()  # we, it
    CONJUNCTION = auto()  # and, with
    CONTRAST = auto()  # A new clause starts with it: but, because.
    NEGATOR = auto()  # It denies the next few words.
    LATE_NEGATOR = auto()  # It denies the words before it: funktioniert *nicht*.
    VERB_NEGATOR = auto()  # A negator that mostly denies a verb, as a late one does: *ne*, *não*.
    LIMITER = auto()  # It lifts a negation: not *only*.
    WISH = auto()  # What follows is not so, or not here: if, expected.
    VAGUE = auto()  # A noun that names no side of any item: thing, wife.
    MIDDLING = auto()  # It goes with low stars, but is no complaint: okay.
    FAULT = auto()  # A thing that is bad in itself: noise.
    PLACE = auto()  # The noun after it says where, and is seldom what is judged: in, near.
    NEEDS_SUBJECT = auto()  # It judges only after its subject or a negator: I *like*.
    ADJECTIVE = auto()  # Training finds most of them unlisted.
    STOP = auto()  # A clause ends with it: a full stop, or the Korean ending for "but".

    # These are not listed, but read from the word itself. They fill the 32 bits of a token's cues.
    KEYWORD = auto()
    NO_NOUN = auto()
    CAPITALISED = auto()
    HEAD_FIRST = auto()
    UNLISTED = auto()  # Its language has no lists.
    COMMA = auto()
    QUESTION = auto()
    MARK = auto()


STRONG, MILD = 2.5, 1.0
"""The log-odds that a listed word adds to praise, or to blame."""

_POLARITIES = {"praise": STRONG, "blame": -STRONG, "mild_praise": MILD, "mild_blame": -MILD}
_FAINT_PRAISE = 0.6  # "Not bad" says less than "bad" does.
_FILE_OF = {"bs": "hr", "sr": "hr", "nn": "no"}
_SERBIAN_IN_LATIN: dict[int, int | str] = {
    **str.maketrans("абвгдђежзијклмнопрстћуфхцчш", "abvgdđežzijklmnoprstćufhcčš"),
    **str.maketrans({"љ": "lj", "њ": "nj", "џ": "dž"}),
}
_FAULT, _WISHED = -1.5, -2.0
# "Las" is no less an article for its lemma, but "fue" is a copula only by its own.
_BY_LEMMA = ~(Cue.ARTICLE | Cue.SUBJECT).value
_ADJECTIVE, _NO_NOUN, _CAPITALISED = Cue.ADJECTIVE.value, Cue.NO_NOUN.value, Cue.CAPITALISED.value
UNREAL = 0.25
"""The share of its weight that a word keeps in "if it were good" and "is it good?"."""


class _Listed(dict[str, float]):
    @classmethod
    def take(cls, lists: dict[str, str], values: Mapping[str, float]) -> Self:
        """Removes the named lists, and gives each of their words its list's value."""
        return cls(
            {w: value for name, value in values.items() for w in lists.pop(name, "").split()}
        )

    def find(self, forms: Sequence[str]) -> float | None:
        return None if self.keys().isdisjoint(forms) else next(self[f] for f in forms if f in self)


class Grammar:
    def __init__(self, lang: str) -> None:
        file = resources.files(__package__).joinpath(f"{_FILE_OF.get(lang, lang)}.toml")
        lists = tomllib.loads(file.read_text("utf-8")) if lang.isalpha() and file.is_file() else {}
        self._letters = _SERBIAN_IN_LATIN if lang == "sr" else {}
        always = Cue(0) if lists else Cue.UNLISTED
        self.nouns_capitalised: bool = lists.pop("nouns_capitalised", False)
        self.named_by_lemma: bool = lists.pop("named_by_lemma", False)
        self.space = "" if lists.pop("unspaced", False) else " "
        self._always = (always | Cue.HEAD_FIRST if lists.pop("head_first", False) else always).value
        follow = Cue.HEAD_FIRST if lists.pop("adjectives_follow", False) else Cue(0)
        self._of_adjectives = (Cue.ADJECTIVE | follow).value
        self._adjective, self._other = (
            re.compile(f"(?:{lists.pop(name, '(?!)')})$")
            for name in ("adjective_ending", "other_ending")
        )
        self._denied = _Listed.take(lists, {"praise_if_denied": STRONG})
        self._wished = _Listed.take(lists, {"blame_if_wished": _WISHED})
        self._polarities = _Listed.take(lists, _POLARITIES)
        faults = lists.get("fault", "").split()
        self._polarities |= dict.fromkeys(faults, _FAULT)
        self._denied |= dict.fromkeys(faults, -_FAULT)
        self._cues: dict[str, int] = {}
        for name, words in lists.items():
            for word in words.split():
                self._cues[word] = self._cues.get(word, 0) | Cue[name.upper()].value
        listed = [*self._cues, *self._polarities, *self._denied, *self._wished]
        self._stems = tuple(word[:-1] for word in listed if word.endswith("*"))
        self._endings = tuple(word[1:] for word in listed if word.startswith("*"))

    def cues(self, written: str, spelling: str, lemma: str) -> int:
        spelling, lemma = spelling.translate(self._letters), lemma.translate(self._letters)
        cues = self._always
        for form in (written.lower().replace("’", "'"), spelling, *self._parts(spelling)):
            cues |= self._cues.get(form, 0)
        cues |= self._cues.get(lemma, 0) & _BY_LEMMA
        if cues & _ADJECTIVE or self._adjective.search(lemma):
            cues |= self._of_adjectives
        elif self._other.search(lemma):
            cues |= _NO_NOUN
        if written[0].isupper():
            cues |= _CAPITALISED
        return cues

    def polarities(self, spelling: str, lemma: str) -> tuple[float, float, float]:
        """What the word says plainly, when it is denied, and when it is only wished."""
        spelling, lemma = spelling.translate(self._letters), lemma.translate(self._letters)
        forms = spelling, lemma, *self._parts(spelling)
        plain = self._polarities.find(forms) or 0.0
        denied = -max(plain, 2 * MILD) if plain > 0 else -plain * _FAINT_PRAISE
        denied = self._denied.find(forms) or denied
        return plain, denied, self._wished.find(forms) or plain * UNREAL

    def _parts(self, word: str) -> list[str]:
        """Its stems and endings, as the lists write them, the longest first. Most have none."""
        if not (word.startswith(self._stems) or word.endswith(self._endings)):
            return []
        return [part for n in range(len(word), 0, -1) for part in (f"{word[:n]}*", f"*{word[-n:]}")]


@cache
def grammar(lang: str) -> Grammar:
    return Grammar(lang)
