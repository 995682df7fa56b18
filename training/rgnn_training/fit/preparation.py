"""All that is settled before the network is trained: the folds, words and examples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.item import Item
from rgnn.model.config import Norms
from rgnn.model.taste_basis import TasteBasis
from rgnn.progress import Progress
from rgnn.review import Side
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.catalogue import Catalogue
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.examples import ExampleMaker, Examples
from rgnn_training.data.folds import Plan, plan_folds, usable_method
from rgnn_training.data.regulars import Regulars
from rgnn_training.data.vocabulary import fit_vocabulary
from rgnn_training.fit.damping import choose_damping
from rgnn_training.fit.devices import in_threads, without_library_threads
from rgnn_training.settings import Settings


@dataclass(frozen=True, slots=True)
class Preparation:
    plan: Plan
    recency: bool
    damping: dict[Side, float]
    norms: Norms
    vocabulary: Vocabulary
    catalogue: Catalogue
    basis: TasteBasis
    training: list[Examples]
    validation: list[Examples]

    @classmethod
    @without_library_threads()
    def of(
        cls, data: Dataset, entries: Mapping[str, Item], settings: Settings, progress: Progress
    ) -> Self:
        ratings, rng = data.ratings, np.random.default_rng(settings.seed)
        plan = plan_folds(len(ratings), usable_method(settings.validation, data.written), rng)
        recency = settings.recency and plan.method == "time"
        if settings.hide_review:
            folds = [fold.with_newcomers(ratings, rng) for fold in plan.training] + plan.validation
        else:
            folds = plan.in_plain_sight(rng) + plan.validation

        progress("Building graphs", 0, len(folds))
        damping = choose_damping(ratings, plan.training + plan.validation, settings.window)
        norms = data.norms(plan.trainable, damping, settings.window)
        vocabulary = fit_vocabulary(data, norms, settings.graph)
        topics = data.item_topics(
            ratings.histories("item", settings.window), vocabulary, settings.graph
        )
        catalogue = Catalogue.of(entries, data, topics, vocabulary, norms, damping, settings.graph)
        regulars = Regulars(data, norms, damping, settings.window)
        basis = TasteBasis.untaught(topics.shape[1])
        if settings.taste:
            basis = regulars.basis(catalogue.descriptions, topics)
        make = ExampleMaker(
            data, catalogue, regulars, basis, vocabulary, norms, settings.graph, damping, recency
        )
        examples = []
        for made in in_threads(make, folds):
            examples.append(made)
            progress("Building graphs", len(examples), len(folds))

        held = len(plan.validation)
        training, validation = examples[:-held], examples[-held:]
        return cls(
            plan, recency, damping, norms, vocabulary, catalogue, basis, training, validation
        )
