"""Writes one invented shop as a SQLite store and a Redis dump, with the answers that they give.

It runs on the release that it records: for format 1, in a checkout of a001a0e with this folder.

    python -m tests.upgrades.make_fixtures tests/upgrades/format-1
"""

import gzip
import io
import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

from rgnn.files import to_json_line
from rgnn.review import microseconds
from rgnn_cli.sample import sample_shop
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_training.settings import Settings
from rgnn_training.train import train
from tests.redis_servers import RedisServer
from tests.upgrades.invented_shop import (
    DELETED,
    ERASED_ITEM,
    ERASED_ON_A_FAST_CLOCK,
    ERASED_USER,
    FUTURE,
    KEPT,
    SCALE,
    SPAM,
    UNAVAILABLE,
)


def as_file(reviews):
    return io.BytesIO(b"".join(map(to_json_line, reviews)))


def spam_row(review, status):
    row = json.loads(to_json_line(review)) | {"curated": status}
    return io.BytesIO(json.dumps(row).encode())


def fill(location, reviews, trained):
    with Recommender(location, timeout=60) as shop:
        shop.set_scale(SCALE)
        gone = [ERASED_USER, ERASED_ITEM, DELETED, SPAM, ERASED_ON_A_FAST_CLOCK]
        shop.import_reviews(as_file([*reviews, *gone]))
        shop.delete_user(ERASED_USER.user)
        shop.delete_item(ERASED_ITEM.item)
        shop.delete_review(DELETED.user, DELETED.item)
        shop.import_reviews(spam_row(SPAM, "spam"))
        with patch("rgnn_service.records.erasing.now", lambda: microseconds(FUTURE)):
            shop.delete_item(ERASED_ON_A_FAST_CLOCK.item)
        shop.set_available(dict.fromkeys(UNAVAILABLE, False))
        publish(shop.store, trained)
        pairs = [(a.user, b.item) for a, b in zip(reviews[:40], reviews[-40:], strict=True)]
        return {
            "reviews": sorted(to_json_line(review).decode() for review in shop.export()),
            "predictions": [asdict(prediction) for prediction in shop.predict_many(pairs)],
            "leaked": shop.lookup(items=["teapot"]).items[0].keywords,
        }


def main(folder):
    shop = sample_shop()
    items = sorted({review.item for review in shop if review.item.startswith("kettle")})[:8]
    users = sorted({review.user for review in shop})[:90]
    reviews = [r for r in shop if r.item in items and r.user in users] + KEPT
    trained = train(shop, SCALE, Settings(steps=80))
    with tempfile.TemporaryDirectory() as scratch:
        file, dump = Path(scratch, "rgnn.db"), Path(scratch, "dump.rdb")
        answers = fill(file, reviews, trained)
        with RedisServer(Path(scratch)) as server:
            assert fill(server.url, reviews, trained) == answers
            server.client.save()
        for path in (file, dump):
            (folder / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
