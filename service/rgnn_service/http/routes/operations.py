"""What operators and the console ask: health, metrics, and what the store holds."""

import asyncio
from dataclasses import dataclass, fields
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from rgnn.errors import RgnnError
from rgnn.review import MAX_ID_LENGTH, Side
from rgnn_service.errors import NoModelError
from rgnn_service.http.errors import Refusal, refusal_for
from rgnn_service.http.limits import MAX_SEARCH
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import Health, Ids
from rgnn_service.recommender import Recommender
from rgnn_service.results import ShopStatus

router = api_router("Operations")


@dataclass(frozen=True, slots=True)
class ServiceStatus(ShopStatus):
    """`read_only` says that the caller's key only reads. Such a key gets no `train_command`."""

    read_only: bool
    train_command: str | None
    """What trains this store, while it has no model or an old one. It holds no password."""


@router.get("/healthz")
async def alive() -> Health:
    """The process runs. Needs no key."""
    return Health()


@router.get("/readyz")
async def ready(
    backend: BackendDep,
    model: Annotated[
        Literal["required", "optional"],
        Query(description="`optional` lets a new shop take the reviews for its first model."),
    ] = "required",
) -> Health:
    """The store answers and a model is loaded. Needs no key."""
    try:
        await backend.ready(needs_model=model == "required")
    except NoModelError:
        raise
    except RgnnError as error:
        # Anybody may ask, and the full message says where the store is.
        full = refusal_for(error, "")
        message = "the store or its model cannot be used; `rgnn status` says why"
        raise Refusal(503, full.problem.code, message, headers=full.headers) from None
    return Health()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(backend: BackendDep) -> Response:
    """Prometheus metrics, summed over this service's workers."""
    try:
        state = await backend.probes.run(Recommender.status)
    except RgnnError:
        state = None
    text = await asyncio.to_thread(backend.metrics.render, state)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/status")
async def status(request: Request, backend: BackendDep) -> ServiceStatus:
    """What the store holds, and the live model with its validation figures."""
    found, read_only = await backend.reads.run(Recommender.status), request.state.has_read_key
    shop = {field.name: getattr(found, field.name) for field in fields(ShopStatus)}
    needs_training = found.model is None or found.advice is not None
    train = backend.train_command if needs_training and not read_only else None
    return ServiceStatus(**shop, read_only=read_only, train_command=train)


@router.get("/search")
async def search(
    backend: BackendDep,
    side: Side,
    prefix: Annotated[str, Query(max_length=MAX_ID_LENGTH)] = "",
    limit: Annotated[int, Query(ge=1, le=MAX_SEARCH)] = 10,
    events: Annotated[bool, Query(description="Also users who have only events.")] = False,
) -> Ids:
    """The first users or items whose id starts with the prefix."""
    return Ids(await backend.reads.run(lambda r: r.search(side, prefix, limit, events=events)))
