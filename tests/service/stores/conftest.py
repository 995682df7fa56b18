from contextlib import closing

import pytest

from rgnn_service.stores import open_store


@pytest.fixture
def store(contract_location):
    with closing(open_store(contract_location, timeout=20)) as opened:
        yield opened
