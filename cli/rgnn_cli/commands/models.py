"""rgnn status, rgnn models, rgnn publish"""

from typing import Annotated

from typer import Argument

from rgnn.phrasing import counted
from rgnn_cli import options, output, progress, stores


def status(store: options.Store = None, json: options.Json = False) -> None:
    """Show what the store holds.

    \b
    Examples:
      rgnn status
      rgnn status --json
    """
    with stores.connect(store) as recommender:
        found, settled = recommender.status(), recommender.known_scale
    if json:
        output.emit(found)
        return
    rows = [
        ("Store", found.store + (" (the demo's generated shop)" if found.sample else "")),
        ("Reviews", f"{found.reviews:,}"),
        ("Users", f"{found.users:,} with reviews"),
        ("Items", f"{found.items:,} with reviews"),
        ("Catalogue", counted(found.catalogue, "item")),
        ("Events", f"{found.events:,}, with {counted(found.purchases, 'purchase')}"),
        ("Scale", f"{found.scale}{'' if settled else ', until a review or an import settles it'}"),
        ("Backlog", f"{found.backlog:,}"),
    ]
    if model := found.model:
        figures = "none; with so few reviews, its ratings are damped biases"
        if checked := model.validation:
            figures = f"MSE {checked.mse:.4f} (bias baseline {checked.bias_mse:.4f})"
        records = f"{counted(model.reviews, 'review')} and {counted(model.events, 'event')}"
        rows += [
            ("Model", f"{model.version} ({model.preset})"),
            ("Trained", f"{model.created:%Y-%m-%d %H:%M %Z}, on {records}"),
            ("Validation", figures),
        ]
    else:
        rows.append(("Model", "none yet; run `rgnn train` on this store"))
    if found.advice:
        rows.append(("Advice", found.advice))
    output.table(rows)


def models(store: options.Store = None, json: options.Json = False) -> None:
    """List the model versions that the store keeps.

    The figures are mean squared errors on the reviews that each training held out.

    \b
    Examples:
      rgnn models
      rgnn models --json
    """
    from rgnn_service.models import publishing

    with stores.connect(store) as recommender:
        versions = publishing.versions(recommender.store)
    if json:
        output.emit([{"live": v.live, **v.manifest.model_dump(mode="json")} for v in versions])
    elif not versions:
        output.note(output.NO_MODEL)
    else:
        rows = [("Version", "Preset", "Reviews", "Validation", "MSE", "Bias MSE", "")]
        for version in versions:
            model, figures = version.manifest, ("none", "", "")
            if checked := model.validation:
                figures = checked.method, f"{checked.mse:.4f}", f"{checked.bias_mse:.4f}"
            data = model.preset, f"{model.reviews:,}"
            rows.append((model.version, *data, *figures, "live" if version.live else ""))
        output.table(rows)


def publish(
    version: Annotated[str, Argument(metavar="VERSION", help="One that `rgnn models` lists.")],
    store: options.Store = None,
    processes: options.Processes = None,
    json: options.Json = False,
) -> None:
    """Switch to a kept model version, or rebuild its profiles.

    An earlier version is a rollback. The live version is a repair of every cached profile.

    \b
    Examples:
      rgnn publish 20260114-031500-9f2c1a
    """
    from rgnn_cli.workers.choice import WorkerChoice
    from rgnn_service.models import publishing

    with (
        stores.connect(store) as recommender,
        progress.shown() as report,
        WorkerChoice(processes).start(recommender.store, report) as workers,
    ):
        manifest = publishing.publish(recommender.store, version, progress=report, workers=workers)
    if json:
        output.emit(manifest)
    else:
        output.say(f"Published model {manifest.version}")
