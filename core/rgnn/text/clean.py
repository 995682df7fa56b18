"""From a text as it was saved to the text that a reader sees."""

import re
import unicodedata

import regex

from rgnn.text.markup import without_markup

_SPACES = re.compile("  +")
# Text from Windows that was read as Latin-1 has these controls for its apostrophes and dashes.
_MISREAD = re.compile("[\x80-\x9f]")
# Emoji and many scripts need their joiners. Anywhere else these only break a word or an address.
_UNSEEN = r"[\p{Cc}\p{Default_Ignorable_Code_Point}]"
_JOINED = r"[[\p{L}\p{M}\p{S}]--[\p{ASCII}\p{Latin}\p{Greek}\p{Cyrillic}\p{Inherited}\p{DI}]]"
_JOINER = rf"{_JOINED}(?:[\u200b-\u200d\ufe0f]|\ufe0f\u200d)|🏴[\U000e0020-\U000e007f]{{1,8}}"
_INVISIBLE = regex.compile(rf"(?V1){_UNSEEN}(?<!{_JOINER}){_UNSEEN}*+")
# Normalising sorts accents in quadratic time.
_PILED_ACCENTS = regex.compile(r"\p{M}(?<!\p{M}{2})\p{M}{29}\K\p{M}+")


def plain(text: str) -> str:
    """The text as a reader sees it: on one line, without HTML, and with accents in one form."""
    text = without_markup(text)
    if not (printable := text.isprintable()):
        for control in set(_MISREAD.findall(text)):
            text = text.replace(control, control.encode("latin-1").decode("cp1252", "ignore"))
        text = " ".join(text.split())
    if not (_is_western(text) and (printable or text.isprintable())):
        text = unicodedata.normalize("NFC", _PILED_ACCENTS.sub("", _INVISIBLE.sub("", text)))
    return (_SPACES.sub(" ", text) if "  " in text else text).strip()


def _is_western(text: str) -> bool:
    """Such a text has no loose accents and, if it is printable, nothing unseen."""
    return text.isascii() or len(text.encode("cp1252", "ignore")) == len(text)
