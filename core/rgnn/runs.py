"""Runs of rows within one packed array, such as each review's remarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from rgnn.arrays import Array, rows_of, starts_of


@dataclass(frozen=True, slots=True)
class Runs:
    """Run k has the rows from `starts[k]` to `starts[k + 1]`."""

    starts: Array  # [runs + 1]
    rows: Array

    @classmethod
    def from_bytes(cls, blobs: Sequence[bytes], dtype: np.dtype) -> Self:
        lengths = np.fromiter(map(len, blobs), np.int64) // dtype.itemsize
        return cls(starts_of(lengths), np.frombuffer(b"".join(blobs), dtype))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The runs of one or more parts, in turn."""
        starts = starts_of(np.concatenate([part.lengths for part in parts]))
        # Joining bytes is several times quicker than joining records.
        rows = b"".join([part.rows.tobytes() for part in parts])
        return cls(starts, np.frombuffer(rows, parts[0].rows.dtype))

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def take(self, runs: Array) -> Self:
        starts = starts_of(self.starts[runs + 1] - self.starts[runs])
        return type(self)(starts, self.rows.take(rows_of(self.starts, runs)[0]))

    def merged(self, counts: Array) -> Self:
        """Each so many consecutive runs as one."""
        return type(self)(self.starts[starts_of(counts)], self.rows)

    def to_bytes(self) -> list[bytes]:
        """Each run's."""
        blob, starts = self.rows.tobytes(), self.starts * self.rows.itemsize
        return [blob[start:end] for start, end in pairwise(starts.tolist())]
