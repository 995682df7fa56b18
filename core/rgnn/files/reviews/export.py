"""Our own format: JSON Lines, which `check` reads back exactly."""

from datetime import UTC

import orjson

from rgnn.review import Review


def to_json_line(review: Review) -> bytes:
    fields = {
        "user": review.user,
        "item": review.item,
        "rating": float(review.rating),
        "title": review.title,
        "text": review.text,
        "time": review.time and review.time.astimezone(UTC),
        "updated": review.updated and review.updated.astimezone(UTC),
        "lang": review.lang,
        "id": review.id,
    }
    present = {name: value for name, value in fields.items() if value is not None}
    return orjson.dumps(present, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE)
