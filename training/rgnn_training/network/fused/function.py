"""The compiled loops as one torch function, with the graphs shared out among threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import joblib
import numpy as np
import torch
from torch import Tensor, nn

from rgnn.arrays import Array
from rgnn.model.config import GraphConfig
from rgnn.model.graph import Graphs
from rgnn_training.network.encoder import Encoder
from rgnn_training.network.fused.backward import differentiate
from rgnn_training.network.fused.forward import encode
from rgnn_training.network.fused.records import Batch, Inputs, Outputs
from rgnn_training.network.pgp import TIE_BREAK
from rgnn_training.network.tgat import NEGATIVE_SLOPE

_LINKS_A_NODE = 6  # that take as long as it does
_MOST_THREADS = 8  # a batch is a few milliseconds of work
_helpers = ThreadPoolExecutor(_MOST_THREADS - 1, thread_name_prefix="rgnn-fused")
_threads = ContextVar("threads", default=1)


@contextmanager
def cores_for_kernels() -> Iterator[None]:
    """Hand torch's threads to the kernels: between two operations, its own would spin on them."""
    before = torch.get_num_threads()
    # torch counts the host's cores, and joblib those that a container may use.
    token = _threads.set(min(before, joblib.cpu_count(), _MOST_THREADS))
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
        _threads.reset(token)


def encode_fused(
    encoder: Encoder,
    words: Tensor,
    features: Tensor,
    owners: Tensor,
    graphs: Graphs,
    config: GraphConfig,
) -> tuple[Tensor, Tensor]:
    """p [graphs, size] and the first layer's β [nodes]. The encoder must have a layer."""
    shape, stack, sizes = encoder.shape, encoder.stack, torch.from_numpy(graphs.sizes)
    e = encoder.e(words, torch.from_numpy(graphs.graph_of_node), sizes, owners)
    batch = Batch(
        graphs.node_starts,
        graphs.link_starts,
        graphs.links,
        np.array([config.forward_edges, config.backward_edges, config.self_loops]),
        features.numpy(),
        stack[0].pgp.survivors(torch.arange(config.nodes + 1)).numpy(),
        shape.pooling,
        shape.signed_scores,
        features.numpy().dtype.type(NEGATIVE_SLOPE),
        TIE_BREAK,
    )
    pooled, scores, gists = _Encode.apply(  # type: ignore[no-untyped-call]
        batch,
        words,
        torch.stack([layer.pgp.theta(e) for layer in stack], dim=1),
        *_feature_weights(encoder, features),
        nn.utils.rnn.pad_sequence([layer.tgat.projections() for layer in stack], batch_first=True),
        torch.stack([layer.tgat.type_keys() for layer in stack]),
        torch.cat([layer.pgp.w.weight for layer in stack]) * shape.diversity,
    )
    readouts = [layer.w6(own) for layer, own in zip(stack, pooled.unbind(1), strict=True)]
    p = torch.cat([encoder.w7(e), *readouts], dim=1).relu()
    return torch.cat([p, gists], dim=1) if shape.gist else p, scores


def _feature_weights(encoder: Encoder, features: Tensor) -> Sequence[Tensor]:
    if encoder.shape.id_embeddings:
        size = encoder.shape.word_size
        return [features.new_zeros(x) for x in ((features.shape[1], 0), 0, (0, size), size)]
    return [weight.t() for weight in encoder.read_features.parameters()]


class _Encode(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, batch: Batch, *inputs: Tensor) -> tuple[Tensor, ...]:
        given = Inputs(*map(_array, inputs))
        (nodes, size), graphs = given.words.shape, len(given.thetas)
        shapes = given.thetas.shape, nodes, (graphs, size)
        out = Outputs(*(np.zeros(shape, given.words.dtype) for shape in shapes))
        _in_parts(batch, lambda graphs: encode(graphs, batch, given, out))
        ctx.kept = batch, given
        return tuple(map(torch.from_numpy, out))

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        batch, given = ctx.kept
        d_out = Outputs(*map(_array, d_outputs))
        # Words and thetas belong to one graph each. For the weights, each part has its own sum.
        shared = [np.zeros_like(x) for x in given[:2]]

        def part(graphs: Array) -> list[Array]:
            own = [np.zeros_like(x) for x in given[2:]]
            differentiate(graphs, batch, given, d_out, Inputs(*shared, *own))
            return own

        sums = [np.sum(parts, axis=0) for parts in zip(*_in_parts(batch, part), strict=True)]
        return None, *map(torch.from_numpy, shared + sums)


def _in_parts(batch: Batch, work: Callable[[Array], Any]) -> list[Any]:
    """Give each thread an equal share of the graphs that have nodes."""
    costs = batch.node_starts[1:] * _LINKS_A_NODE + batch.link_starts[1:]
    graphs, threads = np.flatnonzero(np.diff(batch.node_starts)), _threads.get()
    cuts = costs[graphs].searchsorted(costs[-1] * np.arange(1, threads) / threads)
    first, *rest = np.split(graphs, cuts)
    helped = _helpers.map(work, rest)
    return [work(first), *helped]


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()
