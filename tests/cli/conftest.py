import json
import os
import signal
from typing import NamedTuple

import pytest

from rgnn.errors import TooFewReviewsError
from rgnn.files import to_json_line
from rgnn_cli.main import run
from rgnn_service.recommender import Recommender
from rgnn_training.settings import MIN_REVIEWS
from tests.production.processes import successor
from tests.production.storm import stock


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def rgnn(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("RGNN_")]:
        monkeypatch.delenv(name)

    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    handler = signal.getsignal(signal.SIGTERM)
    yield command
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture(scope="session")
def shop_file(tmp_path_factory, shop):
    """The first part of the sample shop, which is quicker to publish."""
    path = tmp_path_factory.mktemp("files") / "shop.jsonl"
    path.write_bytes(b"".join(map(to_json_line, shop[:400])))
    return path


@pytest.fixture
def stocked(rgnn, shop, trained):
    """The default store, with reviews and a model."""
    with Recommender() as recommender:
        stock(recommender, shop[:400], trained)
        yield recommender


@pytest.fixture
def trainings(monkeypatch, trained):
    """Skips the fitting, which takes long, and lists the settings that each training was given.

    tests/production/test_stack.py runs `rgnn train` whole.
    """
    calls = []

    def train(reviews, scale, settings, progress, *, items, events, workers):
        if len(reviews) < MIN_REVIEWS and not (list(items) or len(events)):
            raise TooFewReviewsError("too few")
        calls.append(settings)
        return successor(trained)

    monkeypatch.setattr("rgnn_training.train.train", train)
    return calls
