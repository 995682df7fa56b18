"""A real set of reviews, repeated under fresh ids until it has any size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle, islice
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


def by_strangers(reviews: Sequence[Review], size: int) -> Iterator[Review]:
    """Reviews of the first copy's items, each by a new user."""
    for k, review in enumerate(islice(cycle(reviews), size)):
        yield replace(review, user=f"stranger-{k}", item=f"{review.item}~0")


def write(reviews: Iterable[Review], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(map(to_json_line, reviews))
