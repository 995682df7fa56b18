"""Writing and hiding reviews, a user's data, and erasure."""

from typing import Any, Literal

from fastapi import Response
from pydantic import Field

from rgnn.errors import InvalidInputError
from rgnn.review import Review
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import (
    Body,
    Deleted,
    Found,
    NewReview,
    NewReviews,
    Receipts,
    ReviewVisibility,
    UrlId,
    batch_of,
    checked,
    example,
)
from rgnn_service.results import Receipt, Swap, UserData

router = api_router("Writing")


class ReviewSwap(Body):
    model_config = example(
        old={"user": "ann", "item": "kettle-02", "rating": 2, "time": "2026-05-01T09:30:00Z"},
        new={"user": "ann", "item": "kettle-02", "rating": 4},
        dated=True,
    )

    old: NewReview | None = Field(description="The pair's review, exactly as stored; null for none")
    new: NewReview | None = Field(description="What takes its place; null for none")
    dated: bool = Field(False, description="Give `new` the store's time for its own")

    def review(self, name: Literal["old", "new"]) -> Review | None:
        posted: NewReview | None = getattr(self, name)
        try:
            return posted.review() if posted else None
        except InvalidInputError as error:
            raise InvalidInputError(f"{name}.{error.field}", error.problem) from None


def _before_training(model: type) -> dict[int | str, dict[str, Any]]:
    return {202: {"model": model, "description": "Stored; there is no model to update yet"}}


@router.post("/reviews", responses=_before_training(Receipt))
async def add_review(backend: BackendDep, body: NewReview, response: Response) -> Receipt:
    """Answers once the review is stored and both profiles are fresh. Safe to send again."""
    receipt = await backend.reviews.submit(body.review())
    response.status_code = 200 if receipt.model else 202
    return receipt


@router.post("/reviews/batch", responses=_before_training(Receipts))
async def add_reviews(backend: BackendDep, body: NewReviews, response: Response) -> Receipts:
    """The same for many reviews. An invalid one refuses them all."""
    with batch_of("reviews"):
        receipts = await backend.add_batch(checked("reviews", body.reviews, NewReview.review))
    response.status_code = 200 if all(receipt.model for receipt in receipts) else 202
    return Receipts(receipts)


@router.post("/reviews/swap")
async def swap_review(backend: BackendDep, body: ReviewSwap) -> Swap:
    """Replaces a review only if it is still the one that you saw. The opposite swap undoes it."""
    old, new = body.review("old"), body.review("new")
    return await backend.changes.run(lambda r: r.swap_review(old, new, dated=body.dated))


@router.put("/reviews/hidden")
async def set_hidden(backend: BackendDep, body: ReviewVisibility) -> Found:
    """Takes a review out of every answer, whatever is posted or imported, or shows it again."""
    return Found(await backend.changes.run(lambda r: r.set_hidden(**dict(body))))


@router.get("/users/{user:id}")
@router.get("/users")
async def user_data(backend: BackendDep, user: UrlId) -> UserData:
    """Everything stored about a user, unmasked. An e-mail address matches in any letter case."""
    return await backend.changes.run(lambda r: r.user(user))


@router.delete("/reviews")
async def delete_review(backend: BackendDep, user: UrlId, item: UrlId) -> Deleted:
    """Erases one review. An older version, sent again, cannot bring it back."""
    return Deleted(await backend.changes.run(lambda r: r.delete_review(user, item)))


@router.delete("/users/{user:id}")
@router.delete("/users")
async def delete_user(backend: BackendDep, user: UrlId) -> Deleted:
    """Erases a user's reviews and events, and all that was learned. An address is in any case."""
    return Deleted(await backend.changes.run(lambda r: r.delete_user(user)))


@router.delete("/items/{item:id}")
@router.delete("/items")
async def delete_item(backend: BackendDep, item: UrlId) -> Deleted:
    """Erases an item's reviews, entry and events, and all that was learned for the item."""
    return Deleted(await backend.changes.run(lambda r: r.delete_item(item)))
