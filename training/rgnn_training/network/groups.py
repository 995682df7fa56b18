"""Operations within groups of rows, in the forms that onnxruntime runs fastest.

It moves single numbers quickly with `gather` and `scatter`, and whole rows with `index_select`
and `index_add`. Either is several times slower at the other's job.
"""

import torch
from torch import Tensor

_LOWEST = -1e9


def softmax(values: Tensor, group: Tensor, groups: int) -> Tensor:
    peaks = values.new_full((groups,), _LOWEST).scatter_reduce(0, group, values.detach(), "amax")
    odds = (values - peaks.gather(0, group)).exp()
    return odds / total(odds, group, groups).gather(0, group)


def total(values: Tensor, group: Tensor, groups: int) -> Tensor:
    return values.new_zeros(groups).scatter_add(0, group, values)


def sum_rows(x: Tensor, group: Tensor, groups: int) -> Tensor:
    return x.new_zeros(groups, x.shape[1]).index_add(0, group, x)


def max_rows(x: Tensor, group: Tensor, groups: int) -> Tensor:
    """With zeros for a group that has no rows."""
    lowest = x.new_full((groups, x.shape[1]), _LOWEST)
    best = lowest.scatter_reduce(0, group[:, None].expand_as(x), x, "amax")
    return torch.where(best > _LOWEST, best, 0.0)
