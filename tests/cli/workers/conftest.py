from contextlib import closing

import pytest

from rgnn_service.stores import open_store
from tests.redis_servers import UNSYNCED, RedisServer

pytest.register_assert_rewrite("tests.cli.workers.contract")

PASSWORD = "open-sesame"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis"), *UNSYNCED, password=PASSWORD) as server:
        yield server


@pytest.fixture(scope="module")
def store(guarded):
    with closing(open_store(guarded.url, prefix="shop")) as store:
        yield store
