"""What needs a key that writes: reviews, hiding, a user's data, erasure and availability."""

from typing import Any

from rgnn.errors import InvalidInputError
from rgnn_service.http.responses import Json
from rgnn_service.http.routing import Served, api_router
from rgnn_service.http.schemas import (
    Availabilities,
    Availability,
    Deleted,
    Found,
    ItemAvailability,
    NewReview,
    NewReviews,
    Receipts,
    ReviewVisibility,
    UrlId,
)
from rgnn_service.results import Receipt, UserData

router = api_router("Writing")


def _before_training(model: type) -> dict[int | str, dict[str, Any]]:
    return {202: {"model": model, "description": "Stored; there is no model to update yet"}}


@router.post("/reviews", response_model=Receipt, responses=_before_training(Receipt))
async def add_review(backend: Served, body: NewReview) -> Json:
    """Answers once the review is stored and both profiles are fresh. Safe to send again."""
    receipt = await backend.reviews.submit(body.review())
    return Json(receipt, 200 if receipt.model else 202)


@router.post("/reviews/batch", response_model=Receipts, responses=_before_training(Receipts))
async def add_reviews(backend: Served, body: NewReviews) -> Json:
    """The same for many reviews. An invalid one refuses them all."""
    try:
        receipts = await backend.add_batch(body.checked())
    except InvalidInputError as error:
        if error.field.startswith("reviews."):
            raise
        raise error.of_review(0) from None  # the only one
    return Json(Receipts(receipts), 200 if all(r.model for r in receipts) else 202)


@router.put("/reviews/hidden", response_model=Found)
async def set_hidden(backend: Served, body: ReviewVisibility) -> Json:
    """Takes a review out of every answer, whatever is posted or imported, or shows it again."""
    return Json(
        Found(await backend.change(lambda r: r.set_hidden(body.user, body.item, body.hidden)))
    )


@router.get("/users/{user}", response_model=UserData)
@router.get("/users", response_model=UserData)
async def user_data(backend: Served, user: UrlId) -> Json:
    """Everything stored about a user, unmasked. An e-mail address matches in any letter case."""
    return Json(await backend.change(lambda r: r.user(user)))


@router.delete("/reviews", response_model=Deleted)
async def delete_review(backend: Served, user: UrlId, item: UrlId) -> Json:
    """Erases one review. An older version, sent again, cannot bring it back."""
    return Json(Deleted(await backend.change(lambda r: r.delete_review(user, item))))


@router.delete("/users/{user}", response_model=Deleted)
@router.delete("/users", response_model=Deleted)
async def delete_user(backend: Served, user: UrlId) -> Json:
    """Erases a user's reviews, and all that was learned. An e-mail address matches in any case."""
    return Json(Deleted(await backend.change(lambda r: r.delete_user(user))))


@router.delete("/items/{item}", response_model=Deleted)
@router.delete("/items", response_model=Deleted)
async def delete_item(backend: Served, item: UrlId) -> Json:
    """Erases an item's reviews, and all that was learned for the item."""
    return Json(Deleted(await backend.change(lambda r: r.delete_item(item))))


@router.put("/items/{item}", response_model=ItemAvailability)
@router.put("/items", response_model=ItemAvailability)
async def set_available(backend: Served, body: Availability, item: UrlId) -> Json:
    """An unavailable item keeps its reviews and leaves the lists."""
    await backend.change(lambda r: r.set_available({item: body.available}))
    return Json(ItemAvailability(item=item, available=body.available))


@router.post("/items/batch", response_model=Availabilities)
async def set_available_batch(backend: Served, body: Availabilities) -> Json:
    """The same for many items."""
    items = {entry.item: entry.available for entry in body.items}
    await backend.change(lambda r: r.set_available(items))
    return Json(body)
