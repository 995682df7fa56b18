"""What the rating model would make of only some reviews: ranking is fitted without the rest."""

from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.model.descriptions import Descriptions
from rgnn.model.traits import item_traits
from rgnn_training.data.dataset import Dataset
from rgnn_training.rating_model import RatingModel


class Traits(NamedTuple):
    topics: Array  # [items, topics]
    tastes: Array  # [users, topics]


def read_traits(data: Dataset, rater: RatingModel, said: Descriptions, known: Array) -> Traits:
    """As in profiles built from the rows that the mask `known` allows.

    `said` has a row for every item, and those without reviews come last.
    """
    config = rater.config
    settled = data.settled(known, config.norms, config.damping, config.graph.window)
    rated = settled.residuals("item")
    word_topics = rater.item_topics
    if not known.all():
        word_topics = data.item_topics(known, rater.vocabulary, config.graph)
    reviewed = said.take(np.arange(len(word_topics)))
    items = item_traits(rated, data.written, reviewed, word_topics, rater.basis)
    tastes = rater.basis.tastes(settled.residuals("user"), items, config.taste)
    tastes *= rater.arrays["fm.taste_weight"]
    topics = slice(-word_topics.shape[1], None)
    return Traits(np.vstack([items[:, topics], said.topics[len(items) :]]), tastes[:, topics])
