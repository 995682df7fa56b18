"""What reviewers complain about and praise, for the merchant."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import Query, Request

from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import UrlId
from rgnn_service.insights.answering import MAX_LISTED
from rgnn_service.insights.results import Insights
from rgnn_service.recommender import Recommender

router = api_router("Insights")

Since = Annotated[date | None, Query(description="The first day to count, in UTC")]
Until = Annotated[date | None, Query(description="The last day to count, in UTC")]
Category = Annotated[str | None, Query(description="A name or a path, as in a list's `filter`")]
K = Annotated[int, Query(ge=1, le=MAX_LISTED, description="How many entries a list has")]


@dataclass(frozen=True, slots=True)
class Categories:
    categories: list[str]


@router.get("/categories")
async def categories(backend: BackendDep) -> Categories:
    """Names for `category`, the commonest first. A large catalogue is sampled."""
    return Categories(await backend.insights.run(Recommender.categories))


@router.get("/insights")
async def insights(
    request: Request,
    backend: BackendDep,
    since: Since = None,
    until: Until = None,
    item: UrlId | None = None,
    category: Category = None,
    k: K = 10,
) -> Insights:
    """Aspects with their counts for and against, what is rising, and bursts of reviews.

    A key that only reads gets no name or topic that is unfit for shoppers.
    """
    screened = request.state.has_read_key
    return await backend.insights.run(
        lambda r: r.insights(
            since=since, until=until, item=item, category=category, k=k, screened=screened
        )
    )
