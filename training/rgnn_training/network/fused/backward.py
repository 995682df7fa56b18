"""The gradients of `forward`, one graph at a time. `d_x` is the loss's gradient for `x`."""

import numpy as np

from rgnn.arrays import Array
from rgnn_training.network.fused.forward import add, run_layers, softmax, winners
from rgnn_training.network.fused.records import (
    KEY,
    QUERY,
    SKIP,
    VALUE,
    Batch,
    Inputs,
    Layer,
    Outputs,
    compiled,
    kernel,
)


@kernel
def differentiate(graphs: Array, batch: Batch, given: Inputs, d_out: Outputs, d: Inputs) -> None:
    """Add these graphs' share to `d`."""
    for g in graphs:
        own = slice(batch.node_starts[g], batch.node_starts[g + 1])
        # The layers run again, so that no graph's values are kept between the two passes.
        hidden, layers = run_layers(g, batch, given)
        d_scores = _gist(layers[0].beta, given.words[own], d_out.gists[g], d.words[own])
        add(d_scores, d_out.scores[own])

        d_x = np.zeros_like(layers[-1].passed)
        for depth in range(len(layers) - 1, -1, -1):
            layer = layers[depth]
            for j, node in enumerate(winners(layer.passed)):
                d_x[node, j] += d_out.pooled[g, depth, j]
            d_beta = np.zeros_like(layer.beta) if depth else d_scores
            d_attended = _pool(layer, d_x, d_beta)
            d_relevance, d_along_w = _score(layer, d_beta, batch.signed_scores)
            _dot(
                layer.attended, given.thetas[g, depth], d_relevance, d_attended, d.thetas[g, depth]
            )
            _dot(layer.attended, given.w[depth], d_along_w, d_attended, d.w[depth])
            d_nodes = _attend(
                layer, given.type_keys[depth], batch.slope, d_attended, d.type_keys[depth]
            )
            width = layer.x.shape[1]
            add(d.projections[depth, :width], layer.x.T @ d_nodes)
            d_x = d_nodes @ given.projections[depth, :width].T

        add(d.words[own], d_x)
        add(d.from_hidden, hidden.T @ d_x)
        d_hidden = d_x @ given.from_hidden.T
        for node in range(len(hidden)):
            for j in range(d_x.shape[1]):
                d.bias[j] += d_x[node, j]
            for j in range(hidden.shape[1]):
                d_hidden[node, j] *= hidden[node, j] > 0
                d.hidden_bias[j] += d_hidden[node, j]
        add(d.to_hidden, batch.features[own].T @ d_hidden)


@compiled
def _gist(beta: Array, words: Array, d_gist: Array, d_words: Array) -> Array:
    """Adds to `d_words`, and returns β's gradient."""
    shares, d_beta = softmax(beta), words @ d_gist
    expected = shares @ d_beta
    for node, share in enumerate(shares):
        d_beta[node] = share * (d_beta[node] - expected)
        for j in range(len(d_gist)):
            d_words[node, j] += share * d_gist[j]
    return d_beta


@compiled
def _pool(layer: Layer, d_passed: Array, d_beta: Array) -> Array:
    """Adds to `d_beta`, and returns x̄'s gradient. Without pooling, each gate is 1 and flat."""
    d_attended = np.zeros_like(layer.attended)
    for place, node in enumerate(layer.kept):
        gate, d_gate = layer.gates[place], d_beta.dtype.type(0)
        for j in range(d_passed.shape[1]):
            d_attended[node, j] = d_passed[place, j] * gate
            d_gate += d_passed[place, j] * layer.attended[node, j]
        d_beta[node] += d_gate * gate * (1 - gate)
    return d_attended


@compiled
def _score(layer: Layer, d_beta: Array, signed: bool) -> tuple[Array, Array]:
    """The gradients of x̄ · θ and x̄ · w."""
    along_w, d_along_w = layer.along_w, np.zeros_like(d_beta)
    for edge in range(len(layer.edges)):
        t, h = layer.edges[edge, 0], layer.edges[edge, 1]
        sign = int(along_w[h] > along_w[t]) - int(along_w[h] < along_w[t])
        d_along_w[h] += sign * d_beta[h] / layer.degrees[h]
        d_along_w[t] -= sign * d_beta[h] / layer.degrees[h]
    d_relevance = d_beta.copy()
    for h in range(0 if signed else len(d_beta)):
        d_relevance[h] *= np.sign(layer.relevance[h])
    return d_relevance, d_along_w


@compiled
def _dot(x: Array, vector: Array, d_dots: Array, d_x: Array, d_vector: Array) -> None:
    """Adds to the last two, given the gradient of x @ vector."""
    add(d_vector, d_dots @ x)
    for node, d_dot in enumerate(d_dots):
        for j in range(len(vector)):
            d_x[node, j] += d_dot * vector[j]


@compiled
def _attend(
    layer: Layer, type_keys: Array, slope: float, d_attended: Array, d_type_keys: Array
) -> Array:
    """Adds to `d_type_keys`, and returns the projections' gradient [K, 4 × d2]."""
    nodes, edges, weights = layer.nodes, layer.edges, layer.weights
    count, _, size = nodes.shape
    d_nodes, d_weights = np.zeros_like(nodes), np.zeros_like(weights)
    expected = np.zeros(count, nodes.dtype)
    for edge in range(len(edges)):
        t, h, weight, d_weight = edges[edge, 0], edges[edge, 1], weights[edge], d_weights[edge]
        for j in range(size):
            d_weight += d_attended[h, j] * nodes[t, VALUE, j]
            d_nodes[t, VALUE, j] += weight * d_attended[h, j]
        d_weights[edge] = d_weight
        expected[h] += weight * d_weight

    for edge in range(len(edges)):
        t, h, r = edges[edge, 0], edges[edge, 1], edges[edge, 2]
        d_pi = weights[edge] * (d_weights[edge] - expected[h])
        d_product = d_pi * max(nodes.dtype.type(layer.pi[edge] > 0), slope)
        for j in range(size):
            d_nodes[h, QUERY, j] += d_product * (nodes[t, KEY, j] + type_keys[r, j])
        for j in range(size):
            d_nodes[t, KEY, j] += d_product * nodes[h, QUERY, j]
            d_type_keys[r, j] += d_product * nodes[h, QUERY, j]
    for h in range(count):
        for j in range(size):
            d_nodes[h, SKIP, j] = d_attended[h, j]
    return d_nodes.reshape(count, -1)
