"""Named arrays as bytes, and runs of rows within one packed array."""

import math
from collections.abc import Container, Iterator, Mapping
from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

Array = NDArray[Any]

SORTED_GROUPS, SORTED_ROWS = 1 << 11, 1 << 22
"""The limits of `sort_pairs`."""


def pack_arrays(arrays: Mapping[str, Array]) -> bytes:
    """One JSON line of names, types and shapes, then the raw data: far smaller than `.npz`."""
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    return b"".join([orjson.dumps(layout), b"\n", *(array.tobytes() for array in arrays.values())])


def unpack_arrays(blob: bytes, only: Container[str] | None = None) -> dict[str, Array]:
    return {
        name: np.ndarray(shape, dtype, blob, offset).copy()  # The copy is aligned and writable.
        for name, dtype, shape, offset in _layout(blob[: blob.index(b"\n") + 1])
        if only is None or name in only
    }


def name_fields(prefix: str, record: Any) -> dict[str, Array]:
    """A dataclass of arrays as a bundle holds it, with each under `prefix.field`."""
    return {f"{prefix}.{field.name}": getattr(record, field.name) for field in fields(record)}


def read_fields(prefix: str, kind: Any, arrays: Mapping[str, Array]) -> list[Array]:
    """What `name_fields` made of such a dataclass, in the order of its fields."""
    return [arrays[f"{prefix}.{field.name}"] for field in fields(kind)]


@lru_cache(4_096)
def _layout(line: bytes) -> list[tuple[str, np.dtype[Any], list[int], int]]:
    offset, layout = len(line), []
    for name, (code, shape) in orjson.loads(line).items():
        layout.append((name, dtype := np.dtype(code), shape, offset))
        offset += dtype.itemsize * math.prod(shape)
    return layout


def starts_of(lengths: Array) -> Array:
    """Where each run starts, and at the end where the last one stops."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def rows_of(starts: Array, runs: Array) -> tuple[Array, Array]:
    """Every row of the chosen runs, and for each row which of the chosen it belongs to."""
    lengths = starts[runs + 1] - starts[runs]
    owner = np.repeat(np.arange(len(runs)), lengths)
    return np.arange(len(owner)) + (starts[runs] - starts_of(lengths)[:-1])[owner], owner


def rank_in_run(owner: Array) -> Array:
    """Each row's place within its run, given the sorted run of each row."""
    return np.asarray(np.arange(len(owner)) - starts_of(np.bincount(owner))[owner])


def unit(rows: Array) -> Array:
    """Each row at unit length. A row of zeros stays as it is."""
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


def is_first(values: Array) -> Array:
    """Whether each value starts a run of equal ones."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def first_places(values: Array) -> Array:
    """Where each distinct value first stands, in their own order."""
    return np.sort(np.unique(values, return_index=True)[1])


def sort_pairs(major: Array, minor: Array) -> tuple[Array, Array]:
    """The stable order by two keys, and in that order whether each pair differs from the last.

    Sorting numbers is several times quicker than sorting indices by them, so each row becomes one
    number. That leaves 11 bits for `major`, 31 for `minor`, and 22 for the row.
    """
    assert len(major) <= SORTED_ROWS and major.max(initial=0) < SORTED_GROUPS
    packed = major.astype(np.uint64) << 53
    packed |= minor.astype(np.uint64) << 22
    packed |= np.arange(len(packed), dtype=np.uint64)
    packed.sort()
    is_new = np.ones(len(packed), bool)
    is_new[1:] = (packed[1:] ^ packed[:-1]) >= SORTED_ROWS
    return (packed & (SORTED_ROWS - 1)).view(np.int64), is_new


def chunks(costs: Array, budget: int) -> Iterator[Array]:
    """Consecutive indices, in groups that each cost about the budget."""
    if len(costs):
        group = np.cumsum(costs) // budget
        yield from np.split(np.arange(len(costs)), np.flatnonzero(np.diff(group)) + 1)
