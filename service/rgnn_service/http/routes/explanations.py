"""The words behind a rating."""

from typing import Annotated

from fastapi import Query

from rgnn.errors import InvalidInputError
from rgnn.review import MAX_LANG_LENGTH, Side
from rgnn_service.explain import (
    MAX_KEYWORDS,
    MAX_RECENT,
    Explanation,
    GraphView,
    ItemSummary,
    Question,
)
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import UrlId

router = api_router("Explanations")

K = Annotated[int, Query(ge=1, le=MAX_KEYWORDS, description="How many words a list has")]
Lang = Annotated[
    str | None, Query(max_length=MAX_LANG_LENGTH, description="The language to quote, such as de")
]
Recent = Annotated[int, Query(ge=0, le=MAX_RECENT, description="How many reviews to show")]


@router.get("/explain/{user:id}/{item:id}")
@router.get("/explain")
async def explain(
    backend: BackendDep, user: UrlId, item: UrlId, k: K = 10, lang: Lang = None
) -> Explanation:
    """A prediction, the parts that sum to it, and both sides' keywords, best first."""
    return await backend.explanations.submit(Question(user, item, k, lang or None))


@router.get("/items/{item:id}")
@router.get("/items")
async def describe_item(
    backend: BackendDep, item: UrlId, k: K = 5, lang: Lang = None
) -> ItemSummary:
    """The item's entry, and what reviewers say: a summary, and aspects with quotes."""
    return await backend.reads.run(lambda r: r.item(item, k=k, lang=lang or None))


@router.get("/graph")
async def graph(
    backend: BackendDep, user: UrlId | None = None, item: UrlId | None = None, recent: Recent = 10
) -> GraphView:
    """The review graph of a user or of an item: words with scores and layers, and typed edges."""
    owner = user or item
    if owner is None or (user and item):
        raise InvalidInputError("user", "or item is needed, but not both")
    side: Side = "user" if user else "item"
    return await backend.reads.run(lambda r: r.graph(side, owner, recent=recent))
