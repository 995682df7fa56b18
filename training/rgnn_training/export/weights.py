"""From the fitted network and linear part to the arrays that a bundle and the store hold."""

from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor

from rgnn.arrays import Array
from rgnn.model.profile import Learned
from rgnn.review import SIDES, Side
from rgnn_training.fit.linear import BIAS, Linear
from rgnn_training.network.rgnn import RGNN, STATISTICS_SIZE


def fm_arrays(network: RGNN, linear: Linear, gain: float) -> dict[str, Array]:
    """One FM, in stars, that equals `linear + gain × network`."""
    encoded = network.encoder["user"].size
    product, taste = linear.weights[-2:]
    arrays = {
        "fm.intercept": np.array(linear.intercept + gain * float(_array(network.fm.b0))),
        "fm.taste_weight": np.array(taste, np.float32),
    }
    halves = zip(np.split(_array(network.fm.w), 2), np.split(_array(network.fm.v), 2), strict=True)
    for k, (side, (w, v)) in enumerate(zip(SIDES, halves, strict=True)):
        weights = np.zeros(encoded + STATISTICS_SIZE)
        weights[: len(w)] = gain * w
        weights[encoded:] += linear.weights[k * STATISTICS_SIZE : (k + 1) * STATISTICS_SIZE]
        factors = np.zeros((len(weights), v.shape[1] + 1))
        factors[: len(v), :-1] = np.sqrt(gain) * v
        factors[encoded + BIAS, -1] = product if side == "user" else 1  # a factor for b_u × b_i
        arrays |= {f"fm.{side}.weights": weights, f"fm.{side}.factors": factors}
    return arrays


def id_weights(
    network: RGNN, ids: Mapping[Side, Sequence[str]], seen: Mapping[Side, Array], gain: float
) -> tuple[dict[str, Array], dict[Side, dict[str, Learned]]]:
    """The means that unseen ids get, and the embedding and bias of each id that was `seen`."""
    means: dict[str, Array] = {}
    learned: dict[Side, dict[str, Learned]] = {side: {} for side in SIDES}
    for side in SIDES if network.shape.id_embeddings else ():
        tables = {"embedding": _array(network.e[side]), "bias": _array(network.b[side]) * gain}
        for name, table in tables.items():
            means[f"unseen.{side}.{name}"] = np.asarray(table[seen[side]].mean(axis=0))
        for k in seen[side]:
            learned[side][ids[side][k]] = {name: np.asarray(t[k]) for name, t in tables.items()}
    return means, learned


def _array(weights: Tensor) -> Array:
    return weights.detach().cpu().numpy()
