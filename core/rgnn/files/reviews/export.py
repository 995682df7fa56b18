"""Our own format: JSON Lines, which `check` reads back exactly."""

from datetime import UTC

import orjson

from rgnn.review import Review

_FIELDS = ("user", "item", "rating", "title", "text", "time", "updated", "lang", "id")
_DATES = {"time", "updated"}


def to_json_line(review: Review) -> bytes:
    present = {name: value for name in _FIELDS if (value := getattr(review, name)) is not None}
    present |= {name: present[name].astimezone(UTC) for name in present.keys() & _DATES}
    present["rating"] = float(review.rating)
    return orjson.dumps(present, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE)
