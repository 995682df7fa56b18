"""The one analysis of a review, from which graphs, profiles and quotes are all made."""

import gc
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rgnn.review import Review
from rgnn.text.batch import Batch, Forms, Numbering
from rgnn.text.language import Chances, load_identifier, unload_identifier
from rgnn.text.lemmas import lemma_of, load_dictionary
from rgnn.text.masking import masked, without_masks
from rgnn.text.sentences import Passage
from rgnn.text.tokens import Token, Tokeniser
from rgnn.text.words import Lexicon, Word

_MAX_CACHED_WORDS = 500_000
_CHARACTERS_A_BATCH = 200_000
_REVIEWS_A_BATCH = 1_000


@dataclass(frozen=True, slots=True)
class Analysis:
    """A review's masked title and text, its language, its keywords, and all its tokens.

    Every sequence has the title's entries first, and then the text's.
    """

    lang: str
    title: Passage
    text: Passage

    words: list[Word]
    in_title: bytearray
    negated: bytearray
    positions: "array[int]"  # Stop words count too.
    starts: "array[int]"
    ends: "array[int]"

    tokens: list[Token]
    opens: bytearray  # The token is the first of a sentence.
    offsets: "array[int]"  # Negative in the title.

    def span(self, first: int, last: int) -> tuple[Passage, int, int]:
        """The passage that holds the tokens from `first` to `last`, and their span there."""
        start, end = self.offsets[first], self.offsets[last] + len(self.tokens[last].written)
        if start >= 0:
            return self.text, start, end
        return self.title, start + len(self.title.text), end + len(self.title.text)

    def place(self, k: int) -> tuple[Passage, int, int]:
        """The passage that holds keyword k, and its span there, in code points."""
        return self.title if self.in_title[k] else self.text, self.starts[k], self.ends[k]


class Masked(NamedTuple):
    review: Review
    lang: str
    title: str
    text: str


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
        [analysis] = self.many([review])
        return analysis

    def __reduce__(self) -> tuple[object, ...]:
        """A process makes each analyser that it is sent once, and so keeps the words it has met."""
        stop_words = tuple((lang, tuple(words)) for lang, words in self._stop_words.items())
        return _received, (stop_words, self.languages, self._titles, self._negators)

    def in_languages(self, languages: Sequence[str]) -> "Analyser":
        return Analyser(self._stop_words, languages, titles=self._titles, negators=self._negators)

    def many(self, reviews: Iterable[Review]) -> Iterator[Analysis]:
        """For a window of reviews, it is about four times as quick as a call for each."""
        forms = Forms()
        for texts, batch in self.batches(reviews, forms):
            yield from _analyses(texts, batch, forms)

    def batches(
        self, reviews: Iterable[Review], forms: Forms, doubtful: list[Review] | None = None
    ) -> Iterator[tuple[list[Masked], Batch]]:
        """With a list for them, the reviews whose language is in doubt go there unread."""
        numberings: dict[str, Numbering] = {}
        for group in _groups(reviews):
            texts = list(self._masked(group, doubtful))
            passages: list[tuple[str, Numbering]] = []
            for _, lang, title, text in texts:
                if (numbering := numberings.get(lang)) is None:
                    numbering = numberings[lang] = Numbering(forms, self._tokeniser(lang))
                passages += (title if self._titles else "", numbering), (text, numbering)
            yield texts, Batch(forms, passages)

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

    def _tokeniser(self, lang: str) -> Tokeniser:
        lexicon = self.lexicon(lang)
        if (tokeniser := self._tokenisers.get(lang)) is None:
            tokeniser = self._tokenisers[lang] = Tokeniser(lang, lexicon)
        return tokeniser

    def _masked(self, reviews: list[Review], doubtful: list[Review] | None) -> Iterator[Masked]:
        texts = [(masked(review.title), masked(review.text)) for review in reviews]
        chances = Chances([without_masks(f"{text} {title}").strip() for title, text in texts])
        for k, (review, (title, text)) in enumerate(zip(reviews, texts, strict=True)):
            if (lang := chances.clear(k, review.lang)) or doubtful is None:
                lang = lang or chances.likeliest(k, self.languages)
                yield Masked(review, lang, title, text)
            else:
                doubtful.append(review)


def _groups(reviews: Iterable[Review]) -> Iterator[list[Review]]:
    group, characters = [], 0
    for review in reviews:
        group.append(review)
        characters += len(review.title) + len(review.text)
        if characters >= _CHARACTERS_A_BATCH or len(group) == _REVIEWS_A_BATCH:
            yield group
            group, characters = [], 0
    if group:
        yield group


def _analyses(texts: list[Masked], batch: Batch, forms: Forms) -> Iterator[Analysis]:
    keywords, tokens = batch.keywords(), batch.tokens()
    starts, ends = (column.astype(np.int32) for column in batch.keyword_spans())
    offsets = batch.token_offsets().astype(np.int16)
    own = theirs = slice(0, 0)
    lengths = keywords.lengths.tolist(), tokens.lengths.tolist()
    for (_, lang, title, text), some, every in zip(texts, *lengths, strict=True):
        own, theirs = slice(own.stop, own.stop + some), slice(theirs.stop, theirs.stop + every)
        yield Analysis(
            *(lang, Passage(title), Passage(text)),
            list(map(forms.words.__getitem__, keywords.forms[own].tolist())),
            bytearray(keywords.in_title[own]),
            bytearray(keywords.negated[own]),
            array("h", keywords.positions[own].tobytes()),
            array("i", starts[own].tobytes()),
            array("i", ends[own].tobytes()),
            list(map(forms.tokens.__getitem__, tokens.forms[theirs].tolist())),
            bytearray(tokens.opens[theirs]),
            array("h", offsets[theirs].tobytes()),
        )


def unload_if_worker() -> None:
    """A process that was sent an analyser lets go of all that it loaded, until it needs it again.

    That is over 400 MB for a shop in twenty languages.
    """
    if _received.cache_info().currsize:
        _received.cache_clear()
        load_dictionary.cache_clear()
        unload_identifier()
        gc.collect()  # Each dictionary is held in a cycle.


@lru_cache(maxsize=1)
def _received(
    stop_words: tuple[tuple[str, tuple[str, ...]], ...],
    languages: tuple[str, ...],
    titles: bool,
    negators: bool,
) -> Analyser:
    return Analyser(dict(stop_words), languages, titles=titles, negators=negators)
