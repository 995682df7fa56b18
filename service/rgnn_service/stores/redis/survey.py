"""Finding the primaries, and what each of them lets us know and wait for."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from redis import exceptions

from rgnn_service.errors import StoreError
from rgnn_service.stores.base import Durability
from rgnn_service.stores.redis.address import Address, Node, host_and_port
from rgnn_service.stores.redis.connections import Connections, is_denied, value_of
from rgnn_service.stores.redis.durability import (
    check_primary,
    check_strictly,
    parse_info,
    warn_of_no_wait,
)

HEAD_START = 0.2
"""A node has this many seconds to answer before the next one is asked too."""

_GLANCE = 50
"""A replica that is not known to exist gets this many milliseconds to confirm."""


@dataclass(frozen=True, slots=True)
class Survey:
    nodes: list[Node]
    """The primary of each shard."""
    cluster: bool
    counting: set[Node]
    """The primaries that are asked at each write how many replicas to wait for."""
    replicated: set[Node]
    """The primaries that deny INFO, but that a replica has just confirmed."""
    taken: float


class Surveyor:
    def __init__(
        self,
        address: Address,
        slots: Sequence[int],
        connections: Connections,
        durability: Durability,
        patience: int,
    ) -> None:
        """`patience` is the milliseconds that a replica has to confirm."""
        self._address = address
        self._slots = slots
        self._connections = connections
        self._durability = durability
        self._patience = patience
        self._seeds = list(address.nodes)
        self._replicated: set[Node] = set()

    def take(self) -> Survey:
        """Raises TryAgainError while a Cluster's nodes disagree about who is a primary."""
        seed, cluster, nodes = self._ask_any_seed()
        if cluster:
            self._seeds = list(dict.fromkeys([seed, *nodes, *self._address.nodes]))
        elif len(self._address.nodes) > 1:
            raise StoreError(
                f"Redis at {host_and_port(seed)} is not in a Cluster; name only one host"
            )

        counting, silent = set(), set()
        probes = {node: [("INFO",), ("WAIT", 0, 1)] for node in set(nodes)}
        for node, (reply, waited) in self._connections.exchange(probes).items():
            info = None if is_denied(reply) else parse_info(value_of(reply))
            self._check_role(node, info or self._greet(node), cluster)
            if self._durability == "strict":
                check_strictly(host_and_port(node), info, can_wait=not is_denied(waited))
            if self._durability == "disposable":
                continue
            if self._durability == "managed" and is_denied(waited):
                warn_of_no_wait(self._address.shown)
            elif info:
                counting.add(node)
            else:
                silent.add(node)
        self._replicated = replicated = self._with_a_replica(silent)
        return Survey(nodes, cluster, counting, replicated, time.monotonic())

    def doubt_seed(self) -> None:
        """Ask another node first: this one may be cut off, with a map that is out of date."""
        first, *rest = self._seeds
        self._seeds = [*rest, first]

    def _check_role(self, node: Node, info: dict[str, str], cluster: bool) -> None:
        if info.get("role") != "master":
            if cluster:
                raise exceptions.TryAgainError("a failover is under way")
            # After a failover, only a new connection follows the host's name to the new primary.
            self._connections.close()
        check_primary(host_and_port(node), info)

    def _with_a_replica(self, nodes: set[Node]) -> set[Node]:
        """Without INFO, the only sign of a replica is that it confirms."""
        waits = {
            node: [("WAIT", 1, self._patience if node in self._replicated else _GLANCE)]
            for node in nodes
        }
        # An error means that the node has just stepped down. A write will find that out.
        return {node for node, (count,) in self._connections.exchange(waits).items() if count != 0}

    def _ask_any_seed(self) -> tuple[Node, bool, list[Node]]:
        """The first good answer, so that a node that hangs costs only its head start."""
        seeds = self._seeds
        if len(seeds) == 1:
            return self._ask(seeds[0])
        outcomes: SimpleQueue[Any] = SimpleQueue()

        def ask(seed: Node) -> None:
            try:
                outcomes.put(self._ask(seed))
            except Exception as error:
                outcomes.put(error)

        unasked, errors = list(seeds), list[Exception]()
        while len(errors) < len(seeds):
            if unasked:  # The thread is a daemon, so that a command's exit does not wait for it.
                threading.Thread(target=ask, args=[unasked.pop(0)], daemon=True).start()
            with suppress(Empty):
                outcome = outcomes.get(timeout=HEAD_START)
                if isinstance(outcome, tuple):
                    return outcome
                errors.append(outcome)
        # A wrong password says more than a node that is down.
        raise max(errors, key=lambda error: isinstance(error, exceptions.AuthenticationError))

    def _ask(self, seed: Node) -> tuple[Node, bool, list[Node]]:
        (reply,) = self._connections.exchange({seed: [("INFO",)]})[seed]
        info = self._greet(seed) if is_denied(reply) else parse_info(value_of(reply))
        if info.get("cluster_enabled") != "1":
            return seed, False, [seed] * len(self._slots)
        ranges = self._connections.ask(seed, "CLUSTER", "SLOTS")
        nodes = [
            (host.decode() if host else seed[0], port)
            for slot in self._slots
            for first, last, (host, port, *_), *_ in ranges
            if first <= slot <= last
        ]
        if len(nodes) != len(self._slots):
            raise exceptions.ConnectionError("the Cluster does not cover every slot")
        return seed, True, nodes

    def _greet(self, node: Node) -> dict[str, str]:
        """What HELLO, which no ACL can deny, tells of a server, under INFO's names."""
        reply = self._connections.ask(node, "HELLO")
        hello = dict(zip(reply[::2], reply[1::2], strict=True))
        return {
            "redis_version": hello[b"version"].decode(),
            "role": hello[b"role"].decode(),
            "cluster_enabled": "1" if hello[b"mode"] == b"cluster" else "0",
        }
