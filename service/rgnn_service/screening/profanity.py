"""Profanity and slurs, by the lists of a text's own language."""

import re
from functools import cache

from rgnn_service.screening.phrases import Phrases, listed, readings

# A word with its letters starred out is rude in any language. "*Very* good" and "4*" are not.
_STARRED_OUT = re.compile(
    r"[^\W\d]\*+[^\W\d]|\b[^\W\d]{1,3}\*\*|\b[fs]h?[#%@$&!*-]{2,}(?:k|ck|t|ing|ed)\b|\bf[#%]ck"
    r"|[#%@$&*]!?[#%@&]!?[#%@$&*]|🖕",
    re.IGNORECASE,
)
_AS_A_NAME = re.compile(r"\bDick(?:['’]s)? (?!Head|Move)(?=[A-Z][a-z])")


def is_profane(text: str, lang: str) -> bool:
    if _STARRED_OUT.search(text):
        return True
    rude, innocent = _lists(lang)
    return any(
        rude.are_in(reading) and rude.are_in(innocent.removed_from(reading))
        for reading in readings(_AS_A_NAME.sub("", text))
    )


@cache
def _lists(lang: str) -> tuple[Phrases, Phrases]:
    return Phrases(listed("rude", lang)), Phrases(listed("innocent", lang))
