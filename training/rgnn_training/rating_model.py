"""The part of a training's result that predicts ratings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rgnn.arrays import Array
from rgnn.item import Item
from rgnn.model.bundle import Validation
from rgnn.model.config import ModelConfig
from rgnn.model.descriptions import Describer
from rgnn.model.entry_terms import EntryTerms
from rgnn.model.profile import Learned
from rgnn.model.taste_basis import TasteBasis
from rgnn.review import Side
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.languages import stop_words


@dataclass(frozen=True, slots=True)
class RatingModel:
    config: ModelConfig
    vocabulary: Vocabulary
    item_topics: Array  # [items, topics], by the words of all their reviews
    describer: Describer
    basis: TasteBasis
    arrays: dict[str, Array]
    export: Callable[[], dict[Side, bytes]]  # It gives the encoders, as ONNX.
    learned: dict[Side, dict[str, Learned]]
    mean_rating: float
    validation: Validation | None
    trust: float  # the share of the network's term that is used

    def read(self, entries: Iterable[Item | None]) -> EntryTerms:
        """As the published model will."""
        analyser = self.config.graph.analyser(stop_words(), self.config.languages)
        return EntryTerms.of(entries, analyser)
