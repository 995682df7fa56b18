"""Which language a review is in."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from rgnn.arrays import Array, is_first

_SAMPLE = 120  # Characters past these cost time, and rarely change the answer.
_CLEAR = 0.9
_SHOP_ODDS = 50  # A language must be this much likelier than the shop's own to be believed.
_STATED_ODDS = 100_000  # And it must be this much likelier than a stated one.
_SMALLEST_SHARE = 0.01


def primary_language(tag: str) -> str:
    """`es` for `es-MX` or `ES_mx`."""
    lang = tag.strip().lower().replace("_", "-").partition("-")[0]
    return "no" if lang == "nb" else lang


class Chances:
    """How likely each language is, for each of some texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._langs: list[str] = load_identifier().nb_classes
        self._chances = _chances([text[:_SAMPLE] for text in texts])
        self._detected = self._chances.argmax(axis=1).tolist()

    def clear(self, text: int, stated: str | None) -> str | None:
        """The stated code, or else the detected language. None where the text leaves a doubt."""
        detected = self._detected[text]
        chance = self._chances.item(text, detected)
        lang = stated and primary_language(stated)
        if not lang or lang not in self._langs:
            return self._langs[detected] if chance >= _CLEAR else None
        # An export may state the storefront's language, and not the review's.
        is_plausible = self._chances.item(text, self._langs.index(lang)) * _STATED_ODDS > chance
        return lang if is_plausible else self._langs[detected]

    def likeliest(self, text: int, usual: tuple[str, ...]) -> str:
        """The language of a doubtful text, in a shop with these usual ones, the commonest first."""
        return self._langs[int((self._chances[text] * _odds(usual)).argmax())]


def usual_languages(counts: Counter[str]) -> tuple[str, ...]:
    """The languages of a shop that has so many reviews clearly in each, the commonest first."""
    usual = (lang for lang, n in counts.items() if n >= _SMALLEST_SHARE * counts.total())
    return tuple(sorted(usual, key=lambda lang: (-counts[lang], lang))) or ("en",)


@cache
def load_identifier() -> LanguageIdentifier:
    """It takes about a second and 100 MB, and unpacks itself in the temporary folder."""
    full = LanguageIdentifier.from_model_file(MODEL_FILE)
    # Longer codes are mostly dialects, which would split the votes of Chinese and Arabic.
    full.set_languages([lang for lang in full.labels if len(lang) == 2])
    # A copy lets the other weights go, and in this layout each detection is over twice as quick.
    weights = np.ascontiguousarray(full.nb_ptc, np.float32)
    tables = weights, full.nb_pc, full.nb_classes, full.tk_nextmove, full.tk_output
    return LanguageIdentifier(*tables, norm_probs=True, tk_row=full.tk_row)


def unload_identifier() -> None:
    load_identifier.cache_clear()
    _automaton.cache_clear()


@lru_cache(maxsize=8)
def _odds(usual: tuple[str, ...]) -> Array:
    odds = {lang: _SHOP_ODDS / rank for rank, lang in enumerate(usual, 1)}
    return np.array([odds.get(lang, 1.0) for lang in load_identifier().nb_classes])


def _chances(texts: Sequence[str]) -> Array:
    """[texts, languages]: what the identifier's `rank` gives, which takes far longer for many."""
    identifier = load_identifier()
    cased = (text.lower() if text.isupper() else text for text in texts)
    encoded = [unicodedata.normalize("NFC", text).encode() for text in cased]
    sizes = np.array([len(text) for text in encoded])
    uses = _features(np.frombuffer(b"".join(encoded), np.uint8), sizes)
    np.log1p(uses.data, out=uses.data)
    scores = uses @ identifier.nb_ptc + identifier.nb_pc
    scores[uses.indptr[1:] == uses.indptr[:-1]] = 0
    scores *= (1 / np.sqrt(np.maximum(sizes, 1))).astype(np.float32)[:, None]
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    for first, second in _automaton().twins:
        chances[:, first] += chances[:, second]
        chances[:, second] = 0
    return np.asarray(chances)


def _features(letters: Array, sizes: Array) -> sp.csr_array:
    """[texts, features]: how often each text has each of the identifier's runs of bytes."""
    moves, rows, outputs, _ = _automaton()
    text = np.arange(len(sizes)).repeat(sizes)
    goes_on = ~is_first(text)[1:]
    # All places take a step at once. A state recalls only a few bytes, so they soon settle.
    before, states = np.zeros((2, len(letters)), moves.dtype)
    while ((after := moves.take(rows.take(before) + letters)) != states).any():
        states = after
        np.multiply(states[:-1], goes_on, out=before[1:])

    features = outputs.take(states)
    found = np.sort((text << 32 | features)[features >= 0])
    bounds = np.append(is_first(found).nonzero()[0], len(found))
    found, uses = found[bounds[:-1]], (bounds[1:] - bounds[:-1]).astype(np.float32)
    starts = found.searchsorted(np.arange(len(sizes) + 1) << 32)
    shape = len(sizes), len(load_identifier().nb_ptc)
    return sp.csr_array((uses, found & 0xFFFF_FFFF, starts), shape)


class _Automaton(NamedTuple):
    moves: Array  # [rows × 256]: the state after each byte
    rows: Array  # [states]: where each one's moves start
    outputs: Array  # [states]: the feature that ends there, or -1
    twins: list[tuple[int, int]]  # These columns are one language in two scripts.


@cache
def _automaton() -> _Automaton:
    identifier = load_identifier()
    columns = enumerate(map(identifier.nb_classes.index, identifier.nb_classes))
    return _Automaton(
        np.asarray(identifier.tk_nextmove),
        np.asarray(identifier.tk_row).astype(np.int32) << 8,
        np.array(identifier.tk_output, np.int32),
        [(first, own) for own, first in columns if first != own],
    )
