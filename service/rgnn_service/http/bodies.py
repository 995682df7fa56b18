"""Reading a JSON body, at a cost that its limits bound."""

import re
from itertools import islice
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from rgnn_service.http.errors import Refusal, invalid_field
from rgnn_service.http.limits import MAX_BATCH, MAX_DEPTH, MAX_TOKENS, MIN_RATE, PATIENCE

Shape = TypeVar("Shape", bound=BaseModel)

TIMED_OUT = "rgnn.timed_out"
"""Is put in the scope of a request whose connection was closed for being too slow."""

# The closing quote is optional, so an unclosed string is read once.
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)


async def read_body(request: Request, shape: type[Shape], limit: int) -> Shape:
    _check_headers(request, limit)
    body = await _receive(request, limit)
    if _has_too_many_tokens(body):
        message = f"the body holds too many values; a list takes at most {MAX_BATCH:,} entries"
        raise Refusal(413, "too_large", message, "body")
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
    if first["type"] != "json_invalid":
        raise invalid_field(first["loc"], first)
    cause = first["ctx"]["error"]
    if "recursion limit" in cause:
        cause = f"it is nested over {MAX_DEPTH} levels deep"
    elif "hex escape" in cause:
        cause += "; it holds a lone surrogate, as when a text is cut in the middle of an emoji"
    raise Refusal(400, "bad_json", f"the body must be JSON, in UTF-8 ({cause})", "body")


def _check_headers(request: Request, limit: int) -> None:
    headers = dict(request.scope["headers"])
    # A page from elsewhere can post forms and text, but a browser asks us before it sends JSON.
    if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        message = "send JSON, with the header `Content-Type: application/json`"
        raise Refusal(415, "not_json", message, "Content-Type")
    if headers.get(b"content-encoding", b"identity").lower() != b"identity":
        raise Refusal(415, "not_json", "send the body uncompressed", "Content-Encoding")
    if int(headers.get(b"content-length", 0)) > limit:
        raise _too_large(limit)


async def _receive(request: Request, limit: int) -> bytearray:
    body = bytearray()
    while True:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            if TIMED_OUT in request.scope:
                raise too_slow()
            raise Refusal(400, "bad_request", "the connection closed before the body ended")
        body += message.get("body", b"")
        if len(body) > limit:
            raise _too_large(limit)
        if not message.get("more_body"):
            return body


def _has_too_many_tokens(body: bytearray) -> bool:
    """Parsed, megabytes of `[0,0,0…` would take twenty times their size."""
    if len(body) <= MAX_TOKENS or sum(map(body.count, b'",[{')) <= MAX_TOKENS:
        return False
    return any(islice(_TOKEN.finditer(body), MAX_TOKENS, None))


def too_slow() -> Refusal:
    message = (
        f"the request stalled for {PATIENCE} s, or came at under {MIN_RATE >> 10} KiB a second; "
        "send it again"
    )
    return Refusal(408, "too_slow", message)


def _too_large(limit: int) -> Refusal:
    message = f"the body is over {limit >> 20} MiB; send less at a time"
    return Refusal(413, "too_large", message, "body")
