"""Uvicorn's fast HTTP parser, mended where a request would be lost, grow or wait without bound."""

import asyncio
from typing import Any, cast

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from rgnn_service.http.bodies import TIMED_OUT, too_slow
from rgnn_service.http.errors import Refusal
from rgnn_service.http.limits import KEEP_ALIVE, MAX_HEAD, MAX_PIPELINED, MIN_RATE, PATIENCE

_NOT_HTTP = Refusal(400, "bad_request", "this is not valid HTTP; percent-encode the ids in the URL")
_LONG_HEAD = Refusal(431, "too_large", f"the URL and headers are over {MAX_HEAD >> 10} KiB")

_TICK = PATIENCE / 10


class Protocol(HttpToolsProtocol):
    """By itself it buffers headers of any length before a key is checked, it waits for a client for
    ever, and it drops the body of a request that offers to switch to HTTP/2, as Java's client does
    by default.
    """

    _unparsed = 0
    """Bytes received since the last complete head, piece of a body or request."""
    _in_body = False
    _earlier: tuple[RequestResponseCycle, ...] = ()
    """Requests that were unanswered when a later one came."""
    _unsent = 0
    """Bytes of answers that the client had not taken at the last tick."""

    # Seconds for which the client has begun no request, owed the rest of one, and taken no answer.
    # They are counted in ticks, so a request sets no timer, and our own stalls are not its fault.
    _idle = _late = _deaf = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(_TICK, self._tick)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        for request in self._earlier:  # uvicorn tells only the newest
            request.disconnected = True
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._unparsed += len(data)
        while data:
            try:
                self.parser.feed_data(data)
                break
            except HttpParserUpgrade as offer:
                data = self._head_without_offer() + data[offer.args[0] :]
                self.parser = HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn
            except HttpParserError:
                self._refuse(_NOT_HTTP)
                return
        if self._unparsed > MAX_HEAD:
            self._refuse(_LONG_HEAD)

    def on_headers_complete(self) -> None:
        if self._unparsed > MAX_HEAD and len(self._head_without_offer()) > MAX_HEAD:
            self._refuse(_LONG_HEAD)
            raise HttpParserError
        if self.parser.get_method() == b"CONNECT":  # an upgrade with no header to take away
            raise HttpParserError
        if self.cycle and not self.cycle.response_complete:
            self._earlier = *(r for r in self._earlier if not r.response_complete), self.cycle
            if len(self.pipeline) >= MAX_PIPELINED:
                raise HttpParserError
        self._unparsed, self._idle, self._late = 0, 0, 0
        super().on_headers_complete()
        self._in_body = not self.parser.should_upgrade()  # an offer is parsed again

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        if self._late:
            self._late = max(0, self._late - len(body) / MIN_RATE)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._unparsed, self._late, self._in_body = 0, 0, False
        super().on_message_complete()

    def _tick(self) -> None:
        self._timer = self.loop.call_later(_TICK, self._tick)
        unsent = self.transport.get_write_buffer_size()
        self._deaf = self._deaf + _TICK if unsent and unsent == self._unsent else 0
        self._unsent = unsent
        if self._deaf >= PATIENCE:
            self.transport.abort()  # closing would wait for it to read
        elif self._owes_an_answer():
            return
        elif self._in_body or self._unparsed:
            self._late += _TICK
            if self._late > PATIENCE:
                if self._in_body:
                    cast(dict[str, Any], self.scope)[TIMED_OUT] = True
                self._refuse(too_slow())
        else:
            self._idle += _TICK
            if self._idle > KEEP_ALIVE:
                self.transport.close()

    def _owes_an_answer(self) -> bool:
        """To a request that has arrived whole."""
        answering = self.cycle is not None and not self.cycle.response_complete
        return bool(self.pipeline) or (answering and not self._in_body)

    def _should_upgrade(self) -> bool:
        """Keeps uvicorn from starting such a request: it is parsed again without its offer."""
        return True

    def _head_without_offer(self) -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"\r\n"])

    def _refuse(self, refusal: Refusal) -> None:
        if self.transport.is_closing():
            return
        # Or it would be taken for the answer to another request, or be a second one to this.
        if not (self._owes_an_answer() or (self._in_body and self.cycle.response_started)):
            response = refusal.response()
            headers = [*response.raw_headers, (b"connection", b"close")]
            lines = [STATUS_LINE[refusal.status], *(b"%s: %s\r\n" % header for header in headers)]
            self.transport.write(b"".join([*lines, b"\r\n", response.body]))
        self.transport.close()
