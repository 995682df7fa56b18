"""An encoder's equations, written out node by node for one graph, as the tests' reference."""

from fractions import Fraction
from math import ceil

import torch
from torch.nn.functional import leaky_relu

from rgnn_training.network.pgp import TIE_BREAK


def encode(encoder, words, features, edges, owner):
    """p and the first layer's β. `edges` lists each (t, h, type), and the graph has a node."""
    shape, x, e = encoder.shape, words, owner
    if not shape.id_embeddings:
        x = words + encoder.inputs.read_features(features)
        e = encoder.inputs.compute_e(torch.cat([owner, words.mean(0)]))
    x, parts, betas = dict(enumerate(x)), [encoder.w7(e).relu()], []
    for layer in encoder.stack:
        near = {h: [(t, r) for t, to, r in edges if to == h and t in x] for h in x}
        x = {h: attend(layer.tgat, shape, x, h, near[h]) for h in x}
        beta = {h: score(layer.pgp, shape, x, h, near[h], e) for h in x}
        betas.append(torch.stack(list(beta.values())))
        if shape.pooling:
            untied = {h: beta[h].item() - place * TIE_BREAK for place, h in enumerate(x)}
            best = sorted(x, key=untied.get)[-ceil(Fraction(str(shape.alpha)) * len(x)) :]
            x = {h: x[h] * beta[h].sigmoid() for h in sorted(best)}
        parts.append(read_out(layer.readout, x))
    if not shape.layers:
        return torch.cat([*parts, read_out(encoder.readout, x)]), torch.zeros(len(words))
    gist = [betas[0].softmax(0) @ words] if shape.gist else []
    return torch.cat(parts + gist), betas[0]


def attend(tgat, shape, x, h, near):
    found = tgat.skip(x[h]) if shape.residual else torch.zeros(shape.hidden_size)
    if not near:
        return found
    x_t, r = torch.stack([x[t] for t, _ in near]), tgat.r[[r for _, r in near]]
    pi = leaky_relu((tgat.w2(x_t) + shape.edge_types * tgat.w3(r)) @ tgat.w1(x[h]), 0.2)
    return found + pi.softmax(0) @ tgat.w4(x_t)


def score(pgp, shape, x, h, near, e):
    beta = x[h] @ pgp.w5(e * shape.personal).relu()
    beta = beta if shape.signed_scores else beta.abs()
    if shape.diversity and near:
        beta = beta + pgp.w(x[h] - torch.stack([x[t] for t, _ in near])).abs().mean()
    return beta


def read_out(readout, x):
    return readout.w6(torch.stack(list(x.values())).amax(0)).relu()
