"""Where a text names an account, as in "@dana_84" or "Skype: dana84"."""

import re
from collections.abc import Iterator

import regex

from rgnn.text.masking.folding import Span
from rgnn.text.masking.labels import follows

_USERNAME = r"[a-z_](?>(?:[a-z0-9_é]|\.(?=[a-z0-9_])){2,63})"
_NETWORK = "discord|facebook|ig|insta|instagram|skype|snapchat|telegram|tiktok|twitter|wechat"

_AFTER_SIGN = re.compile(rf"@(?<![a-z0-9é]@){_USERNAME}")
# Reviewers also write @ for "at": "@home", "@Marriott".
_PLACE = re.compile(r"@(?:[A-ZÀ-Þ][^\W\d_A-Z]*+|[A-Z]++|all|first|home|least|night|the|work)(?!\w)")
_INVITATION = regex.compile(rf"(?r)\b(?:{_NETWORK}|dm|follow)\b[a-z :,(-]{{0,16}}")

_AFTER_COLON = re.compile(rf": ?(?=[a-z]{{0,32}}+(?:[0-9_]|\.[a-z]))({_USERNAME})")
_LABEL = regex.compile(rf"(?r)\b(?:{_NETWORK})(?: id| name)?")


def handles(text: str, folded: str) -> Iterator[Span]:
    if "@" in folded:
        for found in _AFTER_SIGN.finditer(folded):
            if not _PLACE.match(text, found.start()) or follows(_INVITATION, folded, found.start()):
                yield found.span()
    if ":" in folded:
        yield from (
            x.span(1) for x in _AFTER_COLON.finditer(folded) if follows(_LABEL, folded, x.start())
        )
