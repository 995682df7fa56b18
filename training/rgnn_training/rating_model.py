"""The part of a training's result that predicts ratings."""

from dataclasses import dataclass

from rgnn.arrays import Array
from rgnn.model.bundle import Validation
from rgnn.model.config import ModelConfig
from rgnn.model.profile import Learned
from rgnn.review import Side
from rgnn.text.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class RatingModel:
    config: ModelConfig
    vocabulary: Vocabulary
    arrays: dict[str, Array]
    encoders: dict[Side, bytes]
    learned: dict[Side, dict[str, Learned]]
    mean_rating: float
    validation: Validation | None
    trust: float  # the share of the network's term that is used
