"""Pooled connections to Redis nodes, and pipelines over them."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from hiredis import pack_command
from redis import ConnectionPool, exceptions

from rgnn_service.stores.redis.address import Address, Node

Command = tuple[str | bytes | int, ...]
Pipelines = Mapping[Node, Sequence[Command]]

_PIECE = 1 << 17


class Connections:
    def __init__(self, address: Address, timeout: float) -> None:
        self._address = address
        self._timeout = timeout
        self._pools: dict[Node, ConnectionPool] = {}

    def close(self) -> None:
        """Calls under way keep their connections until they end, and later calls connect anew."""
        pools, self._pools = self._pools, {}
        for pool in list(pools.values()):
            pool.disconnect(inuse_connections=False)

    def ask(self, node: Node, *command: str) -> Any:
        return value_of(self.exchange({node: [command]})[node][0])

    def exchange(self, pipelines: Pipelines) -> dict[Node, list[Any]]:
        with Conversation(self) as conversation:
            return conversation.exchange(pipelines)

    def pool(self, node: Node) -> ConnectionPool:
        return self._pools.get(node) or self._pools.setdefault(
            node, self._address.pool(node, self._timeout)
        )


class Conversation:
    """Keeps one connection to each node, so what a write is asked about is what took the write."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._taken: dict[Node, tuple[ConnectionPool, Any]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for pool, connection in self._taken.values():
            pool.release(connection)

    def exchange(self, pipelines: Pipelines) -> dict[Node, list[Any]]:
        """Each node's replies, with an error in the place of a refused command's."""
        try:
            for node, commands in pipelines.items():
                if node not in self._taken:
                    pool = self._connections.pool(node)
                    # The pool replaces a connection that the server has closed.
                    self._taken[node] = pool, pool.get_connection()
                self._taken[node][1].send_packed_command(_packed(commands))
            return {
                node: [_reply(self._taken[node][1]) for _ in commands]
                for node, commands in pipelines.items()
            }
        except BaseException:
            for _, connection in self._taken.values():
                connection.disconnect()  # Its unread replies must not reach the next caller.
            raise


def value_of(reply: Any) -> Any:
    if isinstance(reply, exceptions.ResponseError):
        raise reply
    return reply


def is_denied(reply: Any) -> bool:
    """Whether the server lacks the command, or this user may not run it."""
    code = getattr(reply, "status_code", None)
    return isinstance(reply, exceptions.ResponseError) and code in ("ERR", "NOPERM", None)


def _reply(connection: Any) -> Any:
    try:
        return connection.read_response()
    except exceptions.ResponseError as error:
        return error


def _packed(commands: Sequence[Any]) -> list[bytes]:
    """The timeout applies to each piece, so that a long pipeline is not taken for a stalled one."""
    # hiredis is called directly, since redis-py would first encode each argument in Python.
    packed = b"".join(map(pack_command, commands))
    return [packed[start : start + _PIECE] for start in range(0, len(packed), _PIECE)]
