"""Insights as one HTML page that needs no other file. Its plots are SVG, drawn by the template."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import accumulate, pairwise
from typing import Self

import jinja2

from rgnn_cli.insights import wording
from rgnn_service.insights.results import Insights, PeriodCounts

_MONTHS_PLOTTED = 36
_LONGEST_STEP = 6  # In months. One mistyped year must not squeeze the other bars into a corner.


@dataclass(frozen=True, slots=True)
class _Plot:
    """An aspect's newest months, each at its place in the calendar."""

    months: dict[int, PeriodCounts]
    width: int
    top: float  # The largest share of a month's reviews, for or against.

    @classmethod
    def of(cls, periods: Sequence[PeriodCounts]) -> Self:
        newest = periods[-_MONTHS_PLOTTED:]
        numbers = [12 * int(own.period[:4]) + int(own.period[5:]) for own in newest]
        steps = (min(later - earlier, _LONGEST_STEP) for earlier, later in pairwise(numbers))
        months = dict(zip(accumulate(steps, initial=0), newest, strict=True))
        top = max(max(own.praise, own.complaints) / own.reviews for own in months.values())
        return cls(months, max(months) + 1, max(top, 0.01))


def render_page(found: Insights) -> str:
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(template)
    return page.render(found=found, wording=wording, plot_of=_Plot.of)
