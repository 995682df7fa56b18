"""Predicted ratings."""

import orjson
from fastapi import Request, Response
from pydantic import ValidationError
from starlette.routing import Route

from rgnn_service.http.errors import bad_json, invalid_field
from rgnn_service.http.routing import BackendDep, api_router, check_query
from rgnn_service.http.schemas import Pair, Pairs, Predictions
from rgnn_service.results import Prediction

router = api_router("Predictions")


@router.post("/predict")
async def predict(backend: BackendDep, body: Pair) -> Prediction:
    """The rating that a user would give an item. A count of 0 reviews marks a cold start."""
    return await backend.predictions.submit((body.user, body.item))


_DOCUMENTED_ROUTE = router.routes[-1]


async def _predict_directly(request: Request) -> Response:
    """Calls `predict` from a plain route: FastAPI's parameters cost more than a prediction does."""
    request.scope["route"] = _DOCUMENTED_ROUTE
    await check_query(request)
    try:
        body = Pair.model_validate(await request.json())
    except ValidationError as error:
        first = error.errors()[0]
        raise invalid_field(first["loc"], first) from None
    except (ValueError, RecursionError) as error:
        raise bad_json(error) from None
    prediction = await predict(request.state.backend, body)
    return Response(orjson.dumps(prediction), media_type="application/json")


router.routes.insert(
    0, Route("/predict", _predict_directly, methods=["POST"], include_in_schema=False)
)


@router.post("/predict/batch")
async def predict_batch(backend: BackendDep, body: Pairs) -> Predictions:
    """Predictions in the order of the pairs, all from one model."""
    pairs = [(pair["user"], pair["item"]) for pair in body.pairs]
    return Predictions(await backend.prediction_batches.submit(pairs))
