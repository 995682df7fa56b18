"""Middleware that bounds what a body may cost, before FastAPI parses it.

FastAPI's own `max_body_size` refuses in plain text, and knows nothing of other requests' bodies.
"""

import re
from itertools import islice

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rgnn_service.http.errors import Refusal, bad_json, busy, too_slow
from rgnn_service.http.limits import (
    MAX_BATCH,
    MAX_BATCH_BODY,
    MAX_BODY,
    MAX_HELD,
    MAX_ITEMS_TOKENS,
    MAX_TOKENS,
    SMALL_BODY,
)

TIMED_OUT = "rgnn.timed_out"
"""This key marks the scope of a request whose connection was closed for being too slow."""

_LIMITS = {
    "/reviews/batch": (MAX_BATCH_BODY, MAX_TOKENS),
    "/items/batch": (MAX_BATCH_BODY, MAX_ITEMS_TOKENS),
}

# The closing quote is optional, so that an unclosed string is read only once.
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)


class BodyLimitMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._held = 0
        """Bytes of the bodies of the requests under way."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        limit, tokens = _LIMITS.get(scope["path"], (MAX_BODY, MAX_TOKENS))
        size = 0

        async def receive_whole() -> Message:
            nonlocal size
            _check_headers(dict(scope["headers"]), limit)
            body, more = bytearray(), True
            while more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise too_slow() if TIMED_OUT in scope else _cut_off()
                piece, more = message.get("body", b""), message.get("more_body", False)
                body += piece
                size += len(piece)
                self._held += len(piece)
                self._check_size(size, limit)
            _check_content(body, tokens)
            return {"type": "http.request", "body": bytes(body)}

        try:
            await self._app(scope, receive_whole, send)
        finally:
            self._held -= size

    def _check_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise _too_large(limit)
        # Only batches of records pass MAX_BODY. They leave half of the room to everything else.
        if size > SMALL_BODY and self._held > (MAX_HELD if size > MAX_BODY else 2 * MAX_HELD):
            raise busy("too many large requests are under way")


def _check_headers(headers: dict[bytes, bytes], limit: int) -> None:
    # A page from elsewhere can post forms and text, but a browser asks us before it sends JSON.
    if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        message = "send JSON, with the header `Content-Type: application/json`"
        raise Refusal(415, "not_json", message, "Content-Type")
    if headers.get(b"content-encoding", b"identity").lower() != b"identity":
        raise Refusal(415, "not_json", "send the body uncompressed", "Content-Encoding")
    if int(headers.get(b"content-length", 0)) > limit:
        raise _too_large(limit)


def _check_content(body: bytearray, tokens: int) -> None:
    if not body:
        raise bad_json("it is empty")
    if 0 in body[:4]:  # Python would parse UTF-16 and UTF-32, whose tokens are not counted here.
        raise bad_json("it has another encoding")
    # Once parsed, megabytes of `[{},{},…` would take twenty times their size.
    may_have_too_many = len(body) > tokens and sum(map(body.count, b'",[{')) > tokens
    if may_have_too_many and any(islice(_TOKEN.finditer(body), tokens, None)):
        message = f"the body holds too many values; a list takes at most {MAX_BATCH:,} entries"
        raise Refusal(413, "too_large", message, "body")


def _too_large(limit: int) -> Refusal:
    return Refusal(
        413, "too_large", f"the body is over {limit >> 20} MiB; send less at a time", "body"
    )


def _cut_off() -> Refusal:
    return Refusal(400, "bad_request", "the connection closed before the body ended")
