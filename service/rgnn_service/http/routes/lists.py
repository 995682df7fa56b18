"""Lists of items: recommended, ranked and similar."""

from typing import Annotated

from fastapi import Query

from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import Candidates, Lang, Number, UrlId, Visitor
from rgnn_service.recommend import MAX_K, Ranking

router = api_router("Lists")

K = Annotated[int, Query(ge=1, le=MAX_K, description="How many items")]


@router.get("/recommend/{user:id}")
@router.get("/recommend")
async def recommend(
    backend: BackendDep, user: UrlId, k: K = 10, min_rating: Number | None = None, lang: Lang = None
) -> Ranking:
    """Items that the user is likely to choose and like. An unknown user gets popular ones."""
    return await backend.lists.run(
        lambda r: r.recommend(user, k=k, min_rating=min_rating, lang=lang)
    )


@router.post("/recommend")
async def recommend_for_visitor(backend: BackendDep, body: Visitor) -> Ranking:
    """The same from a user, the items that a visitor viewed, both or neither. Stores nothing."""
    return await backend.lists.run(lambda r: r.recommend(**dict(body)))


@router.post("/rank")
async def rank(backend: BackendDep, body: Candidates) -> Ranking:
    """Every candidate exactly once, best first."""
    return await backend.lists.run(lambda r: r.rank(**dict(body)))


@router.get("/similar/{item:id}")
@router.get("/similar")
async def similar(backend: BackendDep, item: UrlId, k: K = 10, lang: Lang = None) -> Ranking:
    """Items like this one, each with what they have in common."""
    return await backend.lists.run(lambda r: r.similar(item, k=k, lang=lang))
