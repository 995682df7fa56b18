"""Fixtures that every package's tests share."""

import gc
import hashlib
import os
import pickle
from functools import lru_cache
from pathlib import Path

import pytest
from filelock import FileLock

from rgnn.model.onnx import OnnxEncoder
from rgnn.scale import Scale
from rgnn_cli.sample import SampleShop, sample_catalogue, sample_events, sample_shop
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_training.settings import Settings

pytest_plugins = ["tests.redis_servers"]

# Test workers and the servers that they start already fill the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_finish():
    """Each full collection would walk torch and every other module, a fifth of a second's work."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def encoders_load_once():
    """Starting onnxruntime anew for the same network would take most of a short test's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rgnn.model.encoding.OnnxEncoder", lru_cache(16)(OnnxEncoder))
        yield


@pytest.fixture(scope="session", autouse=True)
def lists_wait_for_a_small_catalogue():
    """On a busy machine, the clock would otherwise decide which index answers after a publish."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rgnn_service.recommend.reloading.BRIEF_WAIT", 600.0)
        yield


@pytest.fixture(scope="session")
def shop():
    return sample_shop()


@pytest.fixture(scope="session")
def shop_items():
    return sample_catalogue(SampleShop.generate())


@pytest.fixture(scope="session")
def shop_events(shop, shop_items):
    return sample_events(shop, shop_items)


@pytest.fixture(scope="session")
def trained(shop, request):
    """A model of the sample shop, kept between runs until the code that makes it changes."""
    root = request.config.rootpath
    tops = "core", "training", "cli/rgnn_cli/sample"
    sources = sorted(path for top in tops for path in (root / top).rglob("*"))
    sources = [path for path in sources if path.suffix in (".py", ".toml")]
    code = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()
    kept = request.config.cache.mkdir("trained") / "model.pickle"
    with FileLock(kept.with_suffix(".lock")):  # parallel workers train it once between them
        if kept.exists() and kept.read_bytes().startswith(code):
            return pickle.loads(kept.read_bytes().removeprefix(code))
        from rgnn_training.train import train

        model = train(shop, Scale(), Settings(steps=80))
        kept.with_suffix(".new").write_bytes(code + pickle.dumps(model))
        kept.with_suffix(".new").replace(kept)
        return model


@pytest.fixture(scope="session")
def published_once(tmp_path_factory, shop, trained):
    """The path of a store with the sample shop and its model. Tests open copies of it."""
    path = tmp_path_factory.mktemp("published") / "rgnn.db"
    with Recommender(path, timeout=30) as recommender:
        recommender.add_reviews(shop)
        publish(recommender.store, trained)
    return str(path)


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("RGNN_TEST_DATA"):
        pytest.skip("set RGNN_TEST_DATA to a folder of review sets (see docs/internals/figures.md)")
    return Path(os.environ["RGNN_TEST_DATA"])
