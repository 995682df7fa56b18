"""rgnn train"""

import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rgnn.files import ReadOptions
from rgnn_cli import extras, options, output, stores

if TYPE_CHECKING:
    from rgnn_service.recommender import Recommender


@options.reads_files
def train(
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="Reviews to import first.")
    ] = None,
    items: options.ItemFiles = None,
    events: options.EventFiles = None,
    store: options.Store = None,
    preset: options.Preset = "default",
    validation: options.Validation = None,
    seed: options.Seed = None,
    device: options.Device = None,
    assignments: options.Assignments = None,
    force: Annotated[
        bool, Option("--force", help="Publish a model even if it fails validation.")
    ] = False,
    every: Annotated[
        str | None, Option(metavar="TIME", help="Stay running, and retrain this often, as in 24h.")
    ] = None,
    processes: options.Processes = None,
    cluster: Annotated[
        str | None,
        Option(
            metavar="ADDRESS", envvar="RGNN_CLUSTER", help="A Dask scheduler to run the tasks on."
        ),
    ] = None,
    artifacts: options.Artifacts = Path("artifacts"),
    *,
    read_options: ReadOptions,
    decimal: options.Decimal = None,
    type_: options.EventType = None,
    json: options.Json = False,
) -> None:
    """Train on the store's reviews, items and events, and publish the model.

    Running replicas switch to it by themselves.

    \b
    Examples:
      rgnn train reviews.csv
      rgnn train reviews.csv --items products.csv --events orders.csv
      rgnn train --store redis://127.0.0.1:6379/0 --every 24h
      rgnn train --store redis://redis:6379/0 --cluster tcp://scheduler:8786
      rgnn train --validation random --seed 3 --set epochs=10
    """
    if every is not None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # This is a schedule's normal end.

    extras.require("train", *(["cluster"] if cluster else []))

    from rgnn_cli import bundles, importing, schedule, training
    from rgnn_cli.workers.choice import WorkerChoice
    from rgnn_service.records import metadata

    interval = None if every is None else schedule.parse_interval(every)
    settings = training.settings(
        preset, assignments, validation=validation, seed=seed, device=device
    )
    job = training.Training(
        settings,
        artifacts,
        force,
        only_if_changed=interval is not None,
        workers=WorkerChoice(processes, cluster),
    )

    def connect() -> "Recommender":
        return stores.connect(store, create=interval is not None)

    def train_once(recommender: "Recommender") -> None:
        bundles.prepare(artifacts)
        if read_options.scale:
            metadata.settle_scale(recommender.store, read_options.scale)
        manifest = job.run(recommender)
        if manifest is None:
            output.note("Nothing has changed since the last training")
        elif json:
            output.emit(manifest)
        else:
            output.say(*training.describe(manifest))

    read_options = replace(read_options, decimal=decimal, type=type_)
    importing.import_for_training(files, read_options, store, items, events)
    if interval is None:
        with connect() as recommender:
            train_once(recommender)
    else:
        schedule.Schedule(interval, connect, train_once).run()
