"""Predicted ratings."""

from rgnn_service import answers
from rgnn_service.http.responses import Json
from rgnn_service.http.routing import Served, api_router
from rgnn_service.http.schemas import Pair, Pairs, Predictions
from rgnn_service.results import Predicted, Prediction

router = api_router("Predictions")


@router.post("/predict", response_model=Prediction)
async def predict(backend: Served, body: Pair) -> Json:
    """The rating that a user would give an item. A count of 0 reviews marks a cold start."""
    users, items = [body.user], [body.item]
    return Json(_answers(users, items, await backend.predictions.submit((users, items)))[0])


@router.post("/predict/batch", response_model=Predictions)
async def predict_batch(backend: Served, body: Pairs) -> Json:
    """Predictions in the order of the pairs, all from one model."""
    users, items = [pair["user"] for pair in body.pairs], [pair["item"] for pair in body.pairs]
    predicted = await backend.prediction_batches.submit((users, items))
    return Json({"predictions": _answers(users, items, predicted)})


def _answers(users: list[str], items: list[str], predicted: Predicted) -> list[answers.Prediction]:
    """As dicts, which are made and written several times faster than dataclasses."""
    model, ratings, user_counts, item_counts = predicted
    rows = zip(users, items, ratings, user_counts, item_counts, strict=True)
    return [
        {
            "user": user,
            "item": item,
            "rating": rating,
            "model": model,
            "user_reviews": by_user,
            "item_reviews": of_item,
        }
        for user, item, rating, by_user, of_item in rows
    ]
