"""The report as tables of text, for the terminal and for the page."""

from collections.abc import Iterator
from dataclasses import dataclass

from rgnn_training.evaluation.report import Comparison, ReasonFigures, Report

SPLITS = {
    "random": "Random splits",
    "frozen": "Time split, frozen",
    "streamed": "Time split, streamed",
}
LABELS = {
    "rgnn": "RGNN",
    "tfidf": "TF-IDF",
    "ease": "EASE",
    "top_praise": "the item's top praise",
    "counts": "plain counts, without PGP",
}


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    rows: list[list[str]]  # the first is the header


def label(method: str) -> str:
    return LABELS.get(method, method)


def rankings(report: Report) -> dict[str, dict[str, float]]:
    found = {"random splits": report.ranking, "time split": report.ranking_by_time}
    return {split: scores for split, scores in found.items() if scores}


def tables(report: Report) -> Iterator[Table]:
    for name, comparison in report.splits.items():
        yield _errors(SPLITS[name], comparison)
        yield _by_history(SPLITS[name], comparison)
    if report.keywords:
        methods = list(next(iter(report.keywords.values())))
        rows = [[side, *(f"{x[m]:.3f}" for m in methods)] for side, x in report.keywords.items()]
        title = "Keywords: how well ten words foretell a held-out review (higher is better)"
        yield Table(title, [["side", *map(label, methods)], *rows])
    for split, scores in rankings(report).items():
        rows = [[label(method), f"{score:.4f}"] for method, score in scores.items()]
        yield Table(f"Recommendations, {split} (higher is better)", [["method", "NDCG@10"], *rows])
    if report.reasons:
        yield _reasons(report.reasons)


def _reasons(found: ReasonFigures) -> Table:
    rows = [["aspect from", "in the review", "in any review", "RGNN's lead ± standard error"]]
    for method, own in found.methods.items():
        lead = "" if method == "rgnn" else f"{own.lead:+.3f} ± {own.standard_error:.3f}"
        rows.append([label(method), f"{own.written:.3f}", f"{own.chance:.3f}", lead])
    title = (
        f"Reasons: of {found.pairs:,} held-out pairs, {found.personal:.0%} got a personal one, and "
        f"{found.by_aspect:.0%} one that names an aspect of the user's"
    )
    return Table(title, rows)


def _errors(name: str, comparison: Comparison) -> Table:
    rows = [["method", "MSE", "MAE", "RGNN ÷ it", "95% interval", "p"]]
    for method, errors in comparison.errors.items():
        spread = "" if errors.mse_spread is None else f" ± {errors.mse_spread:.4f}"
        test = ["", "", ""]
        if found := comparison.against.get(method):
            p_value = "< 0.001" if found.p_value < 0.001 else f"{found.p_value:.3f}"
            test = [f"{found.ratio:.3f}", f"{found.low:.3f}–{found.high:.3f}", p_value]
        rows.append([label(method), f"{errors.mse:.4f}{spread}", f"{errors.mae:.4f}", *test])
    runs = f"{comparison.runs} × " if comparison.runs > 1 else ""
    return Table(f"{name}: {runs}{comparison.reviews:,} held-out reviews", rows)


def _by_history(name: str, comparison: Comparison) -> Table:
    rows = [["history", "reviews", *map(label, comparison.errors)]]
    for side, groups in comparison.by_history.items():
        for group in groups:
            errors = [f"{e.mse:.3f} / {e.mae:.3f}" for e in group.errors.values()]
            rows.append([f"{side} {group.history}", f"{group.reviews:,}", *errors])
    return Table(f"{name}: MSE / MAE by the number of earlier reviews", rows)
