"""Every word and mark of a text. Opinions need the small words that graphs leave out."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Literal, Self

import numpy as np

from rgnn.arrays import Array, chunks, rows_of, starts_of
from rgnn.text.cues import Cue, grammar
from rgnn.text.lemmas import lemma_of, spelling_of
from rgnn.text.lines import Lines, in_use, numbered
from rgnn.text.words import MAX_WORD_LENGTH, NEGATOR, Lexicon, Word, key_of, segments

HYPHEN = "-"
_TOKENS_A_BLOCK = 200_000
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
_RECORD = struct.Struct("=QQIi3f")  # It packs a FORM ten times as quickly as NumPy does.
# Arithmetic on the flags themselves is slow.
_KEYWORD, _NEGATOR, _LATE_NEGATOR = Cue.KEYWORD.value, Cue.NEGATOR.value, Cue.LATE_NEGATOR.value
_OPENS_CLAUSES = (Cue.ARTICLE | Cue.SUBJECT | Cue.CONTRAST).value


@dataclass(frozen=True, slots=True, eq=False)
class Token:
    written: str
    spelling: str
    lemma: str
    lang: str
    record: bytes  # It is one FORM.

    @property
    def key(self) -> int:
        """A keyword has the key of its `Word`."""
        return int(_RECORD.unpack(self.record)[0])

    @property
    def is_keyword(self) -> bool:
        key, _, cues, *_ = _RECORD.unpack(self.record)
        return bool(cues & _KEYWORD or key & NEGATOR)

    @property
    def opens_clauses(self) -> bool:
        """It is a word such as "the", "we" or "but"."""
        return bool(_RECORD.unpack(self.record)[2] & _OPENS_CLAUSES)


class Tokeniser(dict[str, Token]):
    """Maps one language's segments to tokens, working each out once."""

    def __init__(self, lang: str, lexicon: Lexicon) -> None:
        self._lang, self.lexicon, self._grammar = lang, lexicon, grammar(lang)
        self._lang_key = key_of(lang)

    def cut(self, text: str) -> list[Token]:
        pieces = list(segments(text))
        for start, end in reversed(self.compounds(pieces)):
            pieces[start:end] = ["".join(pieces[start:end])]
        return [self[piece] for piece in pieces if piece != " "]

    def compounds(self, pieces: list[str]) -> list[tuple[int, int]]:
        """Where each hyphenated word, such as "check-in", starts and ends. It is one token."""
        spans: list[tuple[int, int]] = []
        n = 0
        with suppress(ValueError):  # No hyphen is left.
            while n := pieces.index(HYPHEN, n + 1, -1):
                if self._joins(pieces[n - 1], pieces[n + 1]):
                    goes_on = spans and spans[-1][1] == n
                    spans.append((spans.pop()[0] if goes_on else n - 1, n + 2))
        return spans

    def _joins(self, left: str, right: str) -> bool:
        """A hyphen is a dash in "great-the price is", but not in "top-of-the-line"."""
        if not (left.isalnum() and right.isalnum()):
            return False
        return not (self[right].opens_clauses and self[left].is_keyword)

    def __missing__(self, written: str) -> Token:
        token = self._token(written)
        if len(written) <= MAX_WORD_LENGTH:
            self[written] = token
        return token

    def _token(self, written: str) -> Token:
        spelling, lemma, key, is_keyword = self._word(written)
        cues = self._grammar.cues(written, spelling, lemma)
        if key & NEGATOR and not cues & _LATE_NEGATOR:
            cues |= _NEGATOR
        elif is_keyword:
            cues |= _KEYWORD
        elif not written[0].isalnum():
            cues |= _MARKS.get(written, 0) | Cue.MARK
        polarity = self._grammar.polarities(spelling, lemma)
        record = _RECORD.pack(key, key ^ self._lang_key, cues, len(written), *polarity)
        return Token(written, spelling, lemma, self._lang, record)

    def _word(self, written: str) -> tuple[str, str, int, bool]:
        if len(written) > MAX_WORD_LENGTH:
            return "", "", 0, False
        if HYPHEN in written[1:]:  # "Wi-Fi" and "wifi" are one word.
            spelling = written.lower()
            lemma = lemma_of(spelling.replace(HYPHEN, ""), self._lang)
            return spelling, spelling, key_of(lemma), True
        if isinstance(word := self.lexicon[written], Word):
            return word.spelling, word.lemma, word.key, True
        spelling = spelling_of(written, self._lang) or written
        lemma = lemma_of(spelling, self._lang) if spelling.isalpha() else spelling
        return spelling, lemma, key_of(lemma), False


