"""What the compiled loops pass around. K counts one graph's nodes, and E its edges."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from numba import njit
from xxhash import xxh3_64_hexdigest

from rgnn.arrays import Array

QUERY, KEY, VALUE, SKIP = range(4)
"""The projections of a node."""

Function = TypeVar("Function", bound=Callable[..., Any])


_compile = partial(
    njit, fastmath={"reassoc", "contract"}, error_model="numpy", no_cfunc_wrapper=True
)


def compiled(function: Function) -> Function:
    """For a function that only compiled ones call."""
    return cast(Function, _compile(function, no_cpython_wrapper=True))


def kernel(function: Function) -> Function:
    """For a function that Python calls. It runs without the GIL, and is kept on disk."""
    # Numba notices changes to the function's own file only, so the others' go into its name.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    function.__qualname__ += f"_{xxh3_64_hexdigest(sources)}"
    entry = _compile(function, nogil=True)
    # With nowhere to write, it is compiled on every run; under NUMBA_DISABLE_JIT, never.
    with suppress(RuntimeError, AttributeError):
        entry.enable_caching()
    return cast(Function, entry)


class Batch(NamedTuple):
    """What has no gradient."""

    node_starts: Array
    link_starts: Array
    links: Array
    edge_kinds: Array  # [edge types]: whether the graphs have each
    features: Array
    survivors: Array  # how many a pooling keeps, for each K
    pooling: bool
    signed_scores: bool
    slope: float
    tie_break: float


class Inputs(NamedTuple):
    """What has a gradient; the same record holds the gradients."""

    words: Array  # [nodes, d0]
    thetas: Array  # [graphs, layers, d2]
    to_hidden: Array  # [features, hidden]
    hidden_bias: Array  # [hidden]; there are none where features are not read
    from_hidden: Array  # [hidden, d0]
    bias: Array  # [d0]
    projections: Array  # [layers, the widest input, 4 × d2]
    type_keys: Array  # [layers, edge types, d2]
    w: Array  # [layers, d2]


class Outputs(NamedTuple):
    pooled: Array  # [graphs, layers, d2]
    scores: Array  # [nodes]
    gists: Array  # [graphs, d0]


class Layer(NamedTuple):
    """One layer's values on one graph, which its gradient needs."""

    x: Array  # [K, ·]
    edges: Array  # [E, 3]: t, h and the type. Unsigned indices let the loops be vectorised
    nodes: Array  # [K, 4, d2]
    pi: Array  # [E]
    weights: Array  # [E]
    attended: Array  # [K, d2]
    relevance: Array  # [K]: x̄ · θ
    along_w: Array  # [K]
    degrees: Array  # [K]
    beta: Array  # [K]
    kept: Array  # the nodes that survive, in their first order
    gates: Array  # [kept]
    passed: Array  # [kept, d2]
