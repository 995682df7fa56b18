"""A review's text as everything reads and shows it: plain, and without contact details.

Every search is linear. A pattern starts at something rare, such as "@", and each of its repeats is
bounded or gives nothing back. `benchmarks/hostile_text.py` looks for texts that cost more.
"""

from operator import itemgetter

from rgnn.text.clean import plain
from rgnn.text.masking.accounts import accounts
from rgnn.text.masking.emails import emails
from rgnn.text.masking.folding import fold
from rgnn.text.masking.handles import handles
from rgnn.text.masking.links import links
from rgnn.text.masking.phones import phones

MAX_READ = 12_000
"""Characters of one text that are read and shown, which bounds the work of all that follows."""

MASKS = EMAIL, LINK, HANDLE, ACCOUNT, PHONE = (
    "[e-mail]",
    "[link]",
    "[handle]",
    "[account]",
    "[phone]",
)

_FINDERS = (EMAIL, emails), (LINK, links), (HANDLE, handles), (ACCOUNT, accounts), (PHONE, phones)
_LOOKAHEAD = 1_000  # A detail that starts before the cut may end after it.
_LONGEST_WORD = 64


def masked(written: str) -> str:
    if not written:
        return ""
    text = plain(written)
    cut, text = _cut(text), text[: MAX_READ + _LOOKAHEAD]
    folded = fold(text)
    found = [(*span, mask) for mask, find in _FINDERS for span in find(text, folded)]
    if not found and cut == len(text):
        return text
    parts: list[str] = []
    done = 0
    for start, end, mask in sorted(found, key=itemgetter(0)):
        if start >= cut:
            break
        if start >= done:  # Details that overlap share the first one's mask.
            parts += text[done:start], mask
        done = max(done, end)
    return "".join([*parts, text[done:cut], "…" * (max(done, cut) < len(text))])


def without_masks(text: str) -> str:
    """A masked text in which each mask has given way to a full stop of the same width."""
    if "[" in text:
        for mask in MASKS:
            text = text.replace(mask, ".".center(len(mask)))
    return text


def _cut(text: str) -> int:
    if len(text) <= MAX_READ:
        return len(text)
    space = text.rfind(" ", MAX_READ - _LONGEST_WORD, MAX_READ + 1)
    return MAX_READ if space < 0 else space
