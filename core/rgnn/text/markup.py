"""Taking HTML out of a text that may hold none.

An HTML parser would read `<Enter>` as a tag and `&not` as an entity. Most reviews are plain text,
so only what could hardly be anything but HTML is taken for it.
"""

import html
import re
from collections.abc import Callable
from functools import partial
from html.entities import html5

# Exports often escape twice. Without its semicolon, "guitar&amp" is two things and no entity.
_ENTITY = re.compile(
    r"&(?>(?:(?:amp|#0*+38);(?=#?\w{1,32}+;))*)"
    r"((?:[a-zA-Z][a-zA-Z0-9]{1,31}+|#[0-9]{1,9}+|#[xX][0-9a-fA-F]{1,8}+);|(?:quot|nbsp)\b)"
)

_BARE_ATTRIBUTES = "allowfullscreen|async|autoplay|checked|controls|disabled|download|hidden|nowrap"
_ATTRIBUTE = rf"""[\w:-]++\s?=\s?(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)|(?:{_BARE_ATTRIBUTES})\b"""
_NAME = re.compile("[a-z][a-z0-9:-]*+")
_TAG = re.compile(
    rf"<((?:\s?/|\s(?=br\b))?{_NAME.pattern}(?>(?:\s*+(?:{_ATTRIBUTE}))*)\s*+/?\s?)>",
    re.IGNORECASE | re.ASCII,
)
_CLOSING_TAG = re.compile(r"</([a-zA-Z][a-zA-Z0-9:-]*+)>")
# No search runs past the next opening, so that many unclosed ones cost no more than one does.
_UNSEEN = re.compile(
    r"<(?:!--(?>(?:(?!<!--|-->).)*)-->|!doctype[^<>]*+>|\?xml[^<>]*+>"
    r"|(script|style)\b[^<>]*+>(?>(?:(?!</?(?:script|style)\b).)*)</\1>)",
    re.IGNORECASE | re.DOTALL,
)

# These may stand in the middle of a word or an address.
_INLINE = re.compile("a|abbr|b|big|code|del|em|font|i|ins|mark|s|small|span|strong|u|wbr")
# These are often left open. In capitals, <B> and <I> are more likely keys.
_LEFT_OPEN = re.compile(
    "(?i:blockquote|body|br|dd|div|dt|em|h[1-6]|hr|html|li|ol|o:p|span|strong|t[dhr]|ul|wbr)|[bipuP]"
)


def without_markup(text: str) -> str:
    if "&" in text:
        text = _replace(_ENTITY, _character, text)
    if "<" in text:
        closed = set(map(str.lower, _CLOSING_TAG.findall(text)))
        text = _replace(_TAG, partial(_in_place_of_tag, closed), _UNSEEN.sub(" ", text))
    return text


def _replace(pattern: re.Pattern[str], replacement: Callable[[str], str], text: str) -> str:
    """As `sub` on the pattern's one group, but it asks once about a match that is repeated."""
    parts = pattern.split(text)
    answers = {found: replacement(found) for found in set(parts[1::2])}
    parts[1::2] = map(answers.__getitem__, parts[1::2])
    return "".join(parts)


def _character(entity: str) -> str:
    return html.unescape(f"&{entity}") if entity[0] == "#" else html5.get(entity, f"&{entity}")


def _in_place_of_tag(closed: set[str], inside: str) -> str:
    """A lone name in angle brackets is a tag if the text closes it, or if it needs no closing."""
    name = _NAME.findall(inside.lower())[0]
    if len(inside.strip()) > len(name) or name in closed or _LEFT_OPEN.fullmatch(inside.strip()):
        return "" if _INLINE.fullmatch(name) else " "
    return f"<{inside}>"
