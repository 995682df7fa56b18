"""The console and the OpenAPI page. Both are served from installed packages, with no CDN."""

from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse

router = APIRouter(include_in_schema=False)

_PACKAGE = Path(str(files("rgnn_service")))
_CONSOLE = _PACKAGE / "console"
_DOCS = _PACKAGE / "http" / "swagger"
_SWAGGER_UI = Path(str(files("fastapi_offline"))) / "static"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}

# A URL is only looked up here, so it cannot lead out of these folders.
_FILES = {"/": _CONSOLE / "index.html", "/docs": _DOCS / "index.html"} | {
    f"{start}/{path.relative_to(folder).as_posix()}": path
    for start, folder in [("/console", _CONSOLE), ("/docs", _SWAGGER_UI), ("/docs", _DOCS)]
    for path in folder.rglob("*")
    if path.suffix in _TYPES
}


@router.get("/")
@router.get("/console/{name:path}")
@router.get("/docs")
@router.get("/docs/{name}")
async def page(request: Request) -> FileResponse:
    if not (path := _FILES.get(request.scope["path"])):
        raise HTTPException(404)
    return FileResponse(path, media_type=_TYPES[path.suffix], headers=_HEADERS)
