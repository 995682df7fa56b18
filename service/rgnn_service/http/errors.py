"""The one shape of every error, and the status that each failure gets."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from json import JSONDecodeError
from typing import Any

from fastapi import HTTPException, Response
from pydantic_core import to_json

from rgnn.errors import BundleError, InvalidInputError, RgnnError
from rgnn_service.errors import NoModelError, StoreFullError, StoreUnavailableError
from rgnn_service.http.limits import MAX_STALL, MIN_RATE

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Problem:
    """`code` is for programs, `message` says what to change, and `field` says where."""

    code: str
    message: str
    field: str | None


@dataclass(frozen=True, slots=True)
class Failure:
    error: Problem


class Refusal(HTTPException):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        field: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(status, code, headers)
        self.problem = Problem(code, message, field)

    def response(self) -> Response:
        body = to_json(Failure(self.problem))
        return Response(body, self.status_code, self.headers, "application/json")


def bad_json(cause: object) -> Refusal:
    """`cause` is a clause of ours, or the error of Python's JSON parser."""
    if isinstance(cause, UnicodeDecodeError):
        cause = f"byte {cause.start:,} is in another encoding"
    elif not isinstance(cause, str | JSONDecodeError):
        cause = "it has too deep a nesting or too long a number"
    return Refusal(400, "bad_json", f"the body must be JSON, in UTF-8 ({cause})", "body")


def busy(cause: str) -> Refusal:
    return Refusal(429, "busy", f"{cause}; send this one again shortly", headers=_retry_after(1))


def loading() -> Refusal:
    message = "the items are still being loaded; try again shortly"
    return Refusal(503, "store_unavailable", message, headers=_retry_after(1))


def too_slow() -> Refusal:
    cause = f"the request stalled for {MAX_STALL} s, or came at under {MIN_RATE >> 10} KiB a second"
    return Refusal(408, "too_slow", f"{cause}; send it again")


def refusal_for(error: Exception, request_id: str) -> Refusal:
    """The answer to a failure. One that no message of ours explains is logged, and gets a 500."""
    match error:
        case Refusal():
            return error
        case InvalidInputError():
            return Refusal(422, "invalid", str(error), error.field)
        case NoModelError():
            return Refusal(503, "no_model", str(error), headers=_retry_after(30))
        case StoreUnavailableError():
            return Refusal(503, "store_unavailable", str(error), headers=_retry_after(1))
        case StoreFullError():
            return Refusal(507, "store_full", str(error))
        case BundleError():
            return Refusal(503, "model_unusable", str(error), headers=_retry_after(30))
        case RgnnError():
            return Refusal(503, "store_unusable", str(error), headers=_retry_after(5))
    logger.error("request failed", exc_info=error, extra={"request_id": request_id})
    return Refusal(500, "internal", f"the service failed; its log has request {request_id}")


def invalid_field(path: Sequence[int | str], error: Mapping[str, Any]) -> InvalidInputError:
    """One of pydantic's errors, in our words. It never quotes the value."""
    field = ".".join(map(str, path))[:200] or "body"
    context = error.get("ctx", {})
    if isinstance(cause := context.get("error"), InvalidInputError):
        return InvalidInputError(field, cause.problem)
    match error["type"]:
        case "missing":
            problem = "is missing; add it"
        case "extra_forbidden":
            problem = "is not a field of this request; remove it, or see /docs for the names"
        case "too_long":
            problem = f"has over {context['max_length']:,} entries; send at most that many"
        case "model_type" | "model_attributes_type" | "dict_type":
            problem = "must be a JSON object"
        case "string_unicode":
            problem = "holds a lone surrogate, as when a text is cut in the middle of an emoji"
        case "value_error":
            problem = str(cause)
        case _:
            problem = error["msg"].replace("Input should", "must")
    return InvalidInputError(field, problem)


def _retry_after(seconds: int) -> dict[str, str]:
    return {"Retry-After": str(seconds)}
