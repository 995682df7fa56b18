"""Where a text has links. A site's bare name, such as "Amazon.com", is a name like any other."""

import re
from collections.abc import Iterator

import regex

from rgnn.text.masking.domains import COM, COUNTRY, ENDING, LABEL, SPELLED_DOT, WORDLIKE
from rgnn.text.masking.folding import Span

# It ends before any punctuation that follows it.
_REST = re.compile(r"""(?:[^ <>"¦þ]*[^ <>"¦þ.,;:!?')\]])?""")
_AFTER_SCHEME = re.compile(rf"://(?=[a-z0-9é\[/]){_REST.pattern}")
_SCHEME = regex.compile("(?r)https?|[a-z]{0,12}")
_WWW = re.compile(
    rf"www(?:\.(?<![a-zé]www\.)(?=[a-z0-9é]){_REST.pattern}"  # and not "awww.so cute"
    rf"|(?:(?:\. ?|{SPELLED_DOT}){LABEL}){{1,3}}(?:\. ?|{SPELLED_DOT}){COM}{_REST.pattern})"
)

_PATH = r"(?::[0-9]{2,5})?(?:/[\w@#~%?]|\?\w{1,32}+=)"
_END_OF_HOST = re.compile(
    rf"\.(?=[a-z])(?<=[a-z0-9é]\.)(?:(?P<wordlike>{WORDLIKE})(?={_PATH})|{ENDING}(?={_PATH})"
    rf"|(?P<pathless>(?:{COM}|co(?=\.))(?>(?:\.{COUNTRY})?))"
    rf"(?!{_PATH}|\.{COM}|\.co\b|\.{ENDING}{_PATH}))"
)
_HOST = regex.compile(r"(?r)(?:[a-z0-9é-]++\.)*+[a-z0-9é-]++")
_LIKE_A_PATH = re.compile(r"[:?]|/[a-z]{0,32}+(?:[0-9_=@%]|[?/-]\w{3})")
_LONG_PATH = re.compile("/[a-z]{8}")
_SHORT_HOSTS = frozenset({"amzn.to", "fb.me", "m.me", "paypal.me", "t.me", "twitch.tv", "youtu.be"})


def links(text: str, folded: str) -> Iterator[Span]:
    if "/" in folded:
        for found in _AFTER_SCHEME.finditer(folded):
            yield _SCHEME.match(folded, 0, found.start()).start(), found.end()
    for found in _WWW.finditer(folded):
        yield found.span()
    yield from _bare_links(text, folded)


def _bare_links(text: str, folded: str) -> Iterator[Span]:
    done = 0
    while ending := _END_OF_HOST.search(folded, done):
        earliest, (dot, done) = done, ending.span()
        start = host.start() if (host := _HOST.match(folded, earliest, dot)) else dot
        if _is_link(text[start:dot], text[dot:done], ending):
            rest = None if ending["pathless"] else _REST.match(folded, done)
            done = rest.end() if rest else done
            yield start, done


def _is_link(host: str, ending: str, found: re.Match[str]) -> bool:
    """Tells a link from a full stop that lacks its space, as in "good.so/so"."""
    if found["pathless"]:
        return "." in host and host.islower()
    if not (found["wordlike"] or (ending.istitle() and ending != ".Com")):
        return True
    return bool(
        f"{host}{ending}".lower() in _SHORT_HOSTS
        or _LIKE_A_PATH.match(found.string, found.end())
        or (ending.islower() and _LONG_PATH.match(found.string, found.end()))
    )
