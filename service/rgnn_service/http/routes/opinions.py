"""The reviews behind what an item's page says."""

from datetime import date
from typing import Annotated

from fastapi import Query

from rgnn.review import MAX_ID_LENGTH, MAX_LANG_LENGTH
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import UrlId
from rgnn_service.opinions.cursors import MAX_CURSOR_LENGTH
from rgnn_service.opinions.filters import MAX_SOUGHT_LENGTH
from rgnn_service.opinions.histories import Moderated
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
Word = Annotated[
    str | None,
    Query(max_length=MAX_SOUGHT_LENGTH, description="Only reviews with these words, in any form"),
]
QuoteText = Annotated[
    str | None, Query(max_length=MAX_SOUGHT_LENGTH, description="Only reviews with this quote")
]
Since = Annotated[date | None, Query(description="Only reviews from this day on, in UTC")]
Moderation = Annotated[
    Moderated | None, Query(description="Which reviews to list, each with its author")
]
Unscreened = Annotated[bool, Query(description="Keep the sentences that are unfit for shoppers")]


@router.get("/reviews")
async def list_reviews(
    backend: BackendDep,
    item: UrlId | None = None,
    user: UrlId | None = None,
    aspect: AspectName = None,
    tone: OpinionTone | None = None,
    lang: Lang = None,
    word: Word = None,
    quote: QuoteText = None,
    since: Since = None,
    cursor: Cursor = None,
    k: K = 20,
    unscreened: Unscreened = False,
    moderation: Moderation = None,
) -> ReviewPage:
    """Masked reviews, newest first. `user`, `unscreened` and `moderation` need a writing key."""
    return await backend.reads.run(
        lambda r: r.reviews(
            item,
            user=user,
            aspect=aspect,
            tone=tone,
            lang=lang,
            word=word,
            quote=quote,
            since=since,
            cursor=cursor,
            k=k,
            unscreened=unscreened,
            moderation=moderation,
        )
    )
