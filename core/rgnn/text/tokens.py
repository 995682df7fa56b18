"""Every word and mark of a text. Opinions need the small words that graphs leave out."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Self

import numpy as np

from rgnn.arrays import Array, chunks, rows_of, starts_of
from rgnn.text.cues import Cue, grammar
from rgnn.text.lemmas import lemma_of, spelling_of
from rgnn.text.words import MAX_WORD_LENGTH, NEGATOR, Lexicon, Word, key_of

_TOKENS_A_BLOCK = 200_000
_HYPHEN = "-"
_MARKS = (
    dict.fromkeys(",、，،/", Cue.COMMA)
    | dict.fromkeys("!;()-–—…。！；：؛।*•", Cue.STOP)  # `segments` gives "!" for "." and ":" too.
    | dict.fromkeys("?？؟", Cue.STOP | Cue.QUESTION)
)

FORM = np.dtype(
    [
        ("key", np.uint64),
        ("term", np.uint64),  # The key, made particular to the language.
        ("cues", np.uint32),
        ("length", np.int32),
        ("polarity", np.float32, 3),  # What the lists say of it: plain, denied and wished.
    ]
)


@dataclass(frozen=True, slots=True, eq=False)
class Token:
    written: str
    spelling: str
    lemma: str
    lang: str
    key: int  # A keyword has the key of its `Word`.
    is_keyword: bool
    opens_clauses: bool  # It is a word such as "the", "we" or "but".
    record: bytes  # It is one FORM.


class Tokeniser(dict[str, Token]):
    """Maps one language's segments to tokens, working each out once."""

    def __init__(self, lang: str, lexicon: Lexicon) -> None:
        self._lang, self._lexicon, self._grammar = lang, lexicon, grammar(lang)

    def cut(self, segments: Sequence[str]) -> tuple[list[Token], list[int]]:
        """The tokens, and where each starts. A hyphenated word, such as "check-in", is one."""
        written: list[str] = []
        starts: list[int] = []
        end, joins = 0, False
        for n, segment in enumerate(segments):
            if joins or (segment == _HYPHEN and self._is_inside_a_word(segments, n)):
                written[-1] += segment
                joins = not joins
            elif segment != " ":
                written.append(segment)
                starts.append(end)
            end += len(segment)
        return list(map(self.__getitem__, written)), starts

    def _is_inside_a_word(self, segments: Sequence[str], n: int) -> bool:
        """A hyphen is a dash in "great-the price is", but not in "top-of-the-line"."""
        if not (
            0 < n < len(segments) - 1 and segments[n - 1].isalnum() and segments[n + 1].isalnum()
        ):
            return False
        is_dash = self[segments[n - 1]].is_keyword and self[segments[n + 1]].opens_clauses
        return not is_dash

    def __missing__(self, written: str) -> Token:
        token = self._token(written)
        if len(written) <= MAX_WORD_LENGTH:
            self[written] = token
        return token

    def _token(self, written: str) -> Token:
        spelling, lemma, key, is_keyword = self._word(written)
        cues = self._grammar.cues(written, spelling, lemma)
        if key & NEGATOR and not cues & Cue.LATE_NEGATOR:
            cues |= Cue.NEGATOR
        elif is_keyword:
            cues |= Cue.KEYWORD
        elif not written[0].isalnum():
            cues |= _MARKS.get(written, 0) | Cue.MARK
        polarity = self._grammar.polarities(spelling, lemma)
        record = np.array((key, key ^ key_of(self._lang), cues, len(written), polarity), FORM)
        opens = bool(cues & (Cue.ARTICLE | Cue.SUBJECT | Cue.CONTRAST))
        return Token(written, spelling, lemma, self._lang, key, is_keyword, opens, record.tobytes())

    def _word(self, written: str) -> tuple[str, str, int, bool]:
        if len(written) > MAX_WORD_LENGTH:
            return "", "", 0, False
        if _HYPHEN in written[1:]:  # "Wi-Fi" and "wifi" are one word.
            spelling = written.lower()
            lemma = lemma_of(spelling.replace(_HYPHEN, ""), self._lang)
            return spelling, spelling, key_of(lemma), True
        if isinstance(word := self._lexicon[written], Word):
            return word.spelling, word.lemma, word.key, True
        spelling = spelling_of(written, self._lang) or written
        lemma = lemma_of(spelling, self._lang) if spelling.isalpha() else spelling
        return spelling, lemma, key_of(lemma), False


