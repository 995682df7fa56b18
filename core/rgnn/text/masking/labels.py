"""The words before a detail that say what it is, as in "call" or "Skype:"."""

import regex

_LONGEST_LABEL = 32


def follows(label: regex.Pattern[str], text: str, place: int) -> bool:
    """The pattern has the flag (?r), and so reads backwards from the place."""
    return bool(label.match(text, max(place - _LONGEST_LABEL, 0), place))
