"""The reviews behind what an item's page says."""

from typing import Annotated

from fastapi import Query

from rgnn.review import MAX_ID_LENGTH, MAX_LANG_LENGTH
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import UrlId
from rgnn_service.opinions.cursors import MAX_CURSOR_LENGTH
from rgnn_service.opinions.pages import MAX_PAGE
from rgnn_service.opinions.results import OpinionTone, ReviewPage

router = api_router("Explanations")

AspectName = Annotated[
    str | None, Query(max_length=MAX_ID_LENGTH, description="A name from an item's `aspects`")
]
Lang = Annotated[
    str | None, Query(max_length=MAX_LANG_LENGTH, description="Only reviews in this language")
]
Cursor = Annotated[
    str | None, Query(max_length=MAX_CURSOR_LENGTH, description="The `next` of the page before")
]
K = Annotated[int, Query(ge=1, le=MAX_PAGE, description="How many reviews a page has at most")]
Unscreened = Annotated[bool, Query(description="Keep the sentences that are unfit for shoppers")]


@router.get("/reviews")
async def list_reviews(
    backend: BackendDep,
    item: UrlId | None = None,
    user: UrlId | None = None,
    aspect: AspectName = None,
    tone: OpinionTone | None = None,
    lang: Lang = None,
    cursor: Cursor = None,
    k: K = 20,
    unscreened: Unscreened = False,
) -> ReviewPage:
    """Masked reviews, newest first. `user` and `unscreened` need a key that writes."""
    return await backend.reads.run(
        lambda r: r.reviews(
            item,
            user=user,
            aspect=aspect,
            tone=tone,
            lang=lang,
            cursor=cursor,
            k=k,
            unscreened=unscreened,
        )
    )
