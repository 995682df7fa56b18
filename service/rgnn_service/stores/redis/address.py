"""A Redis URL, read without ever repeating its password."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from redis import ConnectionPool
from redis.connection import parse_url

from rgnn_service.errors import StoreError

Node = tuple[str, int]

# An unescaped `/`, `?` or `#` would turn a password's start into a host. Such a URL fails here.
_URL = re.compile(
    r"(?P<scheme>\w+://)(?P<login>[^/?#]*@|)(?P<hosts>[^/?#@]+)(?P<db>/\d*|)(?P<query>[?#][^@]*|)"
)


class Public(NamedTuple):
    """What other processes may be told of an address."""

    url: str
    has_password: bool  # If so, the URL lacks the login and all options.


@dataclass(frozen=True, slots=True)
class Address:
    shown: str
    public: Public
    nodes: tuple[Node, ...]
    """One server, or any of a Cluster's nodes."""
    options: dict[str, Any] = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            if not (parts := _URL.fullmatch(url)):
                raise ValueError
            scheme, login, hosts, db, query = parts.groups()
            nodes = []
            for host in hosts.split(","):
                own = f"{scheme}{login}{host.strip()}{db}{query}"
                options: dict[str, Any] = parse_url(own)  # type: ignore[no-untyped-call]
                ConnectionPool(**options).make_connection()  # This only checks the options.
                nodes.append((options.pop("host"), options.pop("port", 6379)))
        except Exception:
            raise StoreError(
                "the Redis URL must look like redis://[user:password@]host[:port][/db], with any "
                "of / ? # @ % in the password percent-encoded; for a Cluster, host:port,host:port"
            ) from None
        shown = f"{scheme.lower()}{hosts}{db}"
        secret = bool(login) or any("password" in name for name in options)
        public = Public(shown if secret else url, secret)
        return cls(shown, public, tuple(dict.fromkeys(nodes)), options)

    def is_at(self, other: Self) -> bool:
        """Whether both name one database, on the same server or on a node of the same Cluster."""
        same_db = self.options.get("db", 0) == other.options.get("db", 0)
        return same_db and not set(self.nodes).isdisjoint(other.nodes)

    def pool(self, node: Node, timeout: float) -> ConnectionPool:
        """The pool's connections never retry by themselves."""
        options: dict[str, Any] = {"socket_timeout": timeout, "socket_connect_timeout": timeout}
        options |= self.options
        options |= {"host": node[0], "port": node[1], "protocol": 2, "decode_responses": False}
        # Each waiting thread needs a connection, and by default the pool raises at 100.
        options["max_connections"] = 10_000
        return ConnectionPool(**options)

    def masked(self, error: Exception) -> str:
        """A server's error may quote the command that it refused, and AUTH is a command."""
        password = self.options.get("password")
        return str(error).replace(password, "***") if password else str(error)


def host_and_port(node: Node) -> str:
    return f"{node[0]}:{node[1]}"
