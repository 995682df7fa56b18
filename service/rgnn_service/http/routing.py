"""What the routes share: the backend, ids in paths, and a strict reading of the query."""

from typing import Annotated, Any, get_origin
from urllib.parse import parse_qsl, unquote

from fastapi import APIRouter, Depends, Request
from fastapi.routing import APIRoute
from starlette.convertors import StringConvertor, register_url_convertor

from rgnn.errors import InvalidInputError
from rgnn_service.http.backend import Backend
from rgnn_service.http.errors import Failure


class _IdConvertor(StringConvertor):
    """Decodes the `{name:id}` of a path, which `RequestMiddleware` leaves as it was sent."""

    def convert(self, value: str) -> str:
        try:
            return unquote(value, errors="strict")
        except UnicodeDecodeError:
            raise InvalidInputError("path", "must be percent-encoded UTF-8") from None


register_url_convertor("id", _IdConvertor())


async def _backend(request: Request) -> Backend:
    backend: Backend = request.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend)]


def api_router(tag: str) -> APIRouter:
    failures: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": Failure, "description": "Refused: the message says what to change"},
        "5XX": {"model": Failure, "description": "No model yet, or the store cannot be used"},
    }
    return APIRouter(
        tags=[tag],
        dependencies=[Depends(check_query)],
        responses=failures,
        generate_unique_id_function=_operation_id,
    )


def _operation_id(route: APIRoute) -> str:
    return f"{route.name}_by_path" if route.param_convertors else route.name


async def check_query(request: Request) -> None:
    """FastAPI ignores unknown and repeated names, so `DELETE /users?user=a&b` would erase `a`."""
    if not (query := request.scope["query_string"]):
        return
    try:
        pairs = parse_qsl(query.decode("ascii"), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise InvalidInputError("query", "must be percent-encoded UTF-8") from None
    route = request.scope["route"].dependant
    fields = [field for part in (route, *route.dependencies) for field in part.query_params]
    names = {field.alias: field.field_info.annotation for field in fields}
    seen = set()
    for name, _ in pairs:
        if name not in names:
            takes = ", ".join(names) or "none"
            problem = f"is not a parameter here (it takes {takes}); write & in an id as %26"
            raise InvalidInputError(name[:200], problem)
        if name in seen and get_origin(names[name]) is not list:
            raise InvalidInputError(name, "is given twice; give it once")
        seen.add(name)
