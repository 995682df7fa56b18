"""What a caller may ask, and its limits."""

import re
from typing import NamedTuple

from rgnn.errors import InvalidInputError
from rgnn.review import MAX_LANG_LENGTH, check_count, check_id, check_text
from rgnn.text.language import primary_language

MAX_KEYWORDS = 100
MAX_RECENT = 50

_LANGUAGE_CODE = re.compile("[a-z]{2,3}")


class Question(NamedTuple):
    user: str
    item: str
    k: int = 10
    lang: str | None = None

    def check(self) -> None:
        check_id("user", self.user)
        check_id("item", self.item)
        check_count("k", self.k, 1, MAX_KEYWORDS)
        language(self.lang)


def language(tag: str | None) -> str | None:
    """`es` for `es-MX`, and None for any language."""
    if not tag:
        return None
    check_text("lang", tag, MAX_LANG_LENGTH)
    if not _LANGUAGE_CODE.fullmatch(code := primary_language(tag)):
        raise InvalidInputError("lang", "is not a language code; give one such as en or pt-BR")
    return code
