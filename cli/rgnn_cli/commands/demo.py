"""rgnn demo"""

import io
import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import xxhash
from typer import Argument, Option

from rgnn.files import ReadOptions, to_json_line
from rgnn.item import ItemUpdate
from rgnn_cli import extras, options, output, stores
from rgnn_cli.sample import NOTICE, SampleShop, sample_catalogue, sample_events

if TYPE_CHECKING:
    from rgnn_service.recommender import Recommender


@options.reads_files
def demo(
    file: Annotated[
        str | None, Argument(metavar="FILE", help="Your reviews, in place of the sample shop.")
    ] = None,
    store: Annotated[
        str | None,
        Option(metavar="PATH|URL", help="Default: a file in artifacts/; RGNN_STORE is ignored."),
    ] = None,
    host: options.Host = None,
    port: options.Port = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Train and serve a generated shop, or try a file of yours.

    It uses a store of its own, and trains again only if the records have changed.

    \b
    Examples:
      rgnn demo
      rgnn demo reviews.csv --port 8080
    """
    extras.require("train")

    from rgnn_cli import importing, training
    from rgnn_service.http import server
    from rgnn_service.settings import ServiceSettings

    sample = file is None
    store = store or ("artifacts/demo.db" if file is None else _store_for(file))
    settings = ServiceSettings.load(store=store, host=host, port=port, log_level="warning")
    server.check_address(settings)
    if file is not None:
        importing.import_for_training([file], read_options, store)
    with stores.connect(store, create=True, sample=sample) as recommender:
        if sample:
            _add_sample_shop(recommender)
        job = training.Training(training.settings("default", []), force=True, only_if_changed=True)
        if manifest := job.run(recommender):
            output.say(*training.describe(manifest))
        review = next(recommender.export())
        shown = recommender.store.location

    def invite(address: str) -> None:
        output.say(
            "",
            f"Store:   {shown}",
            f"Console: {address}/",
            f"API:     {address}/docs",
            "",
            "Try this in another terminal. Ctrl-C stops the service.",
            f"  {curl_line(address, review.user, review.item, bool(settings.api_key))}",
            "",
        )

    server.serve(settings, invite)


def curl_line(address: str, user: str, item: str, needs_key: bool) -> str:
    key = ["-H", "Authorization: Bearer YOUR_KEY"] if needs_key else []
    body = ["-H", "Content-Type: application/json", "-d", json.dumps({"user": user, "item": item})]
    return shlex.join(["curl", f"{address}/predict", *key, *body])


def _store_for(file: str) -> str:
    """Two files that are both called reviews.csv must not share a store."""
    path = Path(file).resolve()
    return f"artifacts/demo-{path.stem[:40]}-{xxhash.xxh32_hexdigest(bytes(path))}.db"


def _add_sample_shop(recommender: "Recommender") -> None:
    output.say(NOTICE)
    shop = SampleShop.generate()
    catalogue = sample_catalogue(shop)
    recommender.update_items([ItemUpdate(item.item, item.given()) for item in catalogue])
    recommender.add_events(sample_events(shop.reviews, catalogue))
    recommender.import_reviews(io.BytesIO(b"".join(map(to_json_line, shop.reviews))))
