"""A small hotel booking shop, whose opinion reader is learned from reviews in five languages."""

import shutil
from dataclasses import replace

import pytest

from rgnn.model.runtime import Model
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_service.recommender import Recommender
from rgnn_training.opinions.learning import learn_opinions
from tests.service.http.servers import fill

SAID = {
    "en": (
        "The room was clean. The staff were very friendly. The bed was comfortable. The view was "
        "great. The breakfast was excellent. The pool was lovely. There was no noise.",
        "The room was too small. The room was dirty. The staff were rude. The bed was "
        "uncomfortable. The view was poor. The breakfast was awful. The noise was terrible. "
        "The pool was filthy.",
    ),
    "es": (
        "La habitación era muy cómoda. El personal fue amable. Las camas eran cómodas.",
        "La habitación era pequeña. El personal fue grosero. Las camas eran incómodas.",
    ),
    "fr": (
        "La chambre était confortable. L'accueil était excellent.",
        "La chambre était sale. L'accueil était horrible.",
    ),
    "de": (
        "Das Zimmer war sauber. Der Service war hervorragend.",
        "Das Zimmer war schmutzig. Der Service war schlecht.",
    ),
    "pt": (
        "O quarto era confortável. A cama era excelente.",
        "O quarto era sujo. A cama era horrível.",
    ),
}


@pytest.fixture(scope="package")
def published(tmp_path_factory, trained):
    reviews = [
        Review(f"{lang}-{rating}-{n}", f"inn-{n}", rating, text=text, lang=lang)
        for lang, texts in SAID.items()
        for rating, text in zip((5, 1), texts, strict=True)
        for n in range(8)
    ]
    reader = learn_opinions(PartitionedReviews.of(reviews, Model(trained.bundle).analyser), Scale())
    arrays = {**trained.bundle.arrays, **reader.to_arrays()}
    model = replace(trained, bundle=replace(trained.bundle, arrays=arrays))
    return fill(tmp_path_factory.mktemp("inns") / "shop.db", [], model)


@pytest.fixture
def recommender(tmp_path, published):
    with Recommender(shutil.copy(published, tmp_path)) as recommender:
        yield recommender


@pytest.fixture
def reviewed(recommender):
    """Adds (rating, text) pairs to the item "inn", and gives its page."""

    def write(*reviews, lang="en"):
        recommender.add_reviews(
            [
                Review(f"author-{lang}-{n}", "inn", rating, text=text, lang=lang, id=f"{lang}{n}")
                for n, (rating, text) in enumerate(reviews)
            ]
        )
        return recommender.item("inn")

    return write
