"""The one test of a word or a quote that is meant for shoppers."""

import threading
from collections.abc import Collection, Hashable
from functools import lru_cache

import numpy as np

from rgnn.model.feature_set import FORMAT_1
from rgnn.model.runtime import Model
from rgnn.review import Review
from rgnn.text.masking import MASKS
from rgnn.text.tokens import Tokeniser
from rgnn.text.vocabulary import UNKNOWN
from rgnn.text.words import NEGATOR
from rgnn_service.screening.blocked import BlockedWords
from rgnn_service.screening.names import NameFinder
from rgnn_service.screening.profanity import is_profane
from rgnn_service.stores import Store
from rgnn_service.stores.blocks import Block

_CACHED_WORDS = 50_000
_LONGEST_STOP_WORD = 13  # A name can hide in a serial number, which is no keyword either.


class _Usage:
    """What one model knows of the words that the shop's reviewers use."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.names = NameFinder(self._is_rare)
        self.is_printable = lru_cache(_CACHED_WORDS)(self._is_printable)

    def _is_printable(self, text: str, lang: str) -> bool:
        is_rare = self._is_rare(text, lang)
        return not (is_rare or is_profane(text, lang) or self.names.finds(text, lang))

    def _is_rare(self, text: str, lang: str) -> bool:
        """Whether it holds a word that few reviewers use. Stop words and numbers are not rare."""
        tokeniser = Tokeniser(lang, self.model.analyser.lexicon(lang))
        for token in tokeniser.cut(text):
            if token.is_keyword and not token.key & NEGATOR:
                # A German noun has another lemma once it has lost its capital.
                if not self._is_common([token.key, tokeniser[token.written.capitalize()].key]):
                    return True
            elif len(token.written) > _LONGEST_STOP_WORD:
                return True
        return False

    def _is_common(self, keys: list[int]) -> bool:
        if self.model.bundle.manifest.features == FORMAT_1:  # It counted reviews, not reviewers.
            return bool((self.model.vocabulary.rows(np.array(keys, np.uint64)) != UNKNOWN).any())
        return bool(self.model.opinion_reader.is_common(keys).any())


class Screen:
    """It holds for one model, and for the blocks as they stood at its `stamp`."""

    def __init__(self, usage: _Usage, blocks: Collection[Block], stamp: Hashable) -> None:
        self.stamp = stamp
        self._usage = usage
        self._words = BlockedWords(block.subject for block in blocks if block.kind == "word")
        self._reviews = {block for block in blocks if block.kind == "review"}

    def allows_word(self, text: str, lang: str) -> bool:
        """Whether a word or phrase has several reviewers, and is no name, profanity or block."""
        return self._usage.is_printable(text, lang) and not self._words.are_in(text, lang)

    def bans(self, text: str, lang: str) -> bool:
        """Whether a text holds profanity or a blocked word."""
        return is_profane(text, lang) or self._words.are_in(text, lang)

    def allows_review(self, review: Review) -> bool:
        return not (self._reviews and Block.of_review((review.user, review.item)) in self._reviews)

    def allows_quote(self, review: Review, text: str, lang: str) -> bool:
        """`text` is the part of the review's masked title or text that would be shown."""
        return self.allows_review(review) and not (
            ("[" in text and any(mask in text for mask in MASKS))
            or self.bans(text, lang)
            or self._usage.names.finds(text, lang)
        )


class Screens:
    """Gives the current screen for one small read, unless a block has changed. Thread-safe."""

    def __init__(self, store: Store) -> None:
        self._blocks = store.blocks
        self._last: tuple[_Usage, Screen] | None = None
        self._lock = threading.Lock()

    def current(self, model: Model) -> Screen:
        stamp = self._blocks.stamp()
        with self._lock:
            usage, screen = self._last or (None, None)
            if not (usage and usage.model is model):
                usage, screen = _Usage(model), None
            if not (screen and screen.stamp == stamp):
                screen = Screen(usage, self._blocks.all() if stamp else (), stamp)
                self._last = usage, screen
            return screen
