"""The rating model of a shop with too few reviews to fit one: damped biases around a prior.

It has the shape of a fitted model, with every weight at zero, so it is served by the same code.
"""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import onnx.parser

from rgnn.arrays import Array
from rgnn.item import Item
from rgnn.model.config import GraphConfig, ModelConfig, Norms, TasteConfig
from rgnn.model.descriptions import Describer
from rgnn.model.feature_set import CURRENT
from rgnn.model.taste_basis import TasteBasis
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.partitions.workers import Workers
from rgnn.review import SIDES, Review
from rgnn.scale import Scale
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.languages import stop_words
from rgnn_training.data.vocabulary import fit_vocabulary
from rgnn_training.rating_model import RatingModel

_PRIOR_SHARE = 0.75  # The prior rating lies this far up the scale: four stars of five.
_PRIOR_REVIEWS = 10  # The prior counts as so many reviews in the shop's mean.
_SPREAD_SHARE = 0.25
_DAMPING = 5.0
_ENTRIES_READ = 20_000

# It gives no embedding and keeps no word. A word scores by how much commoner it is in the graph's
# reviews than in the shop's.
_ENCODER = f"""
<ir_version: 10, opset_import: ["" : 18]>
plain (float[nodes, columns] features, int64[nodes] graph, float[graphs, summaries] owners)
    => (float[graphs, 0] embeddings, float[nodes] scores, int64[nodes] layers)
<int64[1] none = {{0}}, int64[1] across = {{1}}, int64 lift = {{{CURRENT.nodes.index("lift")}}}>
{{
    embeddings = Slice(owners, none, none, across)
    scores = Gather <axis = 1> (features, lift)
    layers = Mul(graph, none)
}}
"""


def plain_model(
    reviews: Sequence[Review],
    catalogue: Mapping[str, Item],
    scale: Scale,
    graph: GraphConfig,
    workers: Workers,
) -> tuple[Dataset, RatingModel]:
    """The reviews as the model reads them, and the model. Its words are the catalogue's too."""
    width = scale.high - scale.low
    prior = _PRIOR_REVIEWS * (scale.low + _PRIOR_SHARE * width)
    mean = (prior + sum(review.rating for review in reviews)) / (_PRIOR_REVIEWS + len(reviews))
    spread = _SPREAD_SHARE * width
    norms = Norms(
        mean=mean, spread=spread, residual=spread, top=scale.high, top_share=0, log_length=0
    )
    described = (
        Review(item.item, item.item, mean, title=item.title or "", text=item.description or "")
        for item in catalogue.values()
        if item.title or item.description
    )
    documents = [*reviews, *islice(described, _ENTRIES_READ)] or [Review("nobody", "nothing", mean)]
    texts = PartitionedReviews.of(documents, graph.analyser(stop_words()))
    vocabulary, _ = fit_vocabulary(Dataset(texts, scale), norms, graph)
    config = ModelConfig(
        graph=graph,
        languages=texts.languages,
        norms=norms,
        damping=dict.fromkeys(SIDES, _DAMPING),
        taste=TasteConfig(damping=_DAMPING),
        recency=False,
        gist=False,
        id_embeddings=False,
    )
    analyser = graph.analyser(stop_words(), texts.languages)
    # The links and the catalogue's profiles will be made by these reviews' workers.
    data = Dataset(PartitionedReviews.of(reviews, analyser, workers), scale)
    return data, RatingModel(
        config=config,
        vocabulary=vocabulary,
        item_topics=data.item_topics(np.ones(len(reviews), bool), vocabulary, graph),
        describer=Describer.untaught(vocabulary.vectors.shape[1]),
        basis=TasteBasis.untaught(vocabulary.vectors.shape[1]),
        arrays=_zero_weights(len(vocabulary.keys)),
        export=lambda: dict.fromkeys(SIDES, onnx.parser.parse_model(_ENCODER).SerializeToString()),
        learned={side: {} for side in SIDES},
        mean_rating=mean,
        validation=None,
        trust=0,
    )


def _zero_weights(words: int) -> dict[str, Array]:
    statistics = len(CURRENT.summaries) + len(CURRENT.leanings)
    shapes: dict[str, tuple[int, ...]] = {"words": (words, 1)}
    shapes |= {"fm.intercept": (), "fm.taste_weight": ()}
    for side in SIDES:
        shapes |= {f"fm.{side}.weights": (statistics,), f"fm.{side}.factors": (statistics, 1)}
    return {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
