"""One training, from reviews to a bundle."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

import numpy as np
import torch

from rgnn.arrays import Array
from rgnn.errors import TooFewReviewsError
from rgnn.model.bundle import Bundle, Manifest, Trained, Validation, new_version
from rgnn.model.config import ModelConfig
from rgnn.model.feature_set import CURRENT
from rgnn.model.review_table import ReviewSource
from rgnn.progress import Progress, silent
from rgnn.ranking.approval import Standings
from rgnn.review import SIDES
from rgnn.scale import Scale
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import Method
from rgnn_training.data.languages import stop_words
from rgnn_training.export.encoders import export_encoder
from rgnn_training.export.weights import fm_arrays, id_weights
from rgnn_training.fit.descent import Task, assess, choose_device, fit, solve_weights
from rgnn_training.fit.linear import fit_linear
from rgnn_training.fit.preparation import Preparation
from rgnn_training.network.fused import cores_for_kernels
from rgnn_training.network.rgnn import RGNN
from rgnn_training.ranking import fit_ranking, read_traits
from rgnn_training.settings import MIN_REVIEWS, Settings

_FEW_REVIEWS = 50
_CLEARLY_WORSE = 1.02  # times the biases' MSE, and also by two standard errors


def train(
    reviews: ReviewSource,
    scale: Scale,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Trained:
    settings = settings or Settings()
    _check_enough(len(reviews))
    choose_device(settings.device)
    data = Dataset.of(reviews, scale, settings.graph, progress)
    _check_enough(len(data.ratings))  # a store may have lost some meanwhile
    prepared = Preparation.of(data, settings, progress)
    ratings, plan, norms, vocabulary = (
        data.ratings,
        prepared.plan,
        prepared.norms,
        prepared.vocabulary,
    )
    training, validation = prepared.training, prepared.validation
    counts = {side: len(ratings.ids[side]) for side in SIDES}
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        network = RGNN(settings, vocabulary.vectors, counts)
        network = fit(network, training, validation, settings, progress)
    if not settings.id_embeddings and settings.factorization:
        solve_weights(network, training, progress)
    with cores_for_kernels():
        _, added = assess(network, validation, settings)
    left = np.concatenate([task.left for task in validation])
    trust = _trust(added, left) if settings.fall_back and not settings.id_embeddings else 1.0

    figures = _figures(plan.method, validation, (left - trust * added) * norms.spread, scale)
    # Now that it is judged, the linear part may learn from the validation reviews too.
    linear = fit_linear([task.examples for task in training + validation], settings)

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
    arrays = {"words": network.words.weight.detach().cpu().numpy()}
    arrays |= vocabulary.to_arrays() | fm_arrays(network, linear, gain) | unseen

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
        validation=figures,
        config=config,
        features=CURRENT,
        settings=settings.model_dump() | {"trust": trust},
    )
    encoders = {side: export_encoder(network.encoder[side]) for side in SIDES}
    return Trained(Bundle(manifest, encoders, arrays, stop_words()), learned)


def _check_enough(reviews: int) -> None:
    if reviews < MIN_REVIEWS:
        raise TooFewReviewsError(
            f"training needs at least {MIN_REVIEWS} reviews, and there are {reviews}; "
            "import more, or post them to /reviews"
        )


def _trust(added: Array, left: Array) -> float:
    """How much of the network's term to use: its slope on validation, less what luck could give."""
    strength = added @ added + 1e-12
    slope = added @ left / strength
    variance = np.square(added * (left - slope * added)).sum() / strength**2
    evidence = len(left) / (len(left) + _FEW_REVIEWS)  # of a handful, even the variance is luck
    return float(evidence * np.clip(slope - variance / slope, 0, 1)) if slope > 0 else 0.0


def _figures(method: Method, tasks: Sequence[Task], missed: Array, scale: Scale) -> Validation:
    truth = np.concatenate([task.examples.ratings for task in tasks])

    def errors(predicted: Array) -> Array:
        return np.asarray(np.square(predicted.clip(scale.low, scale.high) - truth))

    ours = errors(truth - missed)
    biases = errors(np.concatenate([task.examples.by_biases for task in tasks]))
    margin = 2 * np.std(ours - biases) / np.sqrt(len(truth))
    return Validation(
        method=method,
        reviews=len(truth),
        mse=ours.mean(),
        bias_mse=biases.mean(),
        mean_mse=errors(np.full(len(truth), tasks[0].examples.norms.mean)).mean(),
        clearly_worse=bool(
            ours.mean() > max(biases.mean() * _CLEARLY_WORSE, biases.mean() + margin)
        ),
    )
