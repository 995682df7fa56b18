import shutil

import pytest

from rgnn_service.recommender import Recommender
from tests.service.http.conftest import published_once  # noqa: F401
from tests.service.recommender.conftest import empty, few, live  # noqa: F401


@pytest.fixture
def whole(published_once, tmp_path):  # noqa: F811
    """The whole sample shop, to change freely."""
    with Recommender(shutil.copy(published_once, tmp_path)) as recommender:
        yield recommender
