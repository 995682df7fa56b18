"""Where a text has a payment card's number, an IBAN or a US social security number."""

import re
from collections.abc import Iterator

from rgnn.text.masking.folding import Span, shape_of

_CARD = re.compile(r"(?<![\d-])[2-6]\d{3}([ -]?)(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{5})(?!\d|-\d)")
_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?\b")
_SOCIAL_SECURITY = re.compile(r"(?<![\w-])(?!000|666)[0-8]\d\d-\d\d-\d{4}(?![\w-])")
_SHORTEST_CARD = _SHORTEST_IBAN = 15


def accounts(text: str, folded: str) -> Iterator[Span]:
    if b"0000" not in (shape := shape_of(folded)):
        return
    if b"000-00-0000" in shape:
        yield from (found.span() for found in _SOCIAL_SECURITY.finditer(folded))
    if b"0" * _SHORTEST_CARD in shape_of(folded, b" -"):
        yield from (found.span() for found in _CARD.finditer(folded) if _passes_luhn(found[0]))
    if b"aa00" in shape:
        yield from _ibans(folded)


def _ibans(folded: str) -> Iterator[Span]:
    for found in _IBAN.finditer(folded):
        # A short word after the number looks like one more of its groups.
        groups = found[0].split()
        while groups and not _is_iban("".join(groups)):
            groups.pop()
        if groups:
            yield found.start(), found.start() + len(" ".join(groups))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_iban(code: str) -> bool:
    digits = "".join(str(int(character, 36)) for character in code[4:] + code[:4])
    return len(code) >= _SHORTEST_IBAN and int(digits) % 97 == 1
