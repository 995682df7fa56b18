"""The layers against worked cases, the encoder against its equations, and ONNX against torch."""

from itertools import chain, combinations
from math import exp

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from rgnn.arrays import starts_of
from rgnn.model.features import NODE_FEATURES, SUMMARY_SIZE
from rgnn.model.fm import Half
from rgnn.model.graph import NODE, Graphs
from rgnn.model.onnx import OnnxEncoder
from rgnn_training.export.encoders import export_encoder
from rgnn_training.network.encoder import Encoder, GraphBatch
from rgnn_training.network.fm import FM
from rgnn_training.network.pgp import PGP
from rgnn_training.network.tgat import TGAT
from rgnn_training.paper import procedure_for
from rgnn_training.settings import ABLATIONS, Architecture, Settings
from tests.training import equations

# Node 0 stands before node 1: a forward edge, a backward edge and two self-loops.
EDGES = torch.tensor([[0, 1, 0, 1], [1, 0, 0, 1]])
TYPES = torch.tensor([0, 1, 2, 2])


def set_weights(module, **weights):
    state = {name.replace("__", "."): torch.tensor(value) for name, value in weights.items()}
    module.load_state_dict(state)
    return module


def random_graphs(*sizes):
    rng = np.random.default_rng(sum(sizes))
    links = [
        [rng.permutation(pair) for pair in combinations(range(size), 2) if rng.random() < 4 / size]
        for size in sizes
    ]
    return Graphs(
        starts_of(np.array(sizes)),
        np.zeros(sum(sizes), NODE),
        starts_of(np.array(list(map(len, links)))),
        np.array(list(chain(*links)), np.int16).reshape(-1, 2),
    )


def encoder_for(settings):
    return Encoder(settings.architecture, procedure_for(settings).network.inputs)


def random_batch(settings, graphs):
    owner_size = settings.owner_size if settings.id_embeddings else SUMMARY_SIZE
    return GraphBatch(
        torch.randn(len(graphs.nodes), settings.word_size),
        torch.randn(len(graphs.nodes), NODE_FEATURES),
        *map(torch.from_numpy, (*graphs.edges(settings.graph), graphs.graph_of_node)),
        torch.randn(len(graphs), owner_size),
    )


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("typed", [True, False])
def test_tgat(typed):
    tgat = set_weights(
        TGAT(1, 1, edge_types=typed, residual=False),
        w1__weight=[[1.0]],
        w2__weight=[[2.0]],
        w3__weight=[[0.5]],
        w4__weight=[[3.0]],
        r=[[2.0], [-4.0], [0.0]],
    )
    # x = (1, −1), so the values x W4 are 3 and −3. With types, π(0,1) = 0.2 × 1 × (−2 − 2) and
    # π(1,0) = 0.2 × −1 × (2 + 1); without, both are 0.2 × −2. Each self-loop has π = 2.
    from_1, from_0 = (-0.8, -0.6) if typed else (-0.4, -0.4)
    expected = [
        (3 * exp(2) - 3 * exp(from_1)) / (exp(2) + exp(from_1)),
        (3 * exp(from_0) - 3 * exp(2)) / (exp(2) + exp(from_0)),
    ]
    found = tgat(torch.tensor([[1.0], [-1.0]]), EDGES, TYPES)
    assert found[:, 0].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"signed_scores": False}, [3 + 2.5, 6 + 2.5]),
        ({"signed_scores": True}, [3 + 2.5, -6 + 2.5]),
        ({"signed_scores": False, "diversity": False}, [3, 6]),
        ({"signed_scores": False, "personal": False}, [1 + 2.5, 2 + 2.5]),
    ],
)
def test_pgp_scores(options, expected):
    pgp = set_weights(
        PGP(Architecture(owner_size=1, hidden_size=2, **options)),
        w5__weight=[[1.0], [-1.0]],
        w5__bias=[1.0, 0.0],
        w__weight=[[1.0, 1.0]],
    )
    # θ = ReLU(2 + 1, −2) = (3, 0). The nodes differ by 5 along w, and each has two neighbours.
    x, e = torch.tensor([[1.0, 2.0], [-2.0, 0.0]]), torch.tensor([[2.0]])
    assert pgp(x, EDGES, torch.tensor([0, 0]), e).tolist() == pytest.approx(expected)


def test_pgp_keeps_the_best_half_of_each_graph_rounded_up():
    beta, graph = torch.tensor([1.0, 9.0, 5.0, -7.0, -7.0]), torch.tensor([0, 0, 0, 2, 2])
    assert PGP(Architecture()).select(beta, graph, 3).tolist() == [1, 2, 3]


@pytest.mark.parametrize(("alpha", "kept"), [(0.3, [0, 1, 3]), (1e-9, [0, 1, 1]), (1, [0, 1, 10])])
def test_a_pooling_keeps_its_exact_share_and_never_empties_a_graph(alpha, kept):
    graph = torch.tensor([1] + [2] * 10)
    rows = PGP(Architecture(alpha=alpha)).select(torch.randn(11), graph, 3)
    assert graph[rows].bincount().tolist() == kept


