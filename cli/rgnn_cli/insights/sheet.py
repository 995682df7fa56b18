"""Insights as CSV: one long table, which a spreadsheet can filter by `kind` and pivot."""

import csv
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, TextIO

from rgnn_cli import output
from rgnn_service.insights.results import Insights

_COLUMNS = (
    *("kind", "topic", "item", "period", "reviews", "praise", "complaints"),
    *("since", "earlier_reviews", "earlier_complaints", "p_value", "quote"),
    *("title", "until", "mean_rating", "new_accounts", "buyers"),
)


def write_csv(found: Insights, file: TextIO) -> None:
    writer = csv.DictWriter(file, _COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for row in _rows(found):
        row["title"] = found.titles.get(row["item"])
        writer.writerow({k: output.cell(v) if isinstance(v, str) else v for k, v in row.items()})


def _rows(found: Insights) -> Iterator[dict[str, Any]]:
    for rise in found.rising:
        quote = " ".join(rise.quotes[0].quote.text.split()) if rise.quotes else ""
        yield asdict(rise) | {"kind": "rising", "p_value": f"{rise.p_value:.3g}", "quote": quote}
    for burst in found.bursts:
        days = {"since": burst.first, "until": burst.last}
        yield asdict(burst) | {"kind": "burst", "mean_rating": round(burst.mean_rating, 2), **days}
    for criticised in found.attention:
        topic = ", ".join(own.aspect for own in criticised.aspects)
        yield asdict(criticised) | {"kind": "attention", "topic": topic}
    for aspect in found.aspects:
        named = {"topic": aspect.aspect, "item": found.item}
        counts = {
            "reviews": found.reviews,
            "praise": aspect.praise,
            "complaints": aspect.complaints,
        }
        yield {"kind": "total", **named, **counts}
        for period in aspect.periods:
            yield {"kind": "period", **named, **asdict(period)}
        for item in dict.fromkeys(aspect.most_criticised + aspect.most_praised):
            yield {"kind": "item", **named, **asdict(item)}
