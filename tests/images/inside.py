"""The steps that run inside an image. Each gets this file's text, and the name of a function."""

import importlib
import os
import pkgutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec

from rgnn.files import to_json_line
from rgnn.review import Review
from rgnn_cli.sample import sample_shop
from rgnn_service.client import Client, ServiceError
from rgnn_service.recommender import Recommender


def examine(target):
    """The image is closed, and holds all that its code imports."""
    assert os.getuid() == 10001
    assert os.statvfs("/").f_flag & os.ST_RDONLY
    assert bool(find_spec("torch")) == (target == "training")
    subprocess.run(["pip", "check", "--no-cache-dir"], stdout=sys.stderr, check=True)
    packages = ["rgnn", "rgnn_service"]
    if target == "training":
        packages += "rgnn_training", "rgnn_cli"
    for package in map(importlib.import_module, packages):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
    print(f"{_megabytes('/'):,} MB, of which {_megabytes(sys.prefix):,} MB are in {sys.prefix}")


def _megabytes(folder):
    """A few of root's folders, which are all but empty, cannot be read."""
    du = ["du", "--summarize", "--one-file-system", "--bytes", folder]
    return round(int(subprocess.run(du, capture_output=True).stdout.split()[0]) / 1e6)


def free_ports(count):
    with ExitStack() as stack:
        listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(count))]
        print(*(stack.enter_context(listener).getsockname()[1] for listener in listeners))


def sample_reviews():
    sys.stdout.buffer.writelines(map(to_json_line, sample_shop()))


def wait_for_worker(scheduler):
    """Without one, a training would wait for ever."""
    import distributed

    with distributed.Client(scheduler, timeout=120) as client:
        client.wait_for_workers(1, timeout=120)


def visit(newcomer):
    """A new user's review shows in the answers of the model that was published last."""
    with Recommender(os.environ["RGNN_STORE"]) as shop:
        known, live = next(shop.export()), shop.store.models.live()
    item = known.item
    url = f"http://127.0.0.1:{os.environ['RGNN_PORT']}"
    with Client(url, key=os.environ["RGNN_API_KEY"]) as client:
        _wait_for(live, client, known)
        client.add_review(Review(newcomer, item, known.rating, text=known.text))
        predicted = client.predict(newcomer, item)
        assert predicted["user_reviews"] == 1, predicted
        words = [keyword["word"] for keyword in client.explain(newcomer, item)["item_keywords"]]
        assert words
        picks = [pick["item"] for pick in client.recommend(newcomer, k=3)["items"]]
        assert picks and item not in picks, picks
    print(f"Model {live} predicts {predicted['rating']:.2f} for {item}")
    print(f"Explained by: {', '.join(words)}\nRecommended: {', '.join(picks)}")


def _wait_for(model, client, review):
    for _ in range(120):
        try:
            if client.predict(review.user, review.item)["model"] == model:
                return
        except ServiceError as error:
            if error.status != 503:
                raise
        time.sleep(0.5)
    raise TimeoutError(f"the service did not take up model {model}")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
