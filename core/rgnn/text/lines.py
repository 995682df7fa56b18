"""Many short texts that are quick to send, and cost nothing to load until they are read."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import count
from typing import Self, TypeVar

import numpy as np

from rgnn.arrays import Array

Form = TypeVar("Form", bound=Hashable)


class Lines:
    """They pickle as one array. No word or mark of an analysed text holds a tab or a line break."""

    _packed: Array

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(texts)

    @cached_property
    def texts(self) -> list[str]:
        return self._packed.tobytes().decode().split("\n")[:-1]

    def __getstate__(self) -> dict[str, Array]:
        return {"_packed": np.frombuffer("\n".join([*self.texts, ""]).encode(), np.uint8)}

    def take(self, rows: Array) -> Self:
        return type(self)(map(self.texts.__getitem__, rows.tolist()))


def numbered(parts: Iterable[Iterable[Form]]) -> tuple[list[Form], list[Array]]:
    """The distinct forms, in the order of their first use, and each part as numbers among them."""
    numbers: defaultdict[Form, int] = defaultdict(count().__next__)
    columns = [np.fromiter(map(numbers.__getitem__, part), np.int32) for part in parts]
    return list(numbers), columns


def in_use(forms: Array, count: int) -> tuple[Array, Array]:
    """Which of `count` numbers the forms use, and each form's place among those."""
    is_used = np.zeros(count, bool)
    is_used[forms] = True
    return np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - 1).take(forms)
