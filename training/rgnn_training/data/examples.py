"""A fold's hidden reviews, with all that would have been known about each beforehand."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array, rows_of
from rgnn.model.biases import BiasEquations, bias_ratings
from rgnn.model.config import GraphConfig, Norms, TasteConfig
from rgnn.model.features import summarise
from rgnn.model.graph import Graphs
from rgnn.model.statistics import Residuals, SettledRatings
from rgnn.model.traits import APPEAL, GENERAL_TRAITS, shop_traits
from rgnn.review import SIDES, Side
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data import counting
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import Fold
from rgnn_training.data.views import View

_SETTLED = 1e-3  # Biases have settled once they move by less than this share of the spread.


class Graphed(NamedTuple):
    graphs: Graphs
    lift: Array


@dataclass(frozen=True, slots=True)
class SideExamples:
    """One graph for each user, or item, that has a hidden review."""

    ids: Array  # [graphs]
    graphs: Graphs
    lengths: Array  # [graphs], known reviews
    summaries: Array  # [graphs, SUMMARY_SIZE]
    lift: Array  # [nodes]: IDF × (the share of hidden reviews with the word − that of any review)
    graph_of_pair: Array  # [pairs]
    statistics: Array  # [pairs, STATISTICS_SIZE]


@dataclass(frozen=True, slots=True)
class Examples:
    ratings: Array  # [pairs]
    by_biases: Array  # [pairs], what the bias baseline predicts
    by_slopes: dict[TasteConfig, Array]  # [pairs], taste · the general traits, for each candidate
    by_taste: dict[TasteConfig, Array]  # [pairs], taste · the item's other traits, likewise
    by_appeal: Array  # [pairs], appeal · the user's traits
    by_entry: dict[float, Array]  # [pairs], the item's bias's shift, under each candidate damping
    sides: dict[Side, SideExamples]
    vocabulary: Vocabulary
    norms: Norms

    def __len__(self) -> int:
        return len(self.ratings)


@dataclass(frozen=True, slots=True)
class ExampleMaker:
    data: Dataset
    norms: Norms
    config: GraphConfig
    damping: Mapping[Side, float]
    recency: bool

    @property
    def taste_configs(self) -> list[TasteConfig]:
        if self.recency:
            return [TasteConfig(damping=d, decay=decay) for d in (3, 8, 20) for decay in (1, 0.985)]
        return [TasteConfig(damping=damping) for damping in (3, 6, 12, 30)]

    @property
    def entry_dampings(self) -> list[float]:
        """The more of the biases that entries explain, the more reviews one of them is worth."""
        return [self.damping["item"] * times for times in (1, 2, 4, 8)]

    def __call__(self, fold: Fold, view: View, graphed: Mapping[Side, Graphed]) -> Examples:
        ratings, window = self.data.ratings, self.config.window
        by_biases, by_slopes, by_taste, by_appeal, by_entry, *statistics = (
            np.concatenate(x) for x in zip(*self._steps(fold, view), strict=True)
        )
        sides = {}
        for side, found in zip(SIDES, statistics, strict=True):
            ids, graph_of_pair = np.unique(ratings.index[side][fold.targets], return_inverse=True)
            theirs = fold.known & np.isin(ratings.index[side], ids)
            histories = ratings.histories(side, window, theirs).take(ids)
            graphs, lift = graphed[side]
            summaries = summarise(histories, view.traits)
            sides[side] = SideExamples(
                ids, graphs, histories.lengths, summaries, lift, graph_of_pair, found
            )
        return Examples(
            ratings.values[fold.targets],
            by_biases,
            dict(zip(self.taste_configs, by_slopes.T, strict=True)),
            dict(zip(self.taste_configs, by_taste.T, strict=True)),
            by_appeal,
            dict(zip(self.entry_dampings, by_entry.T, strict=True)),
            sides,
            view.vocabulary,
            self.norms,
        )

    def graphs(self, fold: Fold, view: View) -> dict[Side, Graphed]:
        """Workers build them, for the users and the items that have a target."""
        hidden = np.zeros(len(fold.known), bool)
        hidden[fold.targets] = True
        shared = view.vocabulary, fold.known, hidden, self.config
        return {s: _in_order(self.data.reviews.map(s, counting.graphs, s, *shared)) for s in SIDES}

    def _steps(self, fold: Fold, view: View) -> Iterator[list[Array]]:
        """For each step: the terms in the order of `Examples`, and then each side's statistics."""
        ratings, norms, biases = self.data.ratings, self.norms, None
        traits, said, basis = view.traits, view.said, view.basis
        # A view that several folds share has read the items that this one cut down to nothing.
        is_known = np.bincount(ratings.index["item"], fold.known) > 0
        word_topics = view.item_topics * is_known[:, None]
        for step in fold.steps():
            known = {s: ratings.histories(s, self.config.window, step.known) for s in SIDES}
            tolerance = _SETTLED * norms.spread
            biases = BiasEquations(ratings, known, norms.mean).settle(
                self.damping, start=biases, tolerance=tolerance
            )
            settled = SettledRatings(ratings, known, biases, norms)
            every = shop_traits(settled, self.data.written, said, word_topics, basis)
            (users, of_user), (items, of_item) = (
                self._owners(settled, side, step.targets) for side in SIDES
            )
            user, item = (every[side][ratings.index[side][step.targets]] for side in SIDES)
            products = np.stack(
                [basis.tastes(users, every["item"], c)[of_user] * item for c in self.taste_configs],
                axis=1,
            )
            entries = said.take(np.unique(ratings.index["item"][step.targets]))
            given = items.biases, items.histories.lengths, self.damping["item"]
            yield [
                bias_ratings(ratings, biases, norms.mean, step.targets),
                products[..., :GENERAL_TRAITS].sum(axis=2),
                products[..., GENERAL_TRAITS:].sum(axis=2),
                np.vecdot(items.tastes(every["user"], APPEAL)[of_item], user),
                np.stack([entries.shifts(*given, d) for d in self.entry_dampings], axis=1)[of_item],
                self._statistics(users, traits)[of_user],
                self._statistics(items, traits)[of_item],
            ]

    def _owners(self, settled: SettledRatings, side: Side, rows: Array) -> tuple[Residuals, Array]:
        """The residuals of these reviews' distinct users or items, and each review's among them."""
        ids, of_pair = np.unique(self.data.ratings.index[side][rows], return_inverse=True)
        return settled.residuals(side, ids), of_pair

    def _statistics(self, owners: Residuals, traits: Array) -> Array:
        return np.hstack([summarise(owners.histories, traits), owners.leanings(self.recency)])


def _in_order(found: Iterable[tuple[Array, Graphs, Array]]) -> Graphed:
    numbers, parts, lifts = zip(*found, strict=True)
    graphs, order = Graphs.joined(parts), np.argsort(np.concatenate(numbers))
    return Graphed(graphs.take(order), np.concatenate(lifts)[rows_of(graphs.node_starts, order)[0]])
