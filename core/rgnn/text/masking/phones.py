"""Where a text has phone numbers: digits in a form that they take, or after a word such as "call".

Reviews are full of other numbers, so seven digits in a row prove nothing.
"""

import re
from collections.abc import Iterator

import regex

from rgnn.text.masking.folding import Span, shape_of
from rgnn.text.masking.labels import follows

_GAP = r"(?: ?[-./] ?| )"
_NEXT_DIGIT = r"(?:[ ./()-]{0,3}+[0-9])"
_RUN = re.compile(rf"[0-9](?>{_NEXT_DIGIT}{{6,}})")
# A run may hold several numbers: "612 345 678. 5 stars".
_TIGHT_RUN = re.compile(r"[0-9](?>(?:[ ./-]?[0-9]){6,})")
_FEWEST_DIGITS, _MOST_DIGITS = 7, 15
_GAPS = b" ./()-"

# These are phone numbers even beside other numbers.
_SURE_FORMS = (
    # +44 (0)20 7946 0958, but not +12.50 13.50
    rf"(?:\((?=\+\d+\)))?\+ ?\(?[1-9](?!\d?\.\d\d?\b(?!\.)){_NEXT_DIGIT}{{7,14}}",
    # (212) 555-0123
    rf"(?:[018]{_GAP}?)?\((?:0\d{{1,4}}|\d{{2,3}})\){_GAP}?\d{{3,5}}{_GAP}?(?:\d\d{_GAP}|\d\d?)\d\d",
    rf"(?:0{{0,2}}1{_GAP}?)?[2-9]\d\d{_GAP}\d{{3}}{_GAP}\d{{4}}",  # 1-212-555-0123
    r"0[1-9]\d{1,2}[ -]\d{3,4}[ -]\d{4}|0[1-9]\d{3} \d{6}",  # 020 7946 0958
    r"0[67](?: \d\d){4}",  # 06 12 34 56 78
)
_SURE = re.compile(
    rf"(?=[\d(+])(?<![\d$])(?<!\d[.,-])(?:{'|'.join(_SURE_FORMS)})"
    r"(?:/\d{1,4}(?![\d.-])|,? ?(?:x|ext\.?) ?\d{1,5})?(?!\d|[.,-]\d)"  # with any extension
)
_LONGEST_PREFIX, _LONGEST_EXTENSION = 3, 16

# These are, where they stand alone.
_LIKELY_FORMS = (
    rf"(?:00|011) ?-?[1-9]{_NEXT_DIGIT}{{8,13}}",  # 0044 20 7946 0958
    rf"(?=\d{_NEXT_DIGIT}{{8,12}}$)0[1-9]\d{{0,3}}\)?(?:{_GAP}\d{{2,8}}){{1,4}}",  # 030/1234567
    rf"(?:[78]{_GAP}?)?[2-9]\d\d{_GAP}\d{{3}}{_GAP}?\d\d{_GAP}?\d\d",  # 8 912 345-67-89
    r"[4-9]\d\d([ -])(?:\d{3}\1\d{3}|\d\d\1\d\d\1\d\d)",  # 612 345 678
    r"[2-9]\d[ -]\d{3}[ -]\d\d[ -]?\d\d",  # 91 123 45 67
    r"[1-9]\d\d?[ -]\d{4,5}[ -]\d{4}",  # 138 1234 5678
    r"[2-9]\d\d[ /-]\d{7}|[2-9]\d{5}-\d{4}|[6-9]\d{4}[ -]\d{5}",  # 98765 43210
    r"[2-9]\d\d-\d{4}|(?!20)(?P<head>[2-9]\d)\d\d[ -](?!(?P=head))[02-9]\d{3}",  # 555-0123
    rf"(?=\d{_NEXT_DIGIT}{{10,12}}$)[2-9]\d [1-9]\d{{1,3}}(?: \d{{3,8}}){{1,2}}",  # 44 20 7946 0958
    r"\d(?: \d){9,10}",  # 2 1 2 5 5 5 0 1 2 3
    r"0[1-9]\d{7,9}|[6-9]\d{8}|[2-9]\d{9}|[178][2-9]\d{9}",  # 2125550123
)
_LIKELY = re.compile("|".join(_LIKELY_FORMS))
_OTHER_FORMS = (
    r"(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d\b.*",  # 2019-05-12
    r"[0-3]?\d([./-])[0-3]?\d\2(?:(?:19|20)\d\d|\d\d(?!\2))\b.*",  # 03.06.2019
    r"\d{1,4}-(?:19|20)\d\d[01]\d[0-3]\d|(?:1[5-9]|20)\d\d\W+(?:1[5-9]|20)\d\d",  # 2019-2021
    r"[1-9]\d{1,3}0(?:\W+[1-9]\d{1,3}0)+|\d{1,3}(?:\W\d{3})*\W000|[1-9]\d{0,3}0{5,}",  # 500-1000
    r"\d+\.\d\d?(?:[ /()-]+\d+\.\d\d?)+",  # 09.30-11.45
    r"0\d\d(?:\W+0\d\d)+|0\d\d\W\d{4}\W\d{3}",  # string gauges, and parts such as 073-3150-406
)
_OTHER = re.compile("|".join(_OTHER_FORMS))

