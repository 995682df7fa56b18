"""Lists of items: recommended, ranked, similar and bought together."""

from typing import Annotated, Any

from fastapi import Depends, Query

from rgnn.filters import parse_criteria
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import (
    FILTER_HELP,
    BesideItem,
    Candidates,
    Lang,
    ListLength,
    Number,
    Offset,
    SearchQuery,
    UrlId,
    Visitor,
)
from rgnn_service.recommend import MAX_EXCLUDED, Ranking

router = api_router("Lists")


async def _list_query(
    exclude: Annotated[list[UrlId], Query(default_factory=list, max_length=MAX_EXCLUDED)],
    filter: Annotated[str | None, Query(description=FILTER_HELP)] = None,
    offset: Offset = 0,
    k: ListLength = 10,
    lang: Lang = None,
) -> dict[str, Any]:
    criteria = None if filter is None else parse_criteria(filter)
    return {"filter": criteria, "exclude": exclude, "offset": offset, "k": k, "lang": lang}


ListQuery = Annotated[dict[str, Any], Depends(_list_query)]


@router.get("/recommend/{user:id}")
@router.get("/recommend")
async def recommend(
    backend: BackendDep,
    user: UrlId,
    asked: ListQuery,
    query: SearchQuery = None,
    min_rating: Number | None = None,
) -> Ranking:
    """Items that the user is likely to choose and like. An unknown user gets popular ones."""
    return await (backend.queries if query else backend.lists).run(
        lambda r: r.recommend(user, query=query, min_rating=min_rating, **asked)
    )


@router.post("/recommend")
async def recommend_for_visitor(backend: BackendDep, body: Visitor) -> Ranking:
    """The same from a user, the items that a visitor viewed, both or neither. Stores nothing."""
    queue = backend.queries if body.query else backend.lists
    return await queue.run(lambda r: r.recommend(**dict(body)))


@router.post("/rank")
async def rank(backend: BackendDep, body: Candidates) -> Ranking:
    """Each candidate once, best first, unless `filter` or `exclude` leaves it out."""
    return await backend.lists.run(lambda r: r.rank(**dict(body)))


@router.get("/similar/{item:id}")
@router.get("/similar")
async def similar(backend: BackendDep, item: UrlId, asked: ListQuery) -> Ranking:
    """Items that could replace this one, each with what they have in common."""
    return await backend.lists.run(lambda r: r.similar(item, **asked))


@router.post("/similar")
async def similar_by_body(backend: BackendDep, body: BesideItem) -> Ranking:
    return await backend.lists.run(lambda r: r.similar(**dict(body)))


@router.get("/bought-with/{item:id}")
@router.get("/bought-with")
async def bought_with(backend: BackendDep, item: UrlId, asked: ListQuery) -> Ranking:
    """Items that go with this one, not ones that replace it."""
    return await backend.lists.run(lambda r: r.bought_with(item, **asked))


@router.post("/bought-with")
async def bought_with_by_body(backend: BackendDep, body: BesideItem) -> Ranking:
    return await backend.lists.run(lambda r: r.bought_with(**dict(body)))
