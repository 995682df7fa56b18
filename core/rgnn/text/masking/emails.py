"""Where a text has e-mail addresses, also those that are spelled out to fool a filter."""

import re
from collections.abc import Iterator

import regex

from rgnn.text.masking.domains import COM, COUNTRY, ENDING, LABEL, SPELLED_DOT, WORD_END
from rgnn.text.masking.folding import Span

_DOT = rf"(?:\.|{SPELLED_DOT}|(?: \. ?|\. )(?={COM}))"
_MORE_LABELS = f"(?>(?:{_DOT}{LABEL}){{0,8}})"
_LABELS = f"(?:{LABEL}{_DOT}){{1,4}}"
_PROVIDER = (
    rf"(?:(?:gmail|gmx|googlemail|hotmail|icloud|protonmail|ymail){WORD_END}(?:(?: ?, ?| ){COM})?"
    rf"|(?:aol|comcast|outlook|yahoo|yandex)(?:(?={_DOT}{ENDING})|(?: ?, ?| ){COM})"
    rf"|(?:live|mail|me|msn|qq|web)(?={_DOT}(?:{COM}|{COUNTRY}))|proton(?={_DOT}me))"
    f"{_MORE_LABELS}"
)
_BARE_PROVIDER = f"(?:aol|comcast|outlook|yahoo|yandex){WORD_END}"

# Each finds the "at" and the domain. The name is then read backwards from there.
_SIGN = re.compile(
    rf"@(?: ?{_PROVIDER}| ?{_LABELS}(?:{COM}|{COUNTRY}){_MORE_LABELS}"
    rf"|(?<! @)(?:(?![0-9]+\.){LABEL}(?={_DOT}[a-zé]){_MORE_LABELS}|{_BARE_PROVIDER}"
    rf"|{LABEL}(?=(?:\.\.\.|¦)$)"  # a shop cut the text to make a title of it
    rf"|(?P<site>(?=[a-z]{{3}}){LABEL})))"
)
_WORD = re.compile(
    rf" a(?:t|rroba) (?:{_PROVIDER}|{LABEL}(?={SPELLED_DOT}){_DOT}(?:{LABEL}{_DOT}){{0,3}}{ENDING}"
    rf"|(?P<site>{_LABELS}(?:{COM}|{COUNTRY}){_MORE_LABELS}|{_BARE_PROVIDER}))"
)
_BRACKETS = re.compile(
    rf"[\[({{<_] ?(?:at|arroba|@) ?[\])}}>_] ?"
    rf"(?:{_PROVIDER}|{_BARE_PROVIDER}|{LABEL}(?={_DOT}[a-z]){_MORE_LABELS})"
)
_HINT_OF_BRACKETS = re.compile(r"a(?:t|rroba) ?[\])}>_]")
_NAME = regex.compile(
    rf"(?r)(?:mailto:)?(?:(?:[a-z0-9é_%+-]++(?:[.']|{SPELLED_DOT}))*+[a-z0-9é_%+-]++|þ{{1,4}}) ?"
)
_LONGEST_NAME = 256

# "Cheaper at example.com" is no address, but "dana84 at …" and "write to ann at …" are.
_LIKE_A_NAME = re.compile(r"[A-Za-z][a-z]{2,}+[0-9]++|[a-z]++[._][a-z0-9._]++")
_ASKING_FOR_MAIL = regex.compile(
    r"(?r)\b(?:write to|(?:e-?mail|(?:contact|mail|reach|write)(?= me))(?: me)?(?: at| is| to)?):? "
)
_LONGEST_ASKING = 20
_NO_NAME = re.compile(
    r"(?:address|bought|found|her|him|it|look|looked|me|one|online|ordered|purchased|review|shared"
    r"|them|these|this|us|you|[0-9]+\.[0-9]+) "
)


def emails(text: str, folded: str) -> Iterator[Span]:
    patterns = [_WORD, _SIGN] if "@" in folded else [_WORD]
    if "@" in folded or _HINT_OF_BRACKETS.search(folded):
        patterns.append(_BRACKETS)
    for pattern in patterns:
        for domain in pattern.finditer(folded):
            name = _NAME.match(folded, max(domain.start() - _LONGEST_NAME, 0), domain.start())
            if not name or _NO_NAME.match(folded, name.start()):
                continue
            if domain.lastgroup != "site" or _is_mailbox(text, folded, *name.span()):
                yield name.start(), domain.end()


def _is_mailbox(text: str, folded: str, start: int, end: int) -> bool:
    return bool(
        _LIKE_A_NAME.fullmatch(text, start, end)
        or _ASKING_FOR_MAIL.match(folded, max(start - _LONGEST_ASKING, 0), start)
    )
