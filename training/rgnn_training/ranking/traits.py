"""What the rating model would make of only some reviews: ranking is fitted without the rest."""

from typing import NamedTuple

from rgnn.arrays import Array
from rgnn.model.biases import settle_biases
from rgnn.model.config import ModelConfig
from rgnn.model.descriptions import Descriptions
from rgnn.model.statistics import SettledRatings
from rgnn.model.traits import item_traits
from rgnn.review import SIDES
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.dataset import Dataset

_SWEEPS = 10


class Traits(NamedTuple):
    topics: Array  # [items, topics]
    tastes: Array  # [users, topics]


def read_traits(
    data: Dataset,
    vocabulary: Vocabulary,
    config: ModelConfig,
    taste_weight: Array,
    said: Descriptions,
    known: Array,
) -> Traits:
    """As in profiles built from the rows that the mask `known` allows."""
    ratings, mean = data.ratings, config.norms.mean
    histories = {side: ratings.histories(side, config.graph.window, known) for side in SIDES}
    word_topics = data.item_topics(histories["item"], vocabulary, config.graph)
    biases = settle_biases(ratings, histories, mean, config.damping, max_sweeps=_SWEEPS)
    settled = SettledRatings(ratings, histories, biases, config.norms)
    items = item_traits(settled.residuals("item"), data.written, said, word_topics)
    tastes = settled.residuals("user").tastes(items, config.taste) * taste_weight
    topics = slice(-word_topics.shape[1], None)
    return Traits(items[:, topics], tastes[:, topics])
