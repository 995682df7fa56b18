"""One training, from reviews to a bundle."""

from datetime import UTC, datetime
from functools import partial

import numpy as np

from rgnn.errors import TooFewReviewsError
from rgnn.model.bundle import Bundle, Manifest, Trained, new_version
from rgnn.model.config import ModelConfig
from rgnn.model.feature_set import CURRENT
from rgnn.model.review_table import ReviewSource
from rgnn.progress import Progress, silent
from rgnn.ranking.approval import Standings
from rgnn.review import SIDES
from rgnn.scale import Scale
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.languages import stop_words
from rgnn_training.export.encoders import export_encoder
from rgnn_training.export.weights import fm_arrays
from rgnn_training.fit.devices import choose_device
from rgnn_training.fit.fitting import fit
from rgnn_training.fit.preparation import Preparation
from rgnn_training.opinions import learn_opinions
from rgnn_training.paper import id_weights
from rgnn_training.ranking import fit_ranking, read_traits
from rgnn_training.settings import MIN_REVIEWS, Settings


def train(
    reviews: ReviewSource,
    scale: Scale,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Trained:
    settings = settings or Settings()
    _check_enough(len(reviews))
    choose_device(settings.device)  # A missing GPU is refused before the long work.
    data = Dataset.of(reviews, scale, settings.graph, progress)
    _check_enough(len(data.ratings))  # Reviews may have been deleted while they were read.
    prepared = Preparation.of(data, settings, progress)
    ratings, plan, norms, vocabulary = (
        data.ratings,
        prepared.plan,
        prepared.norms,
        prepared.vocabulary,
    )
    counts = {side: len(ratings.ids[side]) for side in SIDES}
    fitted = fit(prepared, counts, scale, settings, progress)
    linear, network, trust = fitted.linear, fitted.network, fitted.trust

    config = ModelConfig(
        graph=settings.graph,
        languages=data.languages,
        norms=norms,
        damping=prepared.damping,
        taste=linear.taste,
        recency=prepared.recency,
        gist=settings.gist_size > 0,
        id_embeddings=settings.id_embeddings,
    )
    gain = trust * norms.spread
    seen = {side: np.unique(ratings.index[side][plan.trainable]) for side in SIDES}
    unseen, learned = id_weights(network, ratings.ids, seen, gain)
    arrays = {"words": network.words.weight.numpy(force=True)}
    arrays |= vocabulary.to_arrays() | fm_arrays(network, linear, gain) | unseen

    progress("Learning aspects", 0, None)
    arrays |= learn_opinions(data.reviews, scale, settings.seed).to_arrays()

    progress("Learning to rank", 0, None)
    traits = partial(read_traits, data, vocabulary, config, arrays["fm.taste_weight"])
    standings = Standings(scale, norms.mean, prepared.damping["item"])
    ranker, links = fit_ranking(
        ratings, data.written, traits, standings, plan.method, settings.seed
    )
    arrays |= ranker
    learned["item"] = {item: learned["item"].get(item, {}) | own for item, own in links.items()}

    progress("Exporting", 0, None)
    created = datetime.now(UTC)
    manifest = Manifest(
        version=new_version(created),
        created=created,
        preset=settings.preset,
        scale=scale,
        reviews=len(ratings),
        users=counts["user"],
        items=counts["item"],
        mean_rating=ratings.values.mean(),
        validation=fitted.validation,
        config=config,
        features=CURRENT,
        settings=settings.model_dump() | {"trust": trust},
    )
    encoders = {side: export_encoder(network.encoder[side]) for side in SIDES}
    return Trained(Bundle(manifest, encoders, arrays, stop_words()), learned, data.reviews)


def _check_enough(reviews: int) -> None:
    if reviews < MIN_REVIEWS:
        raise TooFewReviewsError(
            f"training needs at least {MIN_REVIEWS} reviews, and there are {reviews}; "
            "import more, or post them to /reviews"
        )
