"""Who may call a route: the holder of a key or, if there are no keys, a program on this machine."""

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from hmac import compare_digest
from urllib.parse import parse_qsl

from rgnn_service.http.errors import Refusal
from rgnn_service.settings import ServiceSettings

_OPEN = frozenset({"/healthz", "/readyz", "/", "/docs", "/openapi.json"})
_OPEN_FOLDERS = "/console/", "/docs/"
_READ_ONLY_POSTS = frozenset(
    {"/predict", "/predict/batch", "/recommend", "/rank", "/similar", "/bought-with"}
)

_LOOPBACK = re.compile(rb"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d{1,5})?", re.IGNORECASE)


class Access:
    def __init__(self, settings: ServiceSettings) -> None:
        self._write_keys = [_digest(key.encode()) for key in settings.api_key]
        self._read_keys = [_digest(key.encode()) for key in settings.read_key]
        self._host = settings.host.lower().encode()

    def check(self, method: str, path: str, query: bytes, headers: Mapping[bytes, bytes]) -> bool:
        """Raises a refusal, or says whether the caller's key only reads."""
        is_get = method in ("GET", "HEAD")
        is_open = is_get and (path in _OPEN or path.startswith(_OPEN_FOLDERS))
        if not (self._write_keys or self._read_keys):
            self._check_host(headers)
            if not is_open:
                _check_origin(headers)
        elif not is_open:
            read_only = is_get or (method == "POST" and path in _READ_ONLY_POSTS)
            return self._check_key(headers, read_only and not _is_private(path, query))
        return False

    def _check_key(self, headers: Mapping[bytes, bytes], read_only: bool) -> bool:
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        sent = _digest(key.strip() if scheme.lower() == b"bearer" else b"")
        may_write, may_read = _among(sent, self._write_keys), _among(sent, self._read_keys)
        if not (may_write or may_read):
            message = "send a valid key, in the header `Authorization: Bearer KEY`"
            challenge = {"WWW-Authenticate": "Bearer"}
            raise Refusal(401, "unauthorized", message, "Authorization", challenge)
        if may_read and not read_only:
            message = "this key only reads answers; for this route, use one from RGNN_API_KEY"
            raise Refusal(403, "read_only", message, "Authorization")
        return may_read

    def _check_host(self, headers: Mapping[bytes, bytes]) -> None:
        """A page from elsewhere can point its own name at 127.0.0.1, but must send that name."""
        host = headers.get(b"host", b"")
        if not (_LOOPBACK.fullmatch(host) or host.lower().partition(b":")[0] == self._host):
            message = "without RGNN_API_KEY, the service answers only as localhost or 127.0.0.1"
            raise Refusal(403, "foreign_host", message, "Host")


def _is_private(path: str, query: bytes) -> bool:
    """A user's record and history are private, and so is all that is kept from shoppers."""
    if path == "/reviews":
        asked = parse_qsl(query.decode("latin-1"), keep_blank_values=True)
        return any(name in ("user", "unscreened", "moderation") for name, _ in asked)
    return path.startswith(("/users", "/blocks"))


def _check_origin(headers: Mapping[bytes, bytes]) -> None:
    own = b"http://" + headers.get(b"host", b"")
    # Images and scripts are fetched with no Origin, and the browser says so in Sec-Fetch-Site.
    site = headers.get(b"sec-fetch-site", b"none")
    if headers.get(b"origin", own) != own or site not in (b"none", b"same-origin"):
        message = "pages from another origin may not call this service; call it from your server"
        raise Refusal(403, "foreign_origin", message, "Origin")


def _digest(key: bytes) -> bytes:
    """Digests have one length, so a comparison's time shows nothing of a key."""
    return sha256(key).digest()


def _among(sent: bytes, keys: Iterable[bytes]) -> bool:
    return sum(compare_digest(sent, key) for key in keys) > 0
