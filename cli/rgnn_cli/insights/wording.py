"""The sentences that the tables and the page share."""

from rgnn.phrasing import counted
from rgnn_service.insights.results import Insights


def scope(found: Insights) -> str:
    parts = [
        counted(found.reviews, "review"),
        f"of {found.item}" if found.item is not None else "",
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
