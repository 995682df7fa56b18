"""A real set of reviews, repeated under fresh ids until it has any size.

python -m benchmarks.tiling beer 1000000 million.jsonl
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path
from string import ascii_lowercase

from benchmarks.real_sets import load
from rgnn.files import to_json_line
from rgnn.review import Review

HEAPS_EXPONENT = 0.5
"""A vocabulary grows as this power of the text. Beer's grows as 0.51, and hotels' as 0.49."""

_WORD = re.compile(r"[A-Za-z]+")
_RARE = 3


def tiled(reviews: Sequence[Review], size: int) -> Iterator[Review]:
    """Each copy has users, items and rare words of its own, so the set grows as a real one does."""
    by_item = sorted(reviews, key=lambda review: review.item)  # a part copy has whole items
    uses = Counter(word for review in reviews for word in _WORD.findall(review.text.lower()))
    rare = [word for word, n in uses.items() if n <= _RARE]

    def copy(number: int) -> Iterator[Review]:
        new = len(uses) * ((number + 1) ** HEAPS_EXPONENT - number**HEAPS_EXPONENT) if number else 0
        respelt = set(random.Random(number).sample(rare, min(int(new), len(rare))))
        ending = "q" + "".join(ascii_lowercase[int(digit)] for digit in str(number))

        def spelling(word: re.Match[str]) -> str:
            return word[0] + ending if word[0].lower() in respelt else word[0]

        for review in by_item:
            user, item = f"{review.user}~{number}", f"{review.item}~{number}"
            yield replace(review, user=user, item=item, text=_WORD.sub(spelling, review.text))

    return islice((review for number in count() for review in copy(number)), size)


def by_strangers(reviews: Sequence[Review], size: int) -> Iterator[Review]:
    """Reviews of the first copy's items, each by a new user."""
    for k, review in enumerate(islice(cycle(reviews), size)):
        yield replace(review, user=f"stranger-{k}", item=f"{review.item}~0")


def write(reviews: Iterable[Review], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(map(to_json_line, reviews))


if __name__ == "__main__":
    name, size, file = sys.argv[1:]
    write(tiled(load(name).reviews, int(size)), Path(file))
