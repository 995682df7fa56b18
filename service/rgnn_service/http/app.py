"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, NoReturn

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match, Route

from rgnn_service.http.access import Access
from rgnn_service.http.backend import Backend
from rgnn_service.http.bodies import BodyLimitMiddleware
from rgnn_service.http.errors import Refusal, bad_json, invalid_field
from rgnn_service.http.logs import RequestLog
from rgnn_service.http.metrics import Metrics
from rgnn_service.http.middleware import RequestMiddleware
from rgnn_service.http.routes import (
    blocks,
    events,
    explanations,
    insights,
    items,
    lists,
    operations,
    opinions,
    pages,
    predictions,
    reviews,
)
from rgnn_service.settings import ServiceSettings

DESCRIPTION = """\
Ratings and recommendations learned from review text, with the words behind them.

Ids are opaque text, and a whole JSON number means its digits. A route that takes an id in its
path also takes it as a query parameter. If the service has keys, send one as a bearer token.
"""

# Routes are tried in order, so the busiest come first. One flat list is faster than nested routers.
ROUTES = [
    route
    for module in (
        predictions,
        explanations,
        lists,
        opinions,
        events,
        reviews,
        items,
        blocks,
        insights,
        operations,
        pages,
    )
    for route in module.router.routes
]


def create_app(settings: ServiceSettings) -> FastAPI:
    metrics = Metrics()
    log = RequestLog(settings.log_level)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        async with Backend(settings, metrics) as backend:
            yield {"backend": backend}
            log.flush()

    app = _Api(
        title="rgnn",
        version=version("rgnn"),
        description=DESCRIPTION,
        routes=ROUTES,
        lifespan=lifespan,
        redirect_slashes=False,
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: _reword_invalid, HTTPException: _reword_http},
        # FastAPI's own telemetry would export URLs and exception messages, which hold ids.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(BodyLimitMiddleware)
    app.add_middleware(RequestMiddleware, Access(settings), metrics, log)
    return app


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Middleware checks the keys, so no route declares them."""
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"key": []}, {}]
        return schema


# These two handlers replace FastAPI's. They raise, so that `RequestMiddleware` answers and logs.


async def _reword_invalid(request: Request, error: RequestValidationError) -> NoReturn:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        raise bad_json(error.__cause__)
    raise invalid_field(first["loc"][1:], first)


async def _reword_http(request: Request, error: HTTPException) -> NoReturn:
    if isinstance(error, Refusal):
        raise error
    if error.status_code == 400:
        raise bad_json(error.__cause__)
    if error.status_code != 405:
        message = "there is no such route; /docs lists them. Write / in an id as %2F"
        raise Refusal(404, "not_found", message)
    same_path = [
        route
        for route in request.app.routes
        if isinstance(route, Route) and route.matches(request.scope)[0] != Match.NONE
    ]
    allowed = ", ".join(sorted({method for route in same_path for method in route.methods or ()}))
    raise Refusal(405, "wrong_method", f"this route takes {allowed}", headers={"Allow": allowed})
