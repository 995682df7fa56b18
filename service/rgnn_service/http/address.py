"""Opening the socket to serve on. Only loopback is served without a key."""

import errno
import os
import socket
from ipaddress import ip_address

from rgnn.errors import RgnnError
from rgnn_service.settings import ServiceSettings


class AddressError(RgnnError):
    """The service may not, or cannot, listen where it was told to."""


def listen(settings: ServiceSettings) -> socket.socket:
    host, port = settings.host.strip("[]"), settings.port
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise AddressError(f"{host} is not a known host; give --host an address") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if not (settings.api_key or ip_address(address[0]).is_loopback):
        raise AddressError(
            f"other machines could reach {host}, so set RGNN_API_KEY to a secret, "
            "such as the output of `openssl rand -hex 32`"
        )
    try:
        both = family == socket.AF_INET6 and ip_address(address[0]).is_unspecified
        listener = socket.create_server(address, family=family, backlog=2048, dualstack_ipv6=both)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AddressError(f"port {port} is in use; choose another with --port") from None
        cause = os.strerror(error.errno or 0).lower()
        raise AddressError(
            f"cannot listen on {host}:{port} ({cause}); see --host, --port"
        ) from None
    return listener


def url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
