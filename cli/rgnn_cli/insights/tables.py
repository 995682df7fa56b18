"""Insights as tables in a terminal."""

from collections.abc import Sequence
from textwrap import wrap

from rgnn_cli import output
from rgnn_cli.insights import wording
from rgnn_service.insights.results import AspectInsight, Evidence, Insights, RisingComplaint

_ITEMS = 3
_TITLE = 40  # Three titles share a cell, so each is cut to so many characters.


def show(found: Insights, k: int) -> None:
    output.say(wording.scope(found))
    if found.rising:
        output.say("", f"Rising, as of {found.latest}")
        heads = "Complaint", "Item", "Since", "Lately", "Before", "Quote"
        output.table([heads, *(_rising_row(found, rise) for rise in found.rising)], indent="  ")
    elif found.reviews:
        output.say("", wording.nothing_rising(found))
    if found.bursts:
        output.say("", "Bursts of reviews")
        output.table(wording.burst_table(found), indent="  ")
        output.say(*wrap(wording.BURSTS, 96, initial_indent="  ", subsequent_indent="  "))
    if found.attention:
        output.say("", "Items that need attention")
        output.table(wording.attention_table(found), indent="  ")

    by_praise = sorted(found.aspects, key=lambda aspect: -aspect.praise)
    lists = {
        "Most criticised": [
            _row(found, a, praised=False) for a in found.aspects[:k] if a.complaints
        ],
        "Most praised": [_row(found, a, praised=True) for a in by_praise[:k] if a.praise],
    }
    for heading, rows in lists.items():
        if rows:
            table = [["Aspect", "Against", "For", "Most on", "Quote"], *rows]
            output.say("", heading)
            output.table(table if found.item is None else [r[:3] + r[4:] for r in table], "  ")


def _rising_row(found: Insights, rise: RisingComplaint) -> list[str]:
    return [
        rise.topic,
        wording.name(found, rise.item),
        str(rise.since),
        wording.share(rise.complaints, rise.reviews),
        wording.share(rise.earlier_complaints, rise.earlier_reviews),
        _quoted(rise.quotes),
    ]


def _row(found: Insights, aspect: AspectInsight, praised: bool) -> list[str]:
    items = ", ".join(
        f"{_short_name(found, own.item)} "
        f"({own.praise if praised else own.complaints:,} of {own.reviews:,})"
        for own in (aspect.most_praised if praised else aspect.most_criticised)[:_ITEMS]
    )
    quote = _quoted(aspect.praise_quotes if praised else aspect.complaint_quotes)
    return [aspect.aspect, f"{aspect.complaints:,}", f"{aspect.praise:,}", items, quote]


def _short_name(found: Insights, item: str) -> str:
    if (title := found.titles.get(item)) is None:
        return item
    return title if len(title) <= _TITLE else f"{title[: _TITLE - 1]}…"


def _quoted(quotes: Sequence[Evidence]) -> str:
    return output.quotation(quotes[0].quote if quotes else None)
