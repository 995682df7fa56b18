"""rgnn insights"""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from rgnn.errors import RgnnError
from rgnn_cli import options, output, progress, stores

_DAY = ["%Y-%m-%d"]


def insights(
    since: Annotated[
        datetime | None, Option(formats=_DAY, metavar="YYYY-MM-DD", help="The first day to count.")
    ] = None,
    until: Annotated[
        datetime | None, Option(formats=_DAY, metavar="YYYY-MM-DD", help="The last day to count.")
    ] = None,
    item: Annotated[str | None, Option(metavar="ID", help="One item. Default: all.")] = None,
    category: Annotated[
        str | None, Option(metavar="NAME", help="The items of one category of the catalogue.")
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="Entries in each list.")] = 10,
    as_csv: Annotated[bool, Option("--csv", help="Print the counts as CSV.")] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write a report with plots.")
    ] = None,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """Show what reviewers complain about and praise, what is rising, and bursts of reviews.

    \b
    Examples:
      rgnn insights
      rgnn insights --item kettle-02 --since 2024-07-01
      rgnn insights --category Kettles
      rgnn insights --csv > insights.csv
      rgnn insights --html insights.html
    """
    from rgnn_cli.insights import page, sheet, tables

    if as_csv and json:
        raise BadParameter("give either --csv or --json")
    first, last = (day.date() if day else None for day in (since, until))
    with stores.connect(store) as recommender, progress.shown() as report:
        found = recommender.insights(
            since=first, until=last, item=item, category=category, k=k, progress=report
        )
    if found.advice:
        raise RgnnError(found.advice)
    if html:
        html.write_text(page.render_page(found), "utf-8")
        output.note(f"Wrote {html}")
    if json:
        output.emit(found)
    elif as_csv:
        sheet.write_csv(found, sys.stdout)
    elif not html:
        tables.show(found, k)