@dataclass(frozen=True)
class DistinctTokens(Sequence[Token]):
    """Tokens that are quick to send and to join. Each is made only when it is asked for."""

    lines: Lines  # Each has a token's texts, between tabs.
    records: Array  # of FORM

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> Self:
        lines = Lines(f"{t.written}\t{t.spelling}\t{t.lemma}\t{t.lang}" for t in tokens)
        return cls(lines, np.frombuffer(b"".join([token.record for token in tokens]), FORM))

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, form: Any) -> Any:
        written, spelling, lemma, lang = self.lines.texts[form].split("\t")
        return Token(written, spelling, lemma, lang, self.records[form].tobytes())

    def column(self, name: Literal["spelling", "lemma"]) -> list[str]:
        """It is quicker than making every token."""
        place = 1 if name == "spelling" else 2
        return [line.split("\t")[place] for line in self.lines.texts]


@dataclass(frozen=True)
class TokenTable:
    """Many reviews' tokens. Review r owns those from `starts[r]` to `starts[r + 1]`."""

    distinct: DistinctTokens  # [forms]
    starts: Array  # [reviews + 1]
    forms: Array  # [tokens]
    opens: Array  # [tokens]: it is the first of a sentence

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def records(self) -> Array:
        """[forms] of FORM"""
        return self.distinct.records

    @cached_property
    def review(self) -> Array:
        """[tokens]"""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def terms(self) -> tuple[Array, Array]:
        """The term of each form in use, and each token's place among them.

        Looking up these few in a table is several times quicker than looking up every token.
        """
        used, places = in_use(self.forms, len(self.distinct))
        return self.records["term"][used], places.astype(np.int64)

    def column(self, name: str) -> Array:
        """[tokens]: a field of FORM."""
        return np.asarray(self.records[name][self.forms])

    @classmethod
    def of(cls, reviews: Sequence[Sequence[Token]], opens: Iterable[bytearray]) -> Self:
        """Each review's tokens, and whether each is the first of a sentence."""
        distinct, [forms] = numbered([chain.from_iterable(reviews)])
        starts = starts_of(np.fromiter(map(len, reviews), np.int64))
        flags = np.frombuffer(bytearray().join(opens), bool)
        return cls(DistinctTokens.of(distinct), starts, forms, flags)

    @classmethod
    def blank(cls, reviews: int) -> Self:
        starts, none = np.zeros(reviews + 1, np.int64), np.empty(0, np.int32)
        return cls(DistinctTokens.of([]), starts, none, none.astype(bool))

    @classmethod
    def joined(cls, parts: Sequence["TokenTable"]) -> Self:
        """The parts' reviews, one part after another."""
        lines, numbers = numbered(part.distinct.lines.texts for part in parts)
        records = np.empty(len(lines), FORM)
        for own, part in zip(numbers, parts, strict=True):
            records[own] = part.records
        return cls(
            DistinctTokens(Lines(lines), records),
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([own.take(p.forms) for own, p in zip(numbers, parts, strict=True)]),
            np.concatenate([part.opens for part in parts]),
        )

    def compacted(self) -> Self:
        """With only the forms that it uses."""
        used, forms = in_use(self.forms, len(self.distinct))
        distinct = DistinctTokens(self.distinct.lines.take(used), self.records[used])
        return type(self)(distinct, self.starts, forms, self.opens)

    def take(self, reviews: Array) -> Self:
        lengths = self.starts[reviews + 1] - self.starts[reviews]
        starts = starts_of(lengths)
        forms, opens = np.empty(starts[-1], np.int32), np.empty(starts[-1], bool)
        for block in chunks(lengths, _TOKENS_A_BLOCK):
            rows, _ = rows_of(self.starts, reviews[block])
            place = slice(starts[block[0]], starts[block[-1] + 1])
            forms[place], opens[place] = self.forms[rows], self.opens[rows]
        return type(self)(self.distinct, starts, forms, opens)

    def blocks(self) -> Iterator[tuple[int, Self]]:
        """Runs of reviews small enough to work on at once, each with its first review's number."""
        for block in chunks(np.diff(self.starts), _TOKENS_A_BLOCK):
            starts = self.starts[block[0] : block[-1] + 2]
            columns = (column[starts[0] : starts[-1]] for column in (self.forms, self.opens))
            yield int(block[0]), type(self)(self.distinct, starts - starts[0], *columns)
