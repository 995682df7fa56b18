"""What the words tell while some reviews are out of sight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.features import review_traits
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import Fold
from rgnn_training.data.vocabulary import recount

_REVIEWS_IN_ALL_VIEWS = 1_000_000


@dataclass(frozen=True, slots=True)
class View:
    """It takes a pass over the whole shop, so in a large one several folds share it."""

    vocabulary: Vocabulary
    traits: Array  # [traits, reviews]
    item_topics: Array  # [items, topics]

    @classmethod
    def of(
        cls,
        data: Dataset,
        folds: Sequence[Fold],
        vocabulary: Vocabulary,
        norms: Norms,
        config: GraphConfig,
    ) -> Self:
        """It holds nothing of a review that any of these folds hides in order to predict it."""
        known = np.logical_or.reduce([fold.known for fold in folds])
        for fold in folds:
            known[fold.targets] &= fold.known[fold.targets]
        vocabulary = recount(vocabulary, data, known, norms, config)
        sentiments = data.sentiments(vocabulary)
        traits = review_traits(data.reviews.keywords, data.ratings.values, sentiments, norms)
        return cls(vocabulary, traits, data.item_topics(known, vocabulary, config))


def sharing_a_view(folds: Sequence[Fold]) -> list[list[Fold]]:
    """Runs of the folds. Those of a large shop hide so little of it that they may hide it alike."""
    count = int(np.clip(_REVIEWS_IN_ALL_VIEWS // len(folds[0].known), 1, len(folds)))
    return [[folds[k] for k in run] for run in np.array_split(range(len(folds)), count)]
