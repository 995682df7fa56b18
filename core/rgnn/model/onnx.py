"""One side's exported network, run by onnxruntime."""

from dataclasses import dataclass

import numpy as np
import onnxruntime

from rgnn.arrays import Array
from rgnn.errors import BundleError

INPUTS = ("words", "features", "edges", "edge_types", "graph", "owners")
OUTPUTS = ("embeddings", "scores", "layers")


@dataclass(frozen=True, slots=True)
class Encoded:
    embeddings: Array  # [graphs, size]: p_u or q_i
    scores: Array  # [nodes]: the first layer's β
    layers: Array  # [nodes]: how many poolings each node survived


class OnnxEncoder:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # The default pool has a spinning thread for each of the host's cores, whatever the limit.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It plans for shapes that recur, and ours never do.
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise BundleError(f"the model bundle's encoder does not load: {error}") from error
        self._inputs = {node.name for node in self._session.get_inputs()}

    def __call__(
        self,
        words: Array,
        features: Array,
        edges: Array,
        edge_types: Array,
        graph: Array,
        owners: Array,
    ) -> Encoded:
        # A spare graph, whose nodes survive every pooling, keeps each tensor from being empty.
        spare = len(words)
        padded = (
            _with_zero_row(words),
            _with_zero_row(features),
            np.hstack([edges, [[spare], [spare]]]),
            np.append(edge_types, 0),
            np.append(graph, len(owners)),
            _with_zero_row(owners),
        )
        feed = {name: x for name, x in zip(INPUTS, padded, strict=True) if name in self._inputs}
        return Encoded(*(output[:-1] for output in self._session.run(None, feed)))


def _with_zero_row(matrix: Array) -> Array:
    return np.vstack([matrix, np.zeros((1, matrix.shape[1]))], dtype=np.float32)