@dataclass(frozen=True)
class TokenTable:
    """Many reviews' tokens. Review r owns those from `starts[r]` to `starts[r + 1]`."""

    distinct: list[Token]  # [forms]
    records: Array  # [forms] of FORM
    starts: Array  # [reviews + 1]
    forms: Array  # [tokens]
    opens: Array  # [tokens]: it is the first of a sentence

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def review(self) -> Array:
        """[tokens]"""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def terms(self) -> tuple[Array, Array]:
        """The term of each form in use, and each token's place among them.

        Looking up these few in a table is several times quicker than looking up every token.
        """
        used = np.bincount(self.forms, minlength=len(self.records)) > 0
        return self.records["term"][used], (np.cumsum(used) - 1)[self.forms]

    def column(self, name: str) -> Array:
        """[tokens]: a field of FORM."""
        return np.asarray(self.records[name][self.forms])

    @classmethod
    def blank(cls, reviews: int) -> Self:
        starts, none = np.zeros(reviews + 1, np.int64), np.empty(0, np.int32)
        return cls([], np.empty(0, FORM), starts, none, none.astype(bool))

    @classmethod
    def joined(cls, parts: Sequence["TokenTable"]) -> Self:
        """The parts' reviews, one part after another."""
        distinct = {(t.written, t.lang): t for part in parts for t in part.distinct}
        numbers = dict(zip(distinct, count()))
        forms = [
            np.array([numbers[t.written, t.lang] for t in part.distinct], np.int32)[part.forms]
            for part in parts
        ]
        return cls(
            list(distinct.values()),
            np.frombuffer(b"".join([token.record for token in distinct.values()]), FORM),
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate(forms),
            np.concatenate([part.opens for part in parts]),
        )

    def compacted(self) -> Self:
        """With only the forms that it uses."""
        used = np.bincount(self.forms, minlength=len(self.records)) > 0
        distinct, forms = compress(self.distinct, used.tolist()), used.cumsum(dtype=np.int32) - 1
        return type(self)(
            list(distinct), self.records[used], self.starts, forms[self.forms], self.opens
        )

    def take(self, reviews: Array) -> Self:
        lengths = self.starts[reviews + 1] - self.starts[reviews]
        starts = starts_of(lengths)
        forms, opens = np.empty(starts[-1], np.int32), np.empty(starts[-1], bool)
        for block in chunks(lengths, _TOKENS_A_BLOCK):
            rows, _ = rows_of(self.starts, reviews[block])
            place = slice(starts[block[0]], starts[block[-1] + 1])
            forms[place], opens[place] = self.forms[rows], self.opens[rows]
        return type(self)(self.distinct, self.records, starts, forms, opens)

    def blocks(self) -> Iterator[tuple[int, Self]]:
        """Runs of reviews small enough to work on at once, each with its first review's number."""
        for block in chunks(np.diff(self.starts), _TOKENS_A_BLOCK):
            starts = self.starts[block[0] : block[-1] + 2]
            columns = (column[starts[0] : starts[-1]] for column in (self.forms, self.opens))
            yield (
                int(block[0]),
                type(self)(self.distinct, self.records, starts - starts[0], *columns),
            )


class TokenPacker:
    """Makes a table from a stream of reviews."""

    def __init__(self) -> None:
        self._numbers: defaultdict[Token, int] = defaultdict(count().__next__)
        self._forms, self._opens, self._starts = array("i"), bytearray(), array("q", [0])

    def add(self, tokens: Sequence[Token], opens: bytearray) -> None:
        self._forms.extend(map(self._numbers.__getitem__, tokens))
        self._opens += opens
        self._starts.append(len(self._forms))

    def table(self) -> TokenTable:
        distinct = list(self._numbers)
        records = np.frombuffer(b"".join([token.record for token in distinct]), FORM)
        columns = np.asarray(self._starts), np.asarray(self._forms)
        return TokenTable(distinct, records, *columns, np.frombuffer(self._opens, bool))
