"""What every request passes through: an id, the access check, a memory bound, errors, a log."""

import re
import time
from random import getrandbits

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rgnn_service.http.access import Access
from rgnn_service.http.errors import Refusal, refusal_for, retry_after
from rgnn_service.http.limits import MAX_BODY, MAX_HELD, SMALL_BODY
from rgnn_service.http.logs import RequestLog
from rgnn_service.http.metrics import Metrics

_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE"})
_POLLED = frozenset({"/healthz", "/readyz", "/metrics"})
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class Gate:
    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics, log: RequestLog) -> None:
        self._app = app
        self._access = access
        self._metrics = metrics
        self._log = log
        self._held = 0
        """Bytes of the bodies of the requests under way."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = time.perf_counter()
        headers = dict(scope["headers"])
        request_id = headers.get(b"x-request-id", b"")
        if not _REQUEST_ID.fullmatch(request_id):
            request_id = b"%016x" % getrandbits(64)
        scope["path"] = scope["raw_path"].decode("latin-1")  # routes decode their own ids
        status, code, size = 0, None, 0

        async def receive_counted() -> Message:
            nonlocal size
            message = await receive()
            piece = len(message.get("body", b""))
            size += piece
            self._held += piece
            if size > SMALL_BODY:
                self._check_room(size)
            return message

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS, (b"x-request-id", request_id)]
            await send(message)

        try:
            self._access.check(scope["method"], scope["path"], headers)
            try:
                await self._app(scope, receive_counted, send_marked)
            finally:
                self._held -= size
        except Exception as error:
            refusal = refusal_for(error, request_id.decode())
            if refusal.status != 500:  # whose frames are logged
                # The frames hold the body and this frame: a cycle, which could stay for long.
                error.__traceback__ = error.__context__ = None
            code = refusal.problem.code
            if not status:
                await refusal.response()(scope, receive, send_marked)

        seconds = time.perf_counter() - began
        # Only words of ours become labels: a path or a method is whatever the caller typed.
        route = getattr(scope.get("route"), "path", "none")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.time_request(method, route, status, seconds)
        if code or route not in _POLLED:
            self._log.add(request_id.decode(), method, route, status, seconds, code)

    def _check_room(self, size: int) -> None:
        """Only batches of reviews pass MAX_BODY. They leave half of the room to everything else."""
        if self._held > (MAX_HELD if size > MAX_BODY else 2 * MAX_HELD):
            message = "too many large requests are under way; send this one again shortly"
            raise Refusal(429, "busy", message, headers=retry_after(1))
