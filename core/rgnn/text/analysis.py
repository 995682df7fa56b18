"""The one analysis of a review, from which graphs, profiles and quotes are all made."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rgnn.review import Review
from rgnn.text.language import clear_language, likeliest_language, load_identifier
from rgnn.text.lemmas import lemma_of
from rgnn.text.masking import masked, without_masks
from rgnn.text.sentences import Passage
from rgnn.text.tokens import Token, Tokeniser
from rgnn.text.words import CLAUSE_END, LIMITER, NEGATOR, STOP_WORD, Lexicon, Word, segments

MAX_WORDS_A_REVIEW = 1_000
"""How many of one review's keywords are read, which bounds the work of a write."""

_MAX_TOKENS_A_PASSAGE = 3 * MAX_WORDS_A_REVIEW
_MAX_CACHED_WORDS = 500_000
_NEGATION_REACH = 3  # A negator reaches as far as in "not at all durable".
_TITLE_GAP = 100  # No edge joins the title to the text.


@dataclass(frozen=True, slots=True)
class Analysis:
    """A review's masked title and text, its language, its keywords, and all its tokens.

    Every sequence has the title's entries first, and then the text's.
    """

    lang: str
    title: Passage
    text: Passage

    words: list[Word] = field(default_factory=list)
    in_title: bytearray = field(default_factory=bytearray)
    negated: bytearray = field(default_factory=bytearray)
    positions: "array[int]" = field(default_factory=lambda: array("h"))  # Stop words count too.
    starts: "array[int]" = field(default_factory=lambda: array("i"))
    ends: "array[int]" = field(default_factory=lambda: array("i"))

    tokens: list[Token] = field(default_factory=list)
    opens: bytearray = field(default_factory=bytearray)  # The token is the first of a sentence.
    offsets: "array[int]" = field(default_factory=lambda: array("h"))  # Negative in the title.

    def span(self, first: int, last: int) -> tuple[Passage, int, int]:
        """The passage that holds the tokens from `first` to `last`, and their span there."""
        start, end = self.offsets[first], self.offsets[last] + len(self.tokens[last].written)
        if start >= 0:
            return self.text, start, end
        return self.title, start + len(self.title.text), end + len(self.title.text)

    def place(self, k: int) -> tuple[Passage, int, int]:
        """The passage that holds keyword k, and its span there, in code points."""
        return self.title if self.in_title[k] else self.text, self.starts[k], self.ends[k]


class _Masked(NamedTuple):
    title: str
    text: str
    lang: str | None

    @classmethod
    def of(cls, review: Review) -> "_Masked":
        title, text = masked(review.title), masked(review.text)
        return cls(title, text, clear_language(review.lang, _prose(title, text)))


def _prose(title: str, text: str) -> str:
    return without_masks(f"{text} {title}").strip()


class Analyser:
    def __init__(
        self,
        stop_words: Mapping[str, Sequence[str]],
        languages: Sequence[str] = (),
        *,
        titles: bool = True,
        negators: bool = True,
    ) -> None:
        """`languages` are the shop's own, the commonest first. They decide in doubtful cases."""
        self.languages = tuple(languages)
        self._stop_words, self._titles, self._negators = stop_words, titles, negators
        self._lexicons: dict[str, Lexicon] = {}
        self._tokenisers: dict[str, Tokeniser] = {}

    def __call__(self, review: Review) -> Analysis:
        return self._analyse(_Masked.of(review))

    def __reduce__(self) -> tuple[object, ...]:
        """A process makes each analyser that it is sent once, and so keeps the words it has met."""
        stop_words = tuple((lang, tuple(words)) for lang, words in self._stop_words.items())
        return _received, (stop_words, self.languages, self._titles, self._negators)

    def in_languages(self, languages: Sequence[str]) -> "Analyser":
        return Analyser(self._stop_words, languages, titles=self._titles, negators=self._negators)

    def stream(
        self, reviews: Iterable[Review], doubtful: list[Review] | None = None
    ) -> Iterator[tuple[Review, Analysis]]:
        """With a list for them, the reviews whose language is in doubt go there unread."""
        for review in reviews:
            texts = _Masked.of(review)
            if texts.lang or doubtful is None:
                yield review, self._analyse(texts)
            else:
                doubtful.append(review)

    def load(self) -> None:
        """Load what the shop's own languages need, so that no request waits for it."""
        load_identifier()
        for lang in self.languages:
            lemma_of("words", lang)

    def lexicon(self, lang: str) -> Lexicon:
        cached: list[Sized] = [*self._lexicons.values(), *self._tokenisers.values()]
        if sum(map(len, cached)) > _MAX_CACHED_WORDS:
            self.forget_words()
        if (lexicon := self._lexicons.get(lang)) is None:
            lexicon = Lexicon(lang, self._stop_words.get(lang, ()), self._negators)
        return self._lexicons.setdefault(lang, lexicon)

    def forget_words(self) -> None:
        self._lexicons, self._tokenisers = {}, {}

    def _analyse(self, texts: _Masked) -> Analysis:
        lang = texts.lang or likeliest_language(_prose(texts.title, texts.text), self.languages)
        analysis = Analysis(lang, Passage(texts.title), Passage(texts.text))
        for passage in (analysis.title, analysis.text):
            in_title = passage is analysis.title
            if passage.text and (self._titles or not in_title):
                pieces = list(segments(without_masks(passage.text)))
                self._add_keywords(analysis, pieces, in_title)
                self._add_tokens(analysis, pieces, passage)
        return analysis

    def _add_tokens(self, analysis: Analysis, pieces: Sequence[str], passage: Passage) -> None:
        lang = analysis.lang
        if (tokeniser := self._tokenisers.get(lang)) is None:
            tokeniser = self._tokenisers[lang] = Tokeniser(lang, self.lexicon(lang))
        tokens, starts = tokeniser.cut(pieces)
        del tokens[_MAX_TOKENS_A_PASSAGE:], starts[_MAX_TOKENS_A_PASSAGE:]
        opens = bytearray(len(tokens) + 1)
        for boundary in passage.boundaries:
            opens[bisect_left(starts, boundary)] = True
        if passage is analysis.title:
            starts = [start - len(passage.text) for start in starts]
        analysis.tokens.extend(tokens)
        analysis.opens.extend(opens[:-1])
        analysis.offsets.extend(starts)

    def _add_keywords(self, analysis: Analysis, pieces: Sequence[str], in_title: bool) -> None:
        lexicon = self.lexicon(analysis.lang)
        position = analysis.positions[-1] + _TITLE_GAP if analysis.words else 0
        end = negated_up_to = 0
        for segment in pieces:
            end += len(segment)
            if segment == " ":
                continue
            word = lexicon[segment]
            if isinstance(word, Word):
                if len(analysis.words) == MAX_WORDS_A_REVIEW:
                    return
                position += 1
                analysis.words.append(word)
                analysis.in_title.append(in_title)
                analysis.negated.append(position <= negated_up_to)
                analysis.positions.append(position)
                analysis.starts.append(end - len(segment))
                analysis.ends.append(end)
                negated_up_to = position + _NEGATION_REACH if word.key & NEGATOR else 0
            elif word is STOP_WORD:
                position += 1
            elif word is LIMITER:
                position, negated_up_to = position + 1, 0
            elif word is CLAUSE_END:
                negated_up_to = 0


@lru_cache(maxsize=1)
def _received(
    stop_words: tuple[tuple[str, tuple[str, ...]], ...],
    languages: tuple[str, ...],
    titles: bool,
    negators: bool,
) -> Analyser:
    return Analyser(dict(stop_words), languages, titles=titles, negators=negators)
