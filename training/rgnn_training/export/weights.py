"""From the fitted network and linear part to the FM that a bundle holds."""

import numpy as np

from rgnn.arrays import Array
from rgnn.review import SIDES
from rgnn_training.fit.linear import BIAS, TERMS, Linear
from rgnn_training.network.rgnn import RGNN, STATISTICS_SIZE


def fm_arrays(network: RGNN, linear: Linear, gain: float) -> dict[str, Array]:
    """One FM, in stars, that equals `linear + gain × network`."""
    encoded = network.encoder["user"].size
    product, *terms = linear.weights[2 * STATISTICS_SIZE :]
    arrays = {"fm.intercept": np.array(linear.intercept + gain * network.fm.b0.item())}
    for term, weight in zip(TERMS, terms, strict=True):
        arrays[f"fm.{term}_weight"] = np.array(weight, np.float32)
    all_w, all_v = network.fm.w.numpy(force=True), network.fm.v.numpy(force=True)
    halves = zip(SIDES, np.split(all_w, 2), np.split(all_v, 2), strict=True)
    for k, (side, w, v) in enumerate(halves):
        weights = np.zeros(encoded + STATISTICS_SIZE)
        weights[: len(w)] = gain * w
        weights[encoded:] += linear.weights[k * STATISTICS_SIZE : (k + 1) * STATISTICS_SIZE]
        factors = np.zeros((len(weights), v.shape[1] + 1))
        factors[: len(v), :-1] = np.sqrt(gain) * v
        # One more factor carries the product of the two biases.
        factors[encoded + BIAS, -1] = product if side == "user" else 1
        arrays |= {f"fm.{side}.weights": weights, f"fm.{side}.factors": factors}
    return arrays
