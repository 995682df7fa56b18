"""What uvicorn has no setting for: limits on a request's head, and on a slow client.

These arise before a request reaches the application or after it has left, so middleware cannot
see them. Uvicorn's h11 parser bounds a head, but no time, and it nearly doubles a request's cost.
Uvicorn does not document the class that this extends, so pyproject.toml pins its minor version.
"""

import asyncio
import re
from http import HTTPStatus
from typing import Any, cast

from httptools import HttpParserError
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from rgnn_service.http.bodies import TIMED_OUT
from rgnn_service.http.errors import Refusal, too_slow
from rgnn_service.http.limits import KEEP_ALIVE, MAX_HEAD, MAX_PIPELINED, MAX_STALL, MIN_RATE

_NOT_HTTP = Refusal(400, "bad_request", "this is not valid HTTP; percent-encode the ids in the URL")
_LONG_HEAD = Refusal(431, "too_large", f"the URL and headers are over {MAX_HEAD >> 10} KiB")

_UPGRADE_HEADER = re.compile(rb"\n(?i:upgrade):")
_TICK = MAX_STALL / 10


class LimitedConnection(HttpToolsProtocol):
    """Adds to the callbacks of asyncio and httptools. Uvicorn still parses and runs requests."""

    _unparsed = 0
    """Bytes received since the last complete head, piece of a body or request."""
    _in_body = False
    _requests: tuple[RequestResponseCycle, ...] = ()
    """The newest request, after those that were unanswered when it came."""

    # Time is counted in ticks, so that a stall of our own event loop is not blamed on the client.
    _idle = 0.0
    """Seconds for which the client has begun no request."""
    _behind = 0.0
    """Seconds that its head has taken, or by which its body has fallen behind `MIN_RATE`."""
    _not_reading = 0.0
    """Seconds for which the `_unsent` bytes of its answers have stayed the same."""
    _unsent = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(_TICK, self._tick)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        for request in self._requests[:-1]:  # Uvicorn tells only the newest.
            request.disconnected = True
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # The parser drops the body of a request that offers HTTP/2, as Java's client does by
        # default. So the header is renamed, at the same length. Valid JSON cannot match it.
        data = _UPGRADE_HEADER.sub(b"\nIgnored:", data)
        # The parser is never given more than would fit in a head.
        while data and not self.transport.is_closing():
            if not (room := MAX_HEAD - self._unparsed):
                self._refuse(_LONG_HEAD)
                return
            piece, data = data[:room], data[room:]
            self._unparsed += len(piece)
            super().data_received(piece)

    def on_headers_complete(self) -> None:
        unanswered = [request for request in self._requests if not request.response_complete]
        if self.parser.should_upgrade() or len(unanswered) > MAX_PIPELINED:
            raise HttpParserError
        super().on_headers_complete()
        self._requests = *unanswered, self.cycle
        self._unparsed, self._idle, self._behind, self._in_body = 0, 0, 0, True

    def on_body(self, body: bytes) -> None:
        self._unparsed, self._behind = 0, max(0, self._behind - len(body) / MIN_RATE)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._unparsed, self._behind, self._in_body = 0, 0, False
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        self._refuse(_NOT_HTTP)

    def _tick(self) -> None:
        self._timer = self.loop.call_later(_TICK, self._tick)
        unsent = self.transport.get_write_buffer_size()
        self._not_reading = self._not_reading + _TICK if 0 < unsent == self._unsent else 0
        self._unsent = unsent
        if self._not_reading >= MAX_STALL:
            self.transport.abort()  # Closing would wait for the client to read.
        elif self._owes_an_answer():
            return
        elif self._in_body or self._unparsed:
            self._behind += _TICK
            if self._behind > MAX_STALL:
                if self._in_body:
                    cast(dict[str, Any], self.scope)[TIMED_OUT] = True
                self._refuse(too_slow())
        else:
            self._idle += _TICK  # Uvicorn's own timer starts only with an answer.
            if self._idle > KEEP_ALIVE:
                self.transport.close()

    def _owes_an_answer(self) -> bool:
        """Whether a request has arrived whole and is not yet answered."""
        whole = self._requests[:-1] if self._in_body else self._requests
        return not all(request.response_complete for request in whole)

    def _refuse(self, refusal: Refusal) -> None:
        """Close, after an answer unless it would be taken for another request's or be a second."""
        answered = self._in_body and self.cycle.response_started
        if not (answered or self._owes_an_answer() or self.transport.is_closing()):
            response, status = refusal.response(), HTTPStatus(refusal.status_code)
            lines = [f"HTTP/1.1 {status.value} {status.phrase}".encode(), b"connection: close"]
            lines += [b": ".join(header) for header in response.raw_headers]
            self.transport.write(b"\r\n".join([*lines, b"", response.body]))
        self.transport.close()
