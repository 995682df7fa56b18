"""What every request passes through: an id, the access check, one shape of errors, and the log."""

import re
import time
from random import getrandbits

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rgnn_service.http.access import Access
from rgnn_service.http.errors import refusal_for
from rgnn_service.http.logs import RequestLog
from rgnn_service.http.metrics import Metrics

_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE"})
_POLLED = frozenset({"/healthz", "/readyz", "/metrics"})
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class RequestMiddleware:
    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics, log: RequestLog) -> None:
        self._app = app
        self._access = access
        self._metrics = metrics
        self._log = log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = time.perf_counter()
        headers = dict(scope["headers"])
        request_id = headers.get(b"x-request-id", b"")
        if not _REQUEST_ID.fullmatch(request_id):
            request_id = b"%016x" % getrandbits(64)
        # Routes match the path as it was sent, so that `%2F` stays inside its id.
        scope["path"] = scope["raw_path"].decode("latin-1")
        status, code = 0, None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS, (b"x-request-id", request_id)]
            await send(message)

        try:
            asked = scope["method"], scope["path"], scope["query_string"]
            scope.setdefault("state", {})["has_read_key"] = self._access.check(*asked, headers)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            refusal = refusal_for(error, request_id.decode())
            if refusal.status_code != 500:  # The log shows a 500's frames.
                _drop_tracebacks(error)
            code = refusal.problem.code
            if not status:
                await refusal.response()(scope, receive, send_with_headers)

        seconds = time.perf_counter() - began
        # Only words of ours become labels: a path or a method is whatever the caller typed.
        route = getattr(scope.get("route"), "path_format", "none")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.time_request(method, route, status, seconds)
        if code or route not in _POLLED:
            self._log.add(
                request_id=request_id.decode(),
                method=method,
                route=route,
                status=status,
                ms=round(seconds * 1000, 2),
                error=code,
            )


def _drop_tracebacks(error: BaseException | None) -> None:
    """Their frames hold the body and the error, in a cycle that the collector frees only late."""
    while error:
        error.__traceback__ = None
        error = error.__context__
