"""A real set of reviews, repeated under fresh ids until it has any size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from rgnn.files import to_json_line
from rgnn.review import Review


def tiled(reviews: Sequence[Review], size: int) -> Iterator[Review]:
    """Each copy has users and items of its own, so the set keeps its shape as it grows."""
    by_item = sorted(reviews, key=lambda review: review.item)  # a part copy has whole items
    copies = (
        replace(review, user=f"{review.user}~{copy}", item=f"{review.item}~{copy}")
        for copy in count()
        for review in by_item
    )
    return islice(copies, size)


def write_tiled(reviews: Sequence[Review], size: int, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(map(to_json_line, tiled(reviews, size)))
