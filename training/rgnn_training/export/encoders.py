"""The encoders as ONNX."""

import logging
import warnings
from functools import cache

import onnx
import torch
from onnx import numpy_helper

from rgnn.model.features import NODE_FEATURES, SUMMARY_SIZE
from rgnn.model.onnx import INPUTS, OUTPUTS
from rgnn_training.network.encoder import Encoder, GraphBatch
from rgnn_training.settings import Architecture


def export_encoder(encoder: Encoder) -> bytes:
    model = onnx.load_from_string(_traced(encoder.shape))
    weights = encoder.state_dict()
    for initializer in model.graph.initializer:
        if initializer.name in weights:
            array = weights[initializer.name].cpu().numpy()
            initializer.CopyFrom(numpy_helper.from_array(array, initializer.name))
    return bytes(model.SerializeToString())


@cache
def _traced(shape: Architecture) -> bytes:
    """Tracing takes seconds, so it is done once for a shape, and the weights are put in after."""
    with torch.random.fork_rng(devices=[]):
        encoder = Encoder(shape).eval()
    nodes = torch.arange(11)
    example = GraphBatch(
        torch.ones(len(nodes), shape.word_size),
        torch.ones(len(nodes), NODE_FEATURES),
        torch.cat([nodes.expand(2, -1), torch.stack([nodes[:2], nodes[1:3]])], dim=1),
        torch.zeros(len(nodes) + 2, dtype=torch.int64),
        nodes // 4,
        torch.ones(3, shape.owner_size if shape.id_embeddings else SUMMARY_SIZE),
    )
    free = torch.export.Dim.AUTO
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            encoder,
            tuple(example),
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_shapes=({0: free}, {0: free}, {1: free}, {0: free}, {0: free}, {0: free}),
            dynamo=True,
            optimize=False,  # it would fold the weights away; onnxruntime optimises as it loads
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the training machine's paths
    return bytes(model.SerializeToString())
