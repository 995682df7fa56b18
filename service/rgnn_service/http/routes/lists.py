"""Lists of items: recommended, ranked and similar."""

from typing import Annotated

from fastapi import Query

from rgnn_service.http.responses import Json
from rgnn_service.http.routing import Served, api_router
from rgnn_service.http.schemas import Candidates, Number, UrlId, Visitor
from rgnn_service.recommend import MAX_K, Ranking

router = api_router("Lists")

K = Annotated[int, Query(ge=1, le=MAX_K, description="How many items")]


@router.get("/recommend/{user}", response_model=Ranking)
@router.get("/recommend", response_model=Ranking)
async def recommend(
    backend: Served, user: UrlId, k: K = 10, min_rating: Number | None = None
) -> Json:
    """Items that the user is likely to choose and like. An unknown user gets popular ones."""
    return Json(await backend.rank(lambda r: r.recommend(user, k=k, min_rating=min_rating)))


@router.post("/recommend", response_model=Ranking)
async def recommend_for_visitor(backend: Served, body: Visitor) -> Json:
    """The same from a user, the items that a visitor viewed, both or neither. Stores nothing."""
    ranking = await backend.rank(
        lambda r: r.recommend(
            body.user, items=body.items, exclude=body.exclude, k=body.k, min_rating=body.min_rating
        )
    )
    return Json(ranking)


@router.post("/rank", response_model=Ranking)
async def rank(backend: Served, body: Candidates) -> Json:
    """Every candidate exactly once, best first."""
    return Json(await backend.rank(lambda r: r.rank(body.candidates, body.user, items=body.items)))


@router.get("/similar/{item}", response_model=Ranking)
@router.get("/similar", response_model=Ranking)
async def similar(backend: Served, item: UrlId, k: K = 10) -> Json:
    """Items like this one, with the words that they share."""
    return Json(await backend.rank(lambda r: r.similar(item, k=k)))
