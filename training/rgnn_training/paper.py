"""The paper's way with users and items, `id_embeddings`: e and the biases are looked up by id.

The rest of the paper's preset is ordinary settings, in `settings.PRESETS`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rgnn.arrays import Array
from rgnn.model.profile import Learned
from rgnn.review import SIDES, Side
from rgnn_training.fit.procedure import Procedure
from rgnn_training.network.encoder import GraphBatch, Inputs
from rgnn_training.network.rgnn import RGNN, Batch, SideBatch
from rgnn_training.settings import Architecture


class IdInputs(Inputs):
    """The first x is the word's embedding alone, and e is given."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.owner_columns = shape.owner_size

    def forward(self, batch: GraphBatch) -> tuple[Tensor, Tensor]:
        return batch.words, batch.owners


class IdRGNN(RGNN):
    """The network with an embedding e and a bias b for each id, in place of its statistics."""

    inputs = IdInputs
    statistics_size = 0

    def initialise(self, word_vectors: Array, ids: Mapping[Side, int]) -> None:
        self.e = nn.ParameterDict({s: torch.empty(ids[s], self.shape.owner_size) for s in SIDES})
        self.b = nn.ParameterDict({s: torch.zeros(ids[s]) for s in SIDES})
        linears = [m.weight for m in self.modules() if isinstance(m, nn.Linear)]
        for weight in [self.words.weight, *self.e.values(), *linears]:
            nn.init.xavier_uniform_(weight)

    def owners(self, side: Side, batch: SideBatch) -> Tensor:
        return torch.index_select(self.e[side], 0, batch.ids)

    def forward(self, batch: Batch) -> tuple[Tensor, dict[Side, Tensor]]:
        added, scores = super().forward(batch)
        for side, own in batch.items():
            added = added + self.b[side].index_select(0, own.ids[own.graph_of_pair])
        return added, scores


_BY_ID = Procedure(
    network=IdRGNN,
    corrects_statistics=False,
    batch_by_item=False,  # An id's own weights need many small updates.
    word_dropout=0,
    decay_words=True,
    checks_an_epoch=4,
)


def procedure_for(shape: Architecture) -> Procedure:
    return _BY_ID if shape.id_embeddings else Procedure()


def id_weights(
    network: RGNN, ids: Mapping[Side, Sequence[str]], seen: Mapping[Side, Array], gain: float
) -> tuple[dict[str, Array], dict[Side, dict[str, Learned]]]:
    """The means that unseen ids get, and the embedding and bias of each id that was `seen`."""
    means: dict[str, Array] = {}
    learned: dict[Side, dict[str, Learned]] = {side: {} for side in SIDES}
    if not isinstance(network, IdRGNN):
        return means, learned
    for side in SIDES:
        e, b = network.e[side].numpy(force=True), network.b[side].numpy(force=True)
        tables = {"embedding": e, "bias": b * gain}
        for name, table in tables.items():
            means[f"unseen.{side}.{name}"] = np.asarray(table[seen[side]].mean(axis=0))
        for k in seen[side]:
            learned[side][ids[side][k]] = {name: np.asarray(t[k]) for name, t in tables.items()}
    return means, learned
