"""rgnn evaluate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rgnn.files import ReadOptions, check
from rgnn_cli import extras, options, output, progress


@options.reads_files
def evaluate(
    files: Annotated[list[str], Argument(metavar="FILE", help="The reviews to evaluate on.")],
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
    json: options.Json = False,
) -> None:
    """Find out whether the model beats simple baselines on your reviews.

    It trains once for each random split and once for a time split, and touches no store.

    \b
    Examples:
      rgnn evaluate reviews.csv
      rgnn evaluate reviews.csv --seeds 5 --preset paper --out reports/paper
    """
    extras.require_training()

    from rgnn_cli import training

    settings = training.settings(preset, assignments, seed=seed, device=device)
    with progress.shown() as shown, check(files, read_options, shown) as checked:
        reviews, found_scale, described = checked.latest(), checked.scale, checked.describe()
    output.note(*described)
    out.mkdir(parents=True, exist_ok=True)  # A bad folder must fail before the long work.

    from rgnn_training import evaluation
    from rgnn_training.evaluation.page import render_page
    from rgnn_training.evaluation.tables import tables

    with progress.shown() as shown:
        report = evaluation.evaluate(reviews, found_scale, settings, seeds, shown)
    page = render_page(report, ", ".join(Path(file).name for file in files))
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
