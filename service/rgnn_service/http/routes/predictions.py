"""Predicted ratings. These are the busiest routes, so they alone leave FastAPI's usual path."""

import orjson
from fastapi import Request, Response
from pydantic import ValidationError
from starlette.routing import Route

from rgnn_service.http.errors import bad_json, invalid_field
from rgnn_service.http.routing import BackendDep, api_router, check_query
from rgnn_service.http.schemas import Pair, Pairs, Predictions
from rgnn_service.results import Predicted, Prediction

router = api_router("Predictions")


@router.post("/predict", response_model=Prediction)
async def predict(backend: BackendDep, body: Pair) -> Response:
    """The rating that a user would give an item. A count of 0 reviews marks a cold start."""
    users, items = [body.user], [body.item]
    return _json(_rows(users, items, await backend.predictions.submit((users, items)))[0])


@router.post("/predict/batch", response_model=Predictions)
async def predict_batch(backend: BackendDep, body: Pairs) -> Response:
    """Predictions in the order of the pairs, all from one model."""
    users, items = [pair["user"] for pair in body.pairs], [pair["item"] for pair in body.pairs]
    predicted = await backend.prediction_batches.submit((users, items))
    return _json({"predictions": _rows(users, items, predicted)})


def _rows(users: list[str], items: list[str], predicted: Predicted) -> list[dict[str, object]]:
    """`Prediction`s as dicts, since a batch of dataclasses would take half as long again."""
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


def _json(answer: object) -> Response:
    return Response(orjson.dumps(answer), media_type="application/json")


async def _predict_directly(request: Request) -> Response:
    """Calls `predict` itself, since FastAPI's handling of parameters costs more than `predict`."""
    request.scope["route"] = _DOCUMENTED_ROUTE
    await check_query(request)
    try:
        body = Pair.model_validate(await request.json())
    except ValidationError as error:
        first = error.errors()[0]
        raise invalid_field(first["loc"], first) from None
    except (ValueError, RecursionError) as error:
        raise bad_json(error) from None
    return await predict(request.state.backend, body)


# The plain route comes first and takes the requests. FastAPI's describes them in /docs and the log.
_DOCUMENTED_ROUTE = router.routes[0]
_direct_route = Route("/predict", _predict_directly, methods=["POST"], include_in_schema=False)
router.routes.insert(0, _direct_route)
