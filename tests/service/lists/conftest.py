import shutil

import pytest

from rgnn_service.recommender import Recommender
from tests.production.storm import stock


@pytest.fixture(scope="package")
def stocked(tmp_path_factory, shop, trained):
    path = tmp_path_factory.mktemp("lists") / "shop.db"
    with Recommender(path) as recommender:
        stock(recommender, shop[:400], trained)
    return path


@pytest.fixture
def store(stocked, tmp_path):
    """A Recommender that already holds the items in memory, so it must follow each write."""
    with Recommender(shutil.copy(stocked, tmp_path)) as recommender:
        recommender.lists.load()
        yield recommender
