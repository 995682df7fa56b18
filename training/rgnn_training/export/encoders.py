"""The encoders as ONNX."""

import logging
import warnings
from functools import cache

import onnx
import torch
from onnx import numpy_helper
from onnxscript import ir

from rgnn.model.features import NODE_FEATURES
from rgnn.model.onnx import INPUTS, OUTPUTS
from rgnn_training.network.encoder import Encoder, GraphBatch, Inputs
from rgnn_training.settings import Architecture


def export_encoder(encoder: Encoder) -> bytes:
    inputs: type = type(encoder.inputs)
    model = onnx.load_from_string(_traced(encoder.shape, inputs))
    weights = encoder.state_dict()
    for initializer in model.graph.initializer:
        if initializer.name in weights:
            array = weights[initializer.name].numpy(force=True)
            initializer.CopyFrom(numpy_helper.from_array(array, initializer.name))
    return bytes(model.SerializeToString())


@cache
def _traced(shape: Architecture, inputs: type[Inputs]) -> bytes:
    """Tracing takes seconds, so it is done once for a shape, and the weights are put in after."""
    with torch.random.fork_rng(devices=[]):
        encoder = Encoder(shape, inputs).eval()
    nodes = torch.arange(11)
    example = GraphBatch(
        torch.ones(len(nodes), shape.word_size),
        torch.ones(len(nodes), NODE_FEATURES),
        torch.cat([nodes.expand(2, -1), torch.stack([nodes[:2], nodes[1:3]])], dim=1),
        torch.zeros(len(nodes) + 2, dtype=torch.int64),
        nodes // 4,
        torch.ones(3, encoder.inputs.owner_columns),
    )
    free = torch.export.Dim.AUTO
    sizes = [{1 if name == "edges" else 0: free} for name in GraphBatch._fields]
    for library in ("torch.onnx", "onnx_ir"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            encoder,
            (example,),
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_shapes=(GraphBatch._make(sizes),),
            dynamo=True,
            optimize=False,  # It would fold the weights away; onnxruntime optimises as it loads.
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph:
        node.metadata_props.clear()  # These are stack traces, with the training machine's paths.
        _use_faster_operator(node)
    ir.passes.common.RemoveUnusedNodesPass()(program.model)
    return bytes(program.model_proto.SerializeToString())


def _use_faster_operator(node: ir.Node) -> None:
    """Swap a gather or a scatter for its equal that onnxruntime runs several times faster.

    It moves single numbers fastest by `GatherElements`, and whole rows by `ScatterND`.
    """
    if node.op_type not in ("Gather", "ScatterElements"):
        return
    data, index = node.inputs[:2]
    assert data is not None and index is not None
    rank, source = len(node.outputs[0].shape or ()), index.producer()
    if node.op_type == "Gather":
        if rank == len(data.shape or ()) == 1:
            node.op_type = "GatherElements"
    elif rank == 2 and node.attributes["axis"].value == 0 and source and source.op_type == "Expand":
        # torch-geometric has repeated one column of row numbers across the width of the rows.
        node.op_type = "ScatterND"
        node.replace_input_with(1, source.inputs[0])
        del node.attributes["axis"]
