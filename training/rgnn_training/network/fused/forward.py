"""The encoder's equations, one graph at a time."""

import numpy as np

from rgnn.arrays import Array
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
def encode(graphs: Array, batch: Batch, given: Inputs, out: Outputs) -> None:
    for g in graphs:
        own = slice(batch.node_starts[g], batch.node_starts[g + 1])
        _, layers = run_layers(g, batch, given)
        for depth, layer in enumerate(layers):
            for j, node in enumerate(winners(layer.passed)):
                out.pooled[g, depth, j] = layer.passed[node, j]
        for node, beta in enumerate(layers[0].beta):
            out.scores[own.start + node] = beta
        add(out.gists[g], softmax(layers[0].beta) @ given.words[own])


@compiled
def run_layers(g: int, batch: Batch, given: Inputs) -> tuple[Array, list[Layer]]:
    """The features' hidden layer, and each graph layer's values. The graph must have a node."""
    own = slice(batch.node_starts[g], batch.node_starts[g + 1])
    words, hidden = given.words[own], batch.features[own] @ given.to_hidden
    for node in range(len(hidden)):
        for j in range(hidden.shape[1]):
            hidden[node, j] = max(hidden[node, j] + given.hidden_bias[j], words.dtype.type(0))
    x = hidden @ given.from_hidden
    for node in range(len(x)):
        for j in range(x.shape[1]):
            x[node, j] += words[node, j] + given.bias[j]

    links = batch.links[batch.link_starts[g] : batch.link_starts[g + 1]]
    edges, layers = _edges(links, len(x), batch.edge_kinds), []
    for depth in range(len(given.w)):
        nodes = (x @ given.projections[depth, : x.shape[1]]).reshape(len(x), 4, -1)
        pi, weights, attended = _attend(nodes, given.type_keys[depth], edges, batch.slope)
        relevance, along_w = attended @ given.thetas[g, depth], attended @ given.w[depth]
        degrees, beta = _score(relevance, along_w, edges, batch.signed_scores)
        kept, gates, passed = _pool(attended, beta, batch)
        attention, scoring = (pi, weights, attended), (relevance, along_w, degrees, beta)
        layers.append(Layer(*(x, edges, nodes), *attention, *scoring, *(kept, gates, passed)))
        if depth + 1 < len(given.w):
            x, edges = passed, _edges_among(kept, edges, len(x))
    return hidden, layers


@compiled
def _edges(links: Array, count: int, kinds: Array) -> Array:
    """As `Graphs.edges`: forward, backward, then the self-loops."""
    edges, at = np.empty((2 * len(links) + count, 3), np.uint16), 0
    for kind in range(2):
        for link in range(len(links) if kinds[kind] else 0):
            edges[at, 0], edges[at, 1], edges[at, 2] = (
                links[link, kind],
                links[link, 1 - kind],
                kind,
            )
            at += 1
    for node in range(count if kinds[2] else 0):
        edges[at, 0], edges[at, 1], edges[at, 2] = node, node, 2
        at += 1
    return edges[:at]


@compiled
def _attend(nodes: Array, type_keys: Array, edges: Array, slope: float) -> tuple[Array, ...]:
    """TGAT: π and its softmax on each edge, and x̄."""
    count, _, size = nodes.shape
    pi, weights = np.zeros(len(edges), nodes.dtype), np.empty(len(edges), nodes.dtype)
    peaks, totals = np.full(count, -np.inf, nodes.dtype), np.zeros(count, nodes.dtype)
    for edge in range(len(edges)):
        t, h, r, product = edges[edge, 0], edges[edge, 1], edges[edge, 2], pi[edge]
        for j in range(size):
            product += nodes[h, QUERY, j] * (nodes[t, KEY, j] + type_keys[r, j])
        pi[edge] = max(product, slope * product)
        peaks[h] = max(peaks[h], pi[edge])
    for edge in range(len(edges)):
        weights[edge] = np.exp(pi[edge] - peaks[edges[edge, 1]])
        totals[edges[edge, 1]] += weights[edge]

    attended = np.empty((count, size), nodes.dtype)
    for h in range(count):
        for j in range(size):
            attended[h, j] = nodes[h, SKIP, j]
    for edge in range(len(edges)):
        t, h = edges[edge, 0], edges[edge, 1]
        weight = weights[edge] = weights[edge] / totals[h]
        for j in range(size):
            attended[h, j] += weight * nodes[t, VALUE, j]
    return pi, weights, attended


@compiled
def _score(relevance: Array, along_w: Array, edges: Array, signed: bool) -> tuple[Array, Array]:
    """PGP: each node's degree, and β."""
    degrees, beta = np.zeros_like(relevance), np.zeros_like(relevance)
    for edge in range(len(edges)):
        t, h = edges[edge, 0], edges[edge, 1]
        beta[h] += abs(along_w[h] - along_w[t])
        degrees[h] += 1
    for h in range(len(beta)):
        beta[h] = beta[h] / max(degrees[h], 1) + (relevance[h] if signed else abs(relevance[h]))
    return degrees, beta


@compiled
def _pool(attended: Array, beta: Array, batch: Batch) -> tuple[Array, ...]:
    """The nodes that are kept, what scales each, and the scaled nodes."""
    count, untied = len(beta), np.empty(len(beta))
    for node in range(count):
        untied[node] = beta[node] - node * batch.tie_break
    kept, found, room = np.empty(count, np.uint16), 0, batch.survivors[count]
    for node in range(count):
        ahead = 0  # for so few, comparing every pair is quicker than sorting
        for rival in range(count):
            ahead += untied[rival] > untied[node]
        kept[found] = node
        # A tie or a NaN could put more than the share ahead, so the room is checked too.
        found += not batch.pooling or (ahead < room and found < room)

    gates, passed = np.ones(found, beta.dtype), np.empty((found, attended.shape[1]), beta.dtype)
    for place in range(found):
        if batch.pooling:
            gates[place] = 1 / (1 + np.exp(-beta[kept[place]]))
        node, gate = kept[place], gates[place]
        for j in range(attended.shape[1]):
            passed[place, j] = attended[node, j] * gate
    return kept[:found], gates, passed


@compiled
def _edges_among(kept: Array, edges: Array, count: int) -> Array:
    places = np.full(count, -1)
    for place, node in enumerate(kept):
        places[node] = place
    among, at = np.empty_like(edges), 0
    for edge in range(len(edges)):
        t, h = places[edges[edge, 0]], places[edges[edge, 1]]
        among[at, 0], among[at, 1], among[at, 2] = t, h, edges[edge, 2]
        at += (t >= 0) & (h >= 0)  # a branch would be mispredicted every other time
    return among[:at]


@compiled
def winners(x: Array) -> Array:
    """The row of each column's maximum."""
    best, rows = x[0].copy(), np.zeros(x.shape[1], np.int32)
    for row in range(len(x)):
        for j in range(x.shape[1]):
            rows[j] = row if x[row, j] > best[j] else rows[j]
            best[j] = max(best[j], x[row, j])
    return rows


@compiled
def softmax(values: Array) -> Array:
    odds, peak, total = np.zeros_like(values), values[0], 0.0
    for value in values:
        peak = max(peak, value)
    for k in range(len(values)):
        odds[k] = np.exp(values[k] - peak)
        total += odds[k]
    for k in range(len(values)):
        odds[k] /= total
    return odds


@compiled
def add(total: Array, more: Array) -> None:
    """`total += more`, which Numba would compile into a slow loop that can broadcast."""
    flat, others = total.reshape(-1), more.reshape(-1)
    for k in range(len(flat)):
        flat[k] += others[k]
