"""The sentences that the tables and the page share."""

from rgnn.phrasing import counted
from rgnn_service.insights.results import Burst, Insights

BURSTS = (
    "These items got alike ratings from far more new accounts than is usual in this shop. A "
    "campaign or a wave of new customers can cause that, so read the reviews before you act. "
    "In lists, the new accounts of a burst count as one review."
)


def name(found: Insights, item: str | None) -> str:
    """The id stays beside a title, since variants share titles and commands take ids."""
    if item is None:
        return "all items"
    return f"{found.titles[item]} [{item}]" if item in found.titles else item


def days(burst: Burst) -> str:
    if burst.first is None:
        return "undated"
    return str(burst.first) if burst.first == burst.last else f"{burst.first} to {burst.last}"


def burst_table(found: Insights) -> list[list[str]]:
    """With its headings."""
    rows = [
        [
            name(found, own.item),
            days(own),
            f"{own.reviews:,}",
            f"{own.mean_rating:.1f}",
            f"{own.new_accounts:,}",
            f"{own.buyers:,}",
        ]
        for own in found.bursts
    ]
    return [["Item", "Dates", "Reviews", "Mean rating", "New accounts", "Buyers"], *rows]


def attention_table(found: Insights) -> list[list[str]]:
    """With its headings."""
    rows = [
        [
            name(found, own.item),
            ", ".join(f"{chief.aspect} ({chief.complaints:,})" for chief in own.aspects),
            f"{own.reviews:,}",
            f"{own.complaints:,}",
            f"{own.praise:,}",
        ]
        for own in found.attention
    ]
    return [["Item", "Criticised for", "Reviews", "Against", "For"], *rows]


def scope(found: Insights) -> str:
    parts = [
        counted(found.reviews, "review"),
        f"of {name(found, found.item)}" if found.item is not None else "",
        f"in {found.category}" if found.category is not None else "",
        f"from {found.since}" if found.since else "",
        f"to {found.until}" if found.until else "",
        f"({found.undated:,} without a usable date)" if found.undated else "",
    ]
    return " ".join(filter(None, parts))


def nothing_rising(found: Insights) -> str:
    if found.latest is None:
        return "There are no dated reviews to tell trends from."
    return f"No complaint is rising beyond chance, as of {found.latest}."


def share(count: int, reviews: int) -> str:
    """As in `7 of 9 (78%)`."""
    digits = int(0 < 10 * count < reviews)
    return f"{count:,} of {reviews:,} ({count / max(reviews, 1):.{digits}%})"
