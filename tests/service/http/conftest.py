import os
import shutil

import pytest

from tests.service.http.servers import Service, in_process


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("RGNN_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def published(published_once, tmp_path):
    """A store with the sample shop and its model, to change freely."""
    return shutil.copy(published_once, tmp_path)


@pytest.fixture
def api(published):
    with in_process(published) as client:
        # While the items load, that reader may rebuild a new item too, from newer neighbours.
        assert client.get("/readyz").status_code == 200
        yield client


@pytest.fixture
def untrained(tmp_path):
    with in_process(tmp_path / "empty.db") as client:
        yield client


@pytest.fixture(scope="package")
def service(published_once, tmp_path_factory):
    """A real process that tests share, so they keep to ids of their own."""
    store = shutil.copy(published_once, tmp_path_factory.mktemp("service"))
    with Service(store, api_key="write-secret", read_key="read-secret") as running:
        yield running


@pytest.fixture
def known(shop):
    return {"user": shop[0].user, "item": shop[0].item}