# The patterns below read the text as written. Those with (?r) read it backwards from the number.
_PART_BEFORE = regex.compile(r"(?r)\p{Sc} ?|[#_]|\p{Lu}|\b\p{L}|\w-|\d[,:]|(?<!\w)\.")
_PART_AFTER = regex.compile(r"(?!\p{Lu}\p{Ll})[A-Za-z_]|[,:]\d|-[A-Z]")
_UNIT_AFTER = regex.compile(
    r"(?i) ?(?:[\p{Sc}%]|(?:[kmg]?hz|[cmk]m|[kmg]b|dpi|px|rpm|sq|ft|feet|miles|points|times"
    r"|dollars|euros?|pesos|usd|eur|yen)\b)"
)
_OTHER_LABEL = regex.compile(
    r"(?ri)\b(?:asin|barcode|batch|booking(?= n| #)|build|confirmation|ean|firmware|invoice|item"
    r"|isbn(?:-?1[03])?|lot|model|(?<!to )order|part|p/n|ref|reference|serial|sku|s/n|tracking|upc"
    r"|version)(?:[ :#]+(?:number|(?:num|no|nr)\.?|id|code|is|was)){0,2}[ :#]*"
)
_PHONE_LABEL = regex.compile(
    r"(?ri)(?:\b(?:call|cell?|fax|ll[aá]m\w{1,5}|m[oó]vil|mobile?|(?:t[eé]l[eé])?phone|ring|sms"
    r"|t[eé]l|tel[eé]fon[eo]?|text|tfno|tlf|viber|whatsapp|тел|телефон"
    r"|contact|dial|my number|reach)"
    r"(?:\W{1,3}(?:al|at|him|her|is|me|no|number|on|them|us)){0,3}|电话|電話|手机|전화)[\s:：.#(-]{0,4}"
)


def phones(text: str, folded: str) -> Iterator[Span]:
    if b"0" * _FEWEST_DIGITS not in shape_of(folded, _GAPS):
        return
    for run in _RUN.finditer(folded):
        start, end = run.span()
        around = max(start - _LONGEST_PREFIX, 0), end + _LONGEST_EXTENSION
        found = [sure.span() for sure in _SURE.finditer(folded, *around) if sure.start() < end]
        if not found and _is_phone(text, run):
            in_brackets = ")" in run[0] and folded.endswith("(", 0, start)
            found = [(start - in_brackets, end)]
        elif found != [(start, end)]:
            parts = (x for x in _TIGHT_RUN.finditer(folded, start, end) if x[0] != run[0])
            found += [part.span() for part in parts if _is_phone(text, part)]
        if found and not follows(_OTHER_LABEL, text, start):
            yield from found


def _is_phone(text: str, run: re.Match[str]) -> bool:
    start, end = run.span()
    if len(run[0].encode().translate(None, _GAPS)) > _MOST_DIGITS:
        return False
    if _OTHER.fullmatch(run[0]) or _UNIT_AFTER.match(text, end):
        return False
    if follows(_PHONE_LABEL, text, start):
        return True
    if not _LIKELY.fullmatch(run[0]):
        return False
    return not (follows(_PART_BEFORE, text, start) or _PART_AFTER.match(text, end))
