"""Pipelines to one Redis, or to a Cluster's primaries, that fail within a deadline.

This routes over redis-py's connections, not through its clients: they retry on their own terms,
and cannot put a WAIT behind the writes to each primary.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from redis import exceptions

from rgnn_service.errors import StoreError, StoreFullError, StoreUnavailableError
from rgnn_service.stores.base import Durability
from rgnn_service.stores.redis.address import Address, Node, host_and_port
from rgnn_service.stores.redis.connections import (
    Command,
    Connections,
    Conversation,
    is_denied,
    value_of,
)
from rgnn_service.stores.redis.durability import count_replicas, is_written, parse_info
from rgnn_service.stores.redis.survey import Survey, Surveyor

SURVEY_EVERY = 5.0
"""Writes trust what is known of the primaries' settings for this many seconds."""

_PAUSE = 0.02

_MOVING = exceptions.AskError, exceptions.TryAgainError  # In redis-py, MOVED is a kind of ASK.
_DOWN = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ClusterDownError,
    exceptions.ReadOnlyError,
    exceptions.NoScriptError,
    *_MOVING,
)


class Servers:
    def __init__(
        self,
        address: Address,
        slots: Sequence[int],
        scripts: Sequence[str],
        durability: Durability,
        timeout: float,
    ) -> None:
        """`slots` has the Cluster slot of each shard."""
        self._address = address
        self._scripts = scripts
        self._durability = durability
        self._timeout = timeout
        self._patience = max(1, int(timeout * 500))  # This is half of it, in milliseconds.
        self._connections = Connections(address, timeout)
        self._surveyor = Surveyor(address, slots, self._connections, durability, self._patience)
        self._survey: Survey | None = None

    def close(self) -> None:
        self._connections.close()

    def survey(self, max_age: float = float("inf")) -> Survey:
        """Find the primaries, and refuse them unless they are safe."""
        survey = self._survey
        if survey is not None and time.monotonic() - survey.taken < max_age:
            return survey
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                survey = self._survey = self._surveyor.take()
            except exceptions.RedisError as error:
                if not isinstance(error, _MOVING) or time.monotonic() > deadline:
                    raise self._failure(error) from None
                self._look_again()
            else:
                return survey

    def run(self, commands: Sequence[tuple[int, Command]], *, durable: bool = False) -> list[Any]:
        """Send each command to its shard's primary, all in one round trip.

        A command may run twice, so it must be idempotent. With `durable`, it is in the primary's
        append-only file, and on its replicas, before this returns. It must then change something
        even when it is a repeat: from Redis 7.2, WAIT covers only its own connection's changes.
        """
        deadline = time.monotonic() + self._timeout
        replies: list[Any] = [None] * len(commands)
        waiting = list(range(len(commands)))
        try:
            while waiting := self._attempt(commands, waiting, replies, durable):
                if time.monotonic() > deadline:
                    raise replies[waiting[0]]
        except exceptions.RedisError as error:
            raise self._failure(error) from None
        return replies

    def _attempt(
        self,
        commands: Sequence[tuple[int, Command]],
        waiting: list[int],
        replies: list[Any],
        durable: bool,
    ) -> list[int]:
        """Fill in the replies, and return the commands that are worth sending again."""
        survey = self.survey(SURVEY_EVERY) if durable else self.survey()
        groups = defaultdict(list)
        for index in waiting:
            groups[survey.nodes[commands[index][0]]].append(index)
        pipelines = {node: [commands[k][1] for k in group] for node, group in groups.items()}
        if durable:
            for node in survey.counting & groups.keys():
                pipelines[node].append(("INFO", "replication"))

        with Conversation(self._connections) as conversation:
            answers = conversation.exchange(pipelines)
            again = set()
            for node, group in groups.items():
                for index, reply in zip(group, answers[node], strict=False):
                    replies[index] = reply
                    if isinstance(reply, (exceptions.NoScriptError, *_MOVING)):
                        again.add(index)
                    elif isinstance(reply, exceptions.ResponseError):
                        raise reply
            if durable:
                written = {node for node, group in groups.items() if not again.issuperset(group)}
                for node, error in self._confirm(conversation, survey, written, answers).items():
                    again.update(groups[node])
                    for index in groups[node]:
                        replies[index] = error

        if any(isinstance(replies[index], _MOVING) for index in again):
            self._look_again()
        elif again:
            for node in groups:
                for script in self._scripts:
                    self._connections.ask(node, "SCRIPT", "LOAD", script)
        return sorted(again)

    def _confirm(
        self,
        conversation: Conversation,
        survey: Survey,
        written: set[Node],
        answers: dict[Node, list[Any]],
    ) -> dict[Node, exceptions.TryAgainError]:
        """Return the nodes that would not wait: they stepped down, or have begun to deny WAIT."""
        waits = {}
        for node in written:
            replicas = int(node in survey.replicated)
            if node in survey.counting:
                if is_denied(info := answers[node][-1]):  # It was allowed at the survey.
                    self._survey = None
                else:
                    replicas = count_replicas(parse_info(value_of(info)))
            if replicas:
                waits[node] = self._waits(replicas)
        refusals = {}
        for node, (confirmed, *_) in conversation.exchange(waits).items():
            if isinstance(confirmed, exceptions.ResponseError):
                refusals[node] = exceptions.TryAgainError(f"the write is unconfirmed: {confirmed}")
            elif confirmed < 1:
                raise exceptions.TimeoutError("no replica confirmed the write")
        if self._durability == "strict":
            self._await_files(conversation, written - refusals.keys())
        return refusals

    def _waits(self, replicas: int) -> list[Command]:
        """One replica must confirm. The others get a second, so that one's stall stops nothing."""
        first, rest = ("WAIT", 1, self._patience), ("WAIT", replicas, min(self._patience, 1_000))
        return [first, rest] if replicas > 1 else [first]

    def _await_files(self, conversation: Conversation, nodes: Iterable[Node]) -> None:
        deadline = time.monotonic() + self._timeout
        while True:
            answers = conversation.exchange({node: [("INFO", "persistence")] for node in nodes})
            infos = {node: parse_info(value_of(reply)) for node, (reply,) in answers.items()}
            nodes = [
                node for node, info in infos.items() if not is_written(host_and_port(node), info)
            ]
            if not nodes:
                return
            if time.monotonic() > deadline:
                raise exceptions.TimeoutError("its disk is too slow")
            time.sleep(0.002)

    def _look_again(self) -> None:
        time.sleep(_PAUSE)
        self._survey = None
        self._surveyor.doubt_seed()

    def _failure(self, error: exceptions.RedisError) -> StoreError:
        where, cause = self._address.shown, self._address.masked(error).rstrip(".")
        code = getattr(error, "status_code", None)
        if isinstance(error, exceptions.AuthenticationError):
            return StoreError(f"{where} refused the user name or password; check the store's URL")
        if isinstance(error, exceptions.OutOfMemoryError):
            return StoreFullError(f"{where} is out of memory; raise its maxmemory")
        if code == "MISCONF":
            return StoreFullError(f"{where} cannot write to its disk; free space there")
        if isinstance(error, exceptions.ReadOnlyError):
            self._connections.close()  # A new connection follows the name to the new primary.
        if isinstance(error, _DOWN) or code in ("BUSY", "NOREPLICAS"):
            self._survey = None
            self._surveyor.doubt_seed()
            return StoreUnavailableError(f"{where} is unavailable ({cause}); try again")
        return StoreError(f"{where} refused a command: {cause}")
