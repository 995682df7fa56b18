"""The report as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Iterator, Mapping
from importlib import resources

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rgnn_training.evaluation.report import Report
from rgnn_training.evaluation.tables import SPLITS, label, rankings, tables

_OURS, _THEIRS = "#2456c9", "#9aa3b2"


def render_page(report: Report, source: str) -> str:
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    plots = [(caption, _data_url(figure)) for caption, figure in _plots(report)]
    page = jinja2.Environment(autoescape=True).from_string(template)
    return page.render(report=report, source=source, plots=plots, tables=tables(report))


def _plots(report: Report) -> Iterator[tuple[str, Figure]]:
    if report.splits:
        yield from _rating_plots(report)
    keywords = {f"{side} keywords, lift": lifts for side, lifts in report.keywords.items()}
    lists = {f"{split}, NDCG@10": scores for split, scores in rankings(report).items()}
    for subject, scores in (("Keywords on random splits", keywords), ("Recommendations", lists)):
        if scores:
            figure, panels = _panels(len(scores))
            for axes, (title, values) in zip(panels, scores.items(), strict=True):
                _bars(axes, title, values)
            yield f"{subject}. Longer is better.", figure


def _rating_plots(report: Report) -> Iterator[tuple[str, Figure]]:
    figure, (axes,) = _panels(1)
    found = [
        (f"{SPLITS[name]}: {label(method)}", difference)
        for name, comparison in report.splits.items()
        for method, difference in comparison.against.items()
        if method != "mean"
    ]
    names, ratios = [name for name, _ in found], [d.ratio for _, d in found]
    axes.errorbar(ratios, names, xerr=[d.high - d.ratio for _, d in found], fmt="o", color=_OURS)
    axes.axvline(1, color=_THEIRS, linewidth=1)
    axes.set_ylim(len(found) - 0.5, -0.5)
    yield "RGNN's MSE ÷ each baseline's, with 95% intervals. Left of the line is better.", figure

    figure, panels = _panels(2)
    for axes, (side, groups) in zip(
        panels, report.splits["random"].by_history.items(), strict=True
    ):
        for method, colour in (("biases", _THEIRS), ("rgnn", _OURS)):
            errors = [group.errors[method].mse for group in groups]
            axes.plot([g.history for g in groups], errors, "o-", color=colour, label=label(method))
        axes.set_xlabel(f"earlier reviews of the {side}")
    panels[0].legend(frameon=False)
    yield "MSE on random splits, by the length of the history.", figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    panels = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _bars(axes: Axes, title: str, values: Mapping[str, float]) -> None:
    colours = [_OURS if method == "rgnn" else _THEIRS for method in values]
    axes.barh([label(method) for method in values], list(values.values()), color=colours)
    axes.invert_yaxis()
    axes.set_xlabel(title)


def _data_url(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
