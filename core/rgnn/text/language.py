"""Which language a review is in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE = 120  # Characters past these cost time, and rarely change the answer.
_CLEAR = 0.9
_SHOP_ODDS = 50  # A language must be this much likelier than the shop's own to be believed.
_STATED_ODDS = 100_000  # And it must be this much likelier than a stated one.
_SMALLEST_SHARE = 0.01


def primary_language(tag: str) -> str:
    """`es` for `es-MX` or `ES_mx`."""
    lang = tag.strip().lower().replace("_", "-").partition("-")[0]
    return "no" if lang == "nb" else lang


def clear_language(stated: str | None, text: str) -> str | None:
    """The stated code, or else the detected language. None where the text leaves it in doubt."""
    identifier, sample = load_identifier(), text[:_SAMPLE]
    detected, chance = identifier.classify(sample)
    lang = primary_language(stated or "")
    if lang not in identifier.nb_classes:
        return str(detected) if chance >= _CLEAR else None
    # An export may state the storefront's language, and not the review's.
    is_plausible = lang == detected or dict(identifier.rank(sample))[lang] * _STATED_ODDS > chance
    return lang if is_plausible else str(detected)


def likeliest_language(text: str, usual: Sequence[str]) -> str:
    """The language of a doubtful text, in a shop whose usual ones are given, commonest first."""
    odds = {lang: _SHOP_ODDS / rank for rank, lang in enumerate(usual, 1)}
    chances = dict(load_identifier().rank(text[:_SAMPLE]))
    return str(max(chances, key=lambda lang: chances[lang] * odds.get(lang, 1)))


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
