import shutil

import pytest

from rgnn_service.recommender import Recommender
from tests.service.recommender.conftest import empty, few, live  # noqa: F401


@pytest.fixture
def whole(published_once, tmp_path):
    """The whole sample shop, to change freely."""
    with Recommender(shutil.copy(published_once, tmp_path)) as recommender:
        yield recommender
