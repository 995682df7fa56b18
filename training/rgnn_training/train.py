"""One training, from a shop's reviews, catalogue and events to a bundle."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from operator import attrgetter

import numpy as np

from rgnn.arrays import Array
from rgnn.errors import TooFewReviewsError
from rgnn.event import Event
from rgnn.item import Item
from rgnn.model.bundle import Bundle, Manifest, Trained, new_version
from rgnn.model.config import ModelConfig
from rgnn.model.feature_set import CURRENT
from rgnn.model.profile import Learned
from rgnn.partitions.reviews import PartitionedReviews, ReviewSource, partitions_of
from rgnn.partitions.workers import IN_PROCESS, Workers
from rgnn.progress import Progress, silent
from rgnn.ranking.approval import Standings
from rgnn.ranking.standing import Evidence, NewcomerNorms
from rgnn.review import SIDES, Review
from rgnn.scale import Scale
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import usable_method
from rgnn_training.data.languages import stop_words
from rgnn_training.export.encoders import export_encoder
from rgnn_training.export.weights import fm_arrays
from rgnn_training.fit.devices import choose_device
from rgnn_training.fit.fitting import fit
from rgnn_training.fit.preparation import Preparation
from rgnn_training.opinions.learning import learn_opinions
from rgnn_training.paper import id_weights
from rgnn_training.plain import plain_model
from rgnn_training.ranking import (
    Activity,
    Entries,
    Events,
    EventSource,
    Reviews,
    fit_ranking,
    read_traits,
)
from rgnn_training.rating_model import RatingModel
from rgnn_training.settings import MIN_REVIEWS, Settings


def train(
    reviews: ReviewSource | Sequence[Review],
    scale: Scale,
    settings: Settings | None = None,
    progress: Progress = silent,
    *,
    items: Iterable[Item] = (),
    events: EventSource | Iterable[Event] = (),
    workers: Workers = IN_PROCESS,
) -> Trained:
    settings = settings or Settings()
    choose_device(settings.device)  # A missing GPU is refused before the long work.
    progress("Reading items and events", 0, None)
    # Each kind of store scans in its own order, which must not change the model.
    catalogue = {item.item: item for item in sorted(items, key=attrgetter("item"))}
    acts = Events.read(events, workers)
    if len(reviews) < MIN_REVIEWS and (catalogue or acts.pairs):
        [few] = partitions_of(reviews, 1)
        data, rater = plain_model(list(few), catalogue, scale, settings.graph, workers)
    else:
        _check_enough(len(reviews))
        analyser = settings.graph.analyser(stop_words())
        data = Dataset(PartitionedReviews.of(reviews, analyser, workers, progress), scale)
        _check_enough(len(data.ratings))  # Reviews may have been deleted while they were read.
        rater = _fit_rating_model(data, catalogue, settings, progress)
    ratings, config, learned = data.ratings, rater.config, rater.learned

    progress("Learning aspects", 0, None)
    arrays = rater.arrays
    with ThreadPoolExecutor(1) as beside:  # Each of these keeps one core busy for seconds.
        encoders = beside.submit(rater.export)
        if len(ratings):
            arrays |= learn_opinions(data.reviews, scale, settings.seed).to_arrays()

    progress("Learning to rank", 0, None)
    newcomers, believed = _judge(data, acts, config.graph.window)
    ranker, links = _fit_ranking(data, rater, Activity.of(believed, catalogue, acts), settings)
    arrays |= ranker | rater.vocabulary.to_arrays() | rater.describer.to_arrays()
    arrays |= rater.basis.to_arrays()
    learned["item"] |= {item: learned["item"].get(item, {}) | own for item, own in links.items()}

    created = datetime.now(UTC)
    manifest = Manifest(
        version=new_version(created),
        created=created,
        preset=settings.preset,
        scale=scale,
        reviews=len(ratings),
        users=len(ratings.ids["user"]),
        items=len(ratings.ids["item"]),
        catalogue=len(catalogue),
        events=len(acts.pairs),
        mean_rating=rater.mean_rating,
        validation=rater.validation,
        config=config,
        features=CURRENT,
        settings=settings.model_dump() | {"trust": rater.trust},
    )
    bundle = Bundle(manifest, encoders.result(), arrays, stop_words())
    return Trained(bundle, learned, data.reviews, newcomers.shapes)


def _fit_rating_model(
    data: Dataset, catalogue: Mapping[str, Item], settings: Settings, progress: Progress
) -> RatingModel:
    prepared = Preparation.of(data, catalogue, settings, progress)
    ratings, plan, norms = data.ratings, prepared.plan, prepared.norms
    counts = {side: len(ratings.ids[side]) for side in SIDES}
    fitted = fit(prepared, counts, data.scale, settings, progress)
    linear, network, trust = fitted.linear, fitted.network, fitted.trust

    config = ModelConfig(
        graph=settings.graph,
        languages=data.reviews.languages,
        norms=norms,
        damping=prepared.damping,
        taste=linear.taste,
        recency=prepared.recency,
        gist=settings.gist_size > 0,
        id_embeddings=settings.id_embeddings,
        traits=settings.taste,
        entry_damping=linear.entry_damping,
    )
    gain = trust * norms.spread
    seen = {side: np.unique(ratings.index[side][plan.trainable]) for side in SIDES}
    unseen, learned = id_weights(network, ratings.ids, seen, gain)
    arrays = {"words": network.words.weight.numpy(force=True)}
    arrays |= fm_arrays(network, linear, gain) | unseen

    return RatingModel(
        config=config,
        vocabulary=prepared.vocabulary,
        item_topics=prepared.item_topics,
        describer=prepared.catalogue.describer,
        basis=prepared.basis,
        arrays=arrays,
        export=lambda: {side: export_encoder(network.encoder[side]) for side in SIDES},
        learned=learned,
        mean_rating=ratings.values.mean(),
        validation=fitted.validation,
        trust=trust,
    )


def _judge(data: Dataset, events: Events, window: int) -> tuple[NewcomerNorms, Reviews]:
    evidence = Evidence.of(data.ratings, data.written, events.customers())
    norms = NewcomerNorms.fit(evidence, data.scale, window)
    return norms, Reviews(data.ratings, data.written, norms.credences(evidence))


def _fit_ranking(
    data: Dataset, rater: RatingModel, activity: Activity, settings: Settings
) -> tuple[dict[str, Array], dict[str, Learned]]:
    config = rater.config
    entries = Entries.of(activity, rater.read)
    traits = partial(read_traits, data, rater, rater.describer(entries.terms, rater.vocabulary))
    standings = Standings(data.scale, config.norms.mean, config.damping["item"])
    method, workers = usable_method(settings.validation, activity.happened), data.reviews.workers
    return fit_ranking(activity, traits, entries, standings, method, settings.seed, workers)


def _check_enough(reviews: int) -> None:
    if reviews < MIN_REVIEWS:
        raise TooFewReviewsError(
            f"training needs at least {MIN_REVIEWS} reviews, and there are {reviews}; "
            "import more, post them to /reviews, or import a catalogue or orders"
        )
