"""A fold's hidden reviews, with all that would have been known about each beforehand."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn.model.biases import bias_ratings, settle_biases
from rgnn.model.config import GraphConfig, Norms, TasteConfig
from rgnn.model.descriptions import Descriptions
from rgnn.model.features import review_traits, summarise
from rgnn.model.graph import Graphs, build_graphs
from rgnn.model.ratings import Histories
from rgnn.model.statistics import SettledRatings
from rgnn.model.traits import APPEAL, shop_traits
from rgnn.review import SIDES, Side, other
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.catalogue import Catalogue
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import Fold
from rgnn_training.data.vocabulary import recount

_SETTLED = 1e-3  # Biases have settled once they move by less than this share of the spread.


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
    by_taste: dict[TasteConfig, Array]  # [pairs], taste · the item's traits, under each candidate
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
    catalogue: Catalogue
    vocabulary: Vocabulary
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

    def __call__(self, fold: Fold) -> Examples:
        data, ratings, config = self.data, self.data.ratings, self.config
        vocabulary = recount(self.vocabulary, data, fold.known, self.norms, config)
        rows = vocabulary.rows(data.corpus.keys)
        traits = review_traits(data.corpus, ratings.values, vocabulary.sentiment[rows], self.norms)
        known = {side: ratings.histories(side, config.window, fold.known) for side in SIDES}
        is_hidden = np.isin(np.arange(len(ratings)), fold.targets)

        word_topics = data.item_topics(known["item"], vocabulary, config)
        steps = self._steps(fold, traits, word_topics, self.catalogue.known_from(fold.known))
        by_biases, by_taste, of_users, by_appeal, by_entry, of_items = (
            np.concatenate(x) for x in zip(*steps, strict=True)
        )
        sides = {}
        for side, found in zip(SIDES, (of_users, of_items), strict=True):
            ids, graph_of_pair = np.unique(ratings.index[side][fold.targets], return_inverse=True)
            histories = known[side].take(ids)
            graphs = build_graphs(data.corpus, ratings.values, histories, vocabulary, config, rows)
            hidden = ratings.histories(side, len(ratings), is_hidden).take(ids)
            sides[side] = SideExamples(
                ids,
                graphs,
                histories.lengths,
                summarise(histories, traits),
                self._lift(graphs, hidden, vocabulary),
                graph_of_pair,
                found,
            )
        return Examples(
            ratings.values[fold.targets],
            by_biases,
            dict(zip(self.taste_configs, by_taste.T, strict=True)),
            by_appeal[:, 0],
            dict(zip(self.entry_dampings, by_entry.T, strict=True)),
            sides,
            vocabulary,
            self.norms,
        )

    def _steps(
        self, fold: Fold, traits: Array, word_topics: Array, said: Descriptions
    ) -> Iterator[list[Array]]:
        """For each step: the biases' ratings, and each side's terms and then its statistics."""
        ratings, norms, biases = self.data.ratings, self.norms, None
        for step in fold.steps():
            known = {s: ratings.histories(s, self.config.window, step.known) for s in SIDES}
            tolerance = _SETTLED * norms.spread
            biases = settle_biases(
                ratings, known, norms.mean, self.damping, start=biases, tolerance=tolerance
            )
            found = [bias_ratings(ratings, biases, norms.mean, step.targets)]
            settled = SettledRatings(ratings, known, biases, norms)
            every = shop_traits(settled, self.data.written, said, word_topics)
            for side, configs in zip(SIDES, (self.taste_configs, [APPEAL]), strict=True):
                ids, of_pair = np.unique(ratings.index[side][step.targets], return_inverse=True)
                residuals = settled.residuals(side, ids)
                theirs = every[other(side)]
                wanted = theirs[ratings.index[other(side)][step.targets]]
                tastes = (residuals.tastes(theirs, config) for config in configs)
                found.append(np.stack([np.vecdot(t[of_pair], wanted) for t in tastes], axis=1))
                if side == "item":
                    given = residuals.biases, residuals.histories.lengths, self.damping[side]
                    shifts = [said.take(ids).shifts(*given, d) for d in self.entry_dampings]
                    found.append(np.stack(shifts, axis=1)[of_pair])
                summaries = summarise(residuals.histories, traits)
                found.append(np.hstack([summaries, residuals.leanings(self.recency)])[of_pair])
            yield found

    def _lift(self, graphs: Graphs, hidden: Histories, vocabulary: Vocabulary) -> Array:
        nodes, graph = graphs.nodes, graphs.graph_of_node
        if not len(nodes):
            return np.zeros(0, np.float32)
        counts = self.data.word_counts(hidden)
        counts.sort_indices()
        share = counts[graph, nodes["word"].copy()] / hidden.lengths[graph]
        rate = vocabulary.rate(nodes["row"], nodes["reviews"])
        return np.where(nodes["negator"], 0, -np.log(rate) * (share - rate)).astype(np.float32)