def test_the_readout_max_pools_the_kept_nodes_scaled_by_their_scores():
    settings = Settings.of("paper", layers=1)
    encoder, batch = encoder_for(settings), random_batch(settings, random_graphs(5))
    (layer,) = encoder.stack
    x = layer.tgat(batch.words, batch.edges, batch.edge_types)
    beta = layer.pgp(x, batch.edges, batch.graph, batch.owners)
    best = beta.topk(3).indices
    g = layer.readout.w6((x * beta.sigmoid()[:, None])[best].amax(0)).relu()
    p, scores, survived = encoder(batch)
    torch.testing.assert_close(p[0], torch.cat([encoder.w7(batch.owners[0]).relu(), g]))
    torch.testing.assert_close(scores, beta)
    assert set(survived.nonzero()[:, 0].tolist()) == set(best.tolist())


def test_fm():
    fm = set_weights(
        FM(2, 2),
        b0=0.5,
        w=[1.0, 0.0, -1.0, 2.0],
        v=[[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [2.0, 0.0]],
    )
    # z = (1, 2, 3, 4): w·z = 6, and the six pairs give 0 + 3 + 8 + 6 + 0 + 24.
    assert fm(torch.tensor([[1.0, 2.0]]), torch.tensor([[3.0, 4.0]])).item() == 47.5


def test_without_the_fm_a_rating_is_the_dot_product():
    p, q = torch.randn(2, 5, 3)
    torch.testing.assert_close(FM.dot_product(3, 3)(p, q), (p * q).sum(1))


@torch.no_grad()
def test_the_cached_dot_product_equals_the_full_fm():
    fm, (p, q) = FM(6, 4), torch.randn(2, 10, 6)
    fm.w.normal_(), fm.v.normal_()
    w, v = fm.w.numpy(), fm.v.numpy()
    (c_u, a_u), (c_i, a_i) = Half(w[:6], v[:6])(p.numpy()), Half(w[6:], v[6:])(q.numpy())
    np.testing.assert_allclose(c_u + c_i + np.vecdot(a_u, a_i), fm(p, q), atol=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"preset": "paper"},
        {"layers": 3, "alpha": 0.3},
        {"layers": 1, "alpha": 0.9},
        {"word_size": 5, "hidden_size": 21},
        *ABLATIONS.values(),
    ],
    ids=str,
)
def test_the_encoder_equals_its_equations_in_values_and_gradients(change):
    settings, graphs = Settings.of(**change), random_graphs(20, 0, 1, 7, 0)
    encoder, batch = encoder_for(settings), random_batch(settings, graphs)
    inputs = [batch.words.requires_grad_(), batch.owners.requires_grad_(), *encoder.parameters()]

    def with_gradients(*outputs):
        loss = sum((3 * output).sin().mean() for output in outputs)
        return *outputs, *torch.autograd.grad(loss, inputs, materialize_grads=True)

    filled, each = np.flatnonzero(graphs.sizes), []
    for k in filled:
        edges = np.vstack(graphs.take(np.array([k])).edges(settings.graph)).T.tolist()
        words, features = (x[batch.graph == k] for x in (batch.words, batch.features))
        each.append(equations.encode(encoder, words, features, edges, batch.owners[k]))
    ps, betas = zip(*each, strict=True)
    p, scores, _ = encoder(batch)
    assert p.isfinite().all()
    found, expected = (p[filled], scores), (torch.stack(ps), torch.cat(betas))
    torch.testing.assert_close(
        with_gradients(*found), with_gradients(*expected), atol=2e-5, rtol=1e-4
    )


@pytest.mark.parametrize("change", [{}, {"layers": 0}], ids=str)
@torch.no_grad()
def test_the_encoder_makes_every_tensor_on_the_device_of_its_inputs(change):
    """Fake tensors need no GPU, and refuse to meet a tensor of another device, as real ones do."""
    settings = Settings.of(**change)
    encoder, batch = encoder_for(settings), random_batch(settings, random_graphs(20, 7))
    state = encoder.state_dict()
    with FakeTensorMode(shape_env=ShapeEnv()):

        def moved(x):
            return torch.empty(x.shape, dtype=x.dtype, device="meta")

        weights = {name: moved(x) for name, x in state.items()}
        outputs = torch.func.functional_call(encoder, weights, (GraphBatch(*map(moved, batch)),))
    assert {output.device.type for output in outputs} == {"meta"}


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("sizes", [(0,), (1,), (300,), (40, 0, 1, 9)], ids=str)
@torch.no_grad()
def test_onnx_equals_torch(preset, sizes):
    settings = Settings.of(preset)
    encoder = encoder_for(settings).eval()
    batch = random_batch(settings, random_graphs(*sizes))
    found = OnnxEncoder(export_encoder(encoder))(*(x.numpy() for x in batch))
    p, scores, survived = encoder(batch)
    np.testing.assert_allclose(found.embeddings, p, atol=1e-5)
    np.testing.assert_allclose(found.scores, scores, atol=1e-5)
    np.testing.assert_array_equal(found.layers, survived)
    assert np.isfinite(found.embeddings).all()
