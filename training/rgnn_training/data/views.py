"""What a shop teaches while some reviews are out of sight."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.descriptions import Descriptions
from rgnn.model.features import review_traits
from rgnn.model.taste_basis import TasteBasis
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.catalogue import Catalogue
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import Fold
from rgnn_training.data.regulars import Regulars
from rgnn_training.data.vocabulary import recount

_REVIEWS_IN_ALL_VIEWS = 1_000_000


@dataclass(frozen=True, slots=True)
class View:
    """It takes passes over the whole shop, so in a large one several folds share it."""

    vocabulary: Vocabulary
    traits: Array  # [traits, reviews]
    item_topics: Array  # [items, topics]
    said: Descriptions
    basis: TasteBasis


@dataclass(frozen=True, slots=True)
class ViewMaker:
    """It holds what all the reviews taught, and teaches that again without the hidden ones."""

    data: Dataset
    vocabulary: Vocabulary
    catalogue: Catalogue
    regulars: Regulars
    basis: TasteBasis
    norms: Norms
    config: GraphConfig

    def __call__(self, folds: Sequence[Fold]) -> View:
        data, known = self.data, known_to(folds)
        vocabulary = recount(self.vocabulary, data, known, self.norms, self.config)
        sentiments = data.sentiments(vocabulary)
        traits = review_traits(data.reviews.keywords, data.ratings.values, sentiments, self.norms)
        topics = data.item_topics(known, vocabulary, self.config)
        said = self.catalogue.known_from(known)
        basis = self.regulars.retaught(self.basis, said, topics, known)
        return View(vocabulary, traits.astype(np.float32), topics, said, basis)


def known_to(folds: Sequence[Fold]) -> Array:
    """A mask of the reviews that some fold knows, and that none hides in order to predict it."""
    known: Array = np.logical_or.reduce([fold.known for fold in folds])
    for fold in folds:
        known[fold.targets] &= fold.known[fold.targets]
    return known


def sharing_a_view(folds: Sequence[Fold]) -> list[list[Fold]]:
    """Runs of the folds. Those of a large shop hide so little of it that they may hide it alike."""
    count = int(np.clip(_REVIEWS_IN_ALL_VIEWS // len(folds[0].known), 1, len(folds)))
    return [[folds[k] for k in run] for run in np.array_split(range(len(folds)), count)]
