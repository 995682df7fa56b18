"""All that is settled before the network is trained: the folds, words and examples."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array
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
from rgnn_training.data.views import ViewMaker, sharing_a_view
from rgnn_training.data.vocabulary import fit_vocabulary
from rgnn_training.fit.damping import choose_damping
from rgnn_training.fit.devices import without_library_threads
from rgnn_training.settings import Settings


@dataclass(frozen=True, slots=True)
class Preparation:
    plan: Plan
    recency: bool
    damping: dict[Side, float]
    norms: Norms
    vocabulary: Vocabulary
    item_topics: Array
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
            taught = [fold.with_newcomers(ratings, rng) for fold in plan.training]
        else:
            taught = plan.in_plain_sight(rng)
        folds = [
            fold.sampled(ratings, settings.window, settings.sample, rng)
            for fold in plan.validation + taught
        ]

        progress("Counting words", 0, None)
        damping = choose_damping(ratings, plan.training + plan.validation, settings.window)
        norms = data.norms(plan.trainable, damping, settings.window)
        vocabulary, topics = fit_vocabulary(data, norms, settings.graph)
        catalogue = Catalogue.of(entries, data, topics, vocabulary, norms, damping, settings.graph)
        regulars = Regulars(data, norms, damping, settings.window)
        basis = TasteBasis.untaught(topics.shape[1])
        if settings.taste:
            basis = regulars.basis(catalogue.descriptions, topics)
        view_of = ViewMaker(data, vocabulary, catalogue, regulars, basis, norms, settings.graph)
        make = ExampleMaker(data, norms, settings.graph, damping, recency)
        examples = []
        progress("Building graphs", 0, len(folds))
        with ThreadPoolExecutor(1) as beside:  # It reads a fold's ratings while workers go on.
            for run in sharing_a_view(folds):
                view = view_of(run)
                for fold in run:
                    examples.append(beside.submit(make, fold, view, make.graphs(fold, view)))
                    progress("Building graphs", len(examples), len(folds))

        made, held = [own.result() for own in examples], len(plan.validation)
        training, validation = made[held:], made[:held]
        return cls(
            plan,
            recency,
            damping,
            norms,
            vocabulary,
            topics,
            catalogue,
            basis,
            training,
            validation,
        )
