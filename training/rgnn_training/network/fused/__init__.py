"""The encoder for training on a CPU, fused into one pass over each graph.

Torch runs each operation over the whole batch, and spends its time moving tensors to and from
memory. One graph fits in the processor's cache, so here each goes through all the layers at once,
in loops that Numba compiles. Tests hold the values and gradients equal to plain PyG's.
"""

from rgnn_training.network.fused.function import cores_for_kernels, encode_fused

__all__ = ["cores_for_kernels", "encode_fused"]
