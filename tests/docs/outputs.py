"""Whether the output that a page shows is a part of what a command really printed."""

import math
import re

VERSION = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")

# A predicted rating moves this much with the machine, and with the steps of the training.
_TOLERANCE = 0.1
_DECIMAL = re.compile(r"(\d+\.\d+)")


def missing_line(shown, printed):
    """The first shown line that is not among the printed ones in its turn, or None."""
    remaining = iter(printed.splitlines())
    for line in filter(None, shown.splitlines()):
        if not any(_same_line(line, other) for other in remaining):
            return line
    return None


def is_part(shown, answer):
    """Shown JSON may leave out keys and the ends of lists, and cut a text with an ellipsis."""
    match shown, answer:
        case dict(), dict():
            return all(key in answer and is_part(shown[key], answer[key]) for key in shown)
        case list(), list():
            return len(shown) <= len(answer) and all(map(is_part, shown, answer))
        case str(), str():
            return _same_line(shown, answer)
        case float(), float() | int():
            return _near(shown, answer)
    return shown == answer


def _same_line(shown, printed):
    shown, printed = (VERSION.sub("VERSION", " ".join(text.split())) for text in (shown, printed))
    parts = _DECIMAL.split(shown)
    pattern = _DECIMAL.pattern.join(re.escape(text).replace("…", ".*") for text in parts[::2])
    found = re.fullmatch(pattern, printed)
    return bool(found) and all(map(_near, parts[1::2], found.groups()))


def _near(shown, printed):
    return math.isclose(float(shown), float(printed), abs_tol=_TOLERANCE)
