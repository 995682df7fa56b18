"""The base class of the layers that pass messages along edges."""

from torch_geometric import nn


class MessagePassing(nn.MessagePassing):  # type: ignore[misc]
    def _set_jittable_templates(self, raise_on_error: bool = False) -> None:
        """Skip the code for TorchScript, which torch-geometric leaves in the temporary folder."""
