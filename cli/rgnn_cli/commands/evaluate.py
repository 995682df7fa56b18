"""rgnn evaluate"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, BadParameter, Option

from rgnn.files import ReadOptions
from rgnn_cli import extras, options, output, progress


@options.reads_files
def evaluate(
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="The reviews to evaluate on.")
    ] = None,
    items: options.ItemFiles = None,
    events: options.EventFiles = None,
    seeds: Annotated[
        int, Option(metavar="N", min=1, max=100, help="How many random splits to train on.")
    ] = 3,
    out: Annotated[
        Path, Option(metavar="FOLDER", help="Where evaluation.json and evaluation.html go.")
    ] = Path("artifacts"),
    preset: options.Preset = "default",
    seed: options.Seed = None,
    device: options.Device = None,
    assignments: options.Assignments = None,
    *,
    read_options: ReadOptions,
    decimal: options.Decimal = None,
    type_: options.EventType = None,
    json: options.Json = False,
) -> None:
    """Find out whether the model beats simple baselines on your reviews and orders.

    It trains once for each random split and once for a time split, and touches no store
    of yours.

    \b
    Examples:
      rgnn evaluate reviews.csv
      rgnn evaluate reviews.csv --items products.csv --events orders.csv
      rgnn evaluate reviews.csv --seeds 5 --preset paper --out reports/paper
    """
    if not (files or events):
        raise BadParameter("give a file of reviews, or --events FILE")
    extras.require("train")

    from rgnn_cli import importing, stores, training

    settings = training.settings(preset, assignments, seed=seed, device=device)
    read_options = replace(read_options, decimal=decimal, type=type_)
    # A store settles repeated rows and joins the files' ids, just as it does for a training.
    with TemporaryDirectory(prefix="rgnn-") as folder:
        location = str(Path(folder, "evaluation.db"))
        importing.import_for_training(files, read_options, location, items, events)
        with stores.connect(location) as shop:
            reviews, scale = list(shop.export()), shop.scale
            catalogue, happened = list(shop.store.catalogue.scan()), list(shop.store.events.scan())
    out.mkdir(parents=True, exist_ok=True)  # A bad folder must fail before the long work.

    from rgnn_training import evaluation
    from rgnn_training.evaluation.page import render_page
    from rgnn_training.evaluation.tables import tables
    from rgnn_training.fit.devices import describe_device

    output.note(describe_device(settings.device))
    with progress.shown() as shown:
        report = evaluation.evaluate(
            reviews, scale, settings, seeds, shown, items=catalogue, events=happened
        )
    names = (Path(file).name for given in (files, items, events) for file in given or ())
    page = render_page(report, ", ".join(names))
    for name, text in (("json", report.model_dump_json(indent=2)), ("html", page)):
        path = out / f"evaluation.{name}"
        path.write_text(text, encoding="utf-8", errors="replace")
        output.note(f"Wrote {path}")
    if json:
        output.emit(report)
        return
    for table in tables(report):
        output.say(table.title)
        output.table(table.rows, indent="  ")
        output.say("")
    output.say(report.verdict.text)
