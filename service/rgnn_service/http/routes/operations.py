"""What operators and the console ask: health, metrics, and what the store holds."""

import asyncio
from typing import Annotated

from fastapi import Query, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from rgnn.errors import RgnnError
from rgnn.review import MAX_ID_LENGTH, Side
from rgnn_service.errors import NoModelError
from rgnn_service.http.errors import Refusal, refusal_for
from rgnn_service.http.limits import MAX_SEARCH
from rgnn_service.http.responses import Json
from rgnn_service.http.routing import Served, api_router
from rgnn_service.http.schemas import Health, Ids, ShopStatus
from rgnn_service.recommender import Recommender

router = api_router("Operations")


@router.get("/healthz", response_model=Health)
async def alive() -> Json:
    """The process runs. Needs no key."""
    return Json(Health())


@router.get("/readyz", response_model=Health)
async def ready(backend: Served) -> Json:
    """The store answers and a model is loaded. Needs no key."""
    try:
        await backend.ready()
    except NoModelError:
        raise
    except RgnnError as error:
        # Anybody may ask, and the full message says where the store is.
        full = refusal_for(error, "")
        message = "the store or its model cannot be used; `rgnn status` says why"
        raise Refusal(503, full.problem.code, message, headers=full.headers) from None
    return Json(Health())


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(backend: Served) -> Response:
    """Prometheus metrics, summed over this service's workers."""
    try:
        state = await backend.probe(Recommender.status)
    except RgnnError:
        state = None
    text = await asyncio.to_thread(backend.metrics.render, state)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/status", response_model=ShopStatus)
async def status(backend: Served) -> Json:
    """What the store holds, and the live model with its validation figures."""
    s = await backend.read(Recommender.status)
    counts = s.reviews, s.users, s.items, s.backlog
    return Json(ShopStatus(s.sample, s.scale, *counts, s.model, s.advice))


@router.get("/search", response_model=Ids)
async def search(
    backend: Served,
    side: Side,
    prefix: Annotated[str, Query(max_length=MAX_ID_LENGTH)] = "",
    limit: Annotated[int, Query(ge=1, le=MAX_SEARCH)] = 10,
) -> Json:
    """The first users or items whose id starts with the prefix."""
    return Json(Ids(await backend.read(lambda r: r.search(side, prefix, limit))))
