"""What workers in other processes have in common: how a call travels, and how many are out."""

import pickle
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from rgnn.partitions.workers import Calls, Result, Workers

Place = TypeVar("Place")
Pending = TypeVar("Pending")


@dataclass(frozen=True, eq=False)
class Handle(Generic[Place]):
    """A `Kept`: where the workers find a value."""

    place: Place


class Call(NamedTuple, Generic[Place]):
    name: str  # the name of the task's function
    packed: bytes  # the pickled task and arguments, which `perform` takes
    inputs: list[Handle[Place]]
    keeps: int | None  # how many values, or None for a task of `map`


@dataclass(frozen=True, slots=True)
class _Input:
    """Stands in a packed call for one of its inputs."""

    index: int


class Remote(Workers, Generic[Place, Pending]):
    def map(self, task: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        return (result for result, _ in self._results(task, calls, None))

    def keep(
        self, task: Callable[..., tuple[Result, Sequence[Any]]], calls: Calls, count: int = 1
    ) -> Iterator[tuple[Result, list[Any]]]:
        return self._results(task, calls, count)

    @abstractmethod
    def _window(self) -> int:
        """How many calls may be under way or unread, which bounds the coordinator's memory."""

    @abstractmethod
    def _start(self, call: Call[Place]) -> Pending: ...

    @abstractmethod
    def _finish(self, pending: Pending) -> tuple[Any, list[Handle[Place]]]:
        """Wait for a call's result."""

    def _results(
        self, task: Callable[..., Any], calls: Calls, count: int | None
    ) -> Iterator[tuple[Any, list[Handle[Place]]]]:
        started: deque[Pending] = deque()
        for arguments in calls:
            started.append(self._start(_pack(task, arguments, count)))
            while len(started) >= self._window():
                yield self._finish(started.popleft())
        while started:
            yield self._finish(started.popleft())


def perform(packed: bytes, inputs: Sequence[Any]) -> tuple[bytes, Sequence[Any]]:
    """In a worker: the task's pickled result, and the values to keep."""
    task, arguments, count = pickle.loads(packed)
    returned = task(*_replaced(arguments, _Input, lambda input_: inputs[input_.index]))
    result, values = (returned, ()) if count is None else returned
    if len(values) != (count or 0):
        raise ValueError(f"{task.__name__} returned {len(values)} values to keep, not {count}")
    return dumps(result), values


def dumps(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def _pack(task: Callable[..., Any], arguments: Sequence[Any], count: int | None) -> Call[Any]:
    inputs: list[Handle[Any]] = []

    def as_input(handle: Handle[Any]) -> _Input:
        inputs.append(handle)
        return _Input(len(inputs) - 1)

    packed = dumps((task, _replaced(arguments, Handle, as_input), count))
    return Call(task.__name__, packed, inputs, count)


def _replaced(arguments: Sequence[Any], kind: type, replace: Callable[[Any], Any]) -> list[Any]:
    """The arguments with each one of a kind replaced, whether it stands alone or in a list."""

    def one(value: Any) -> Any:
        return replace(value) if isinstance(value, kind) else value

    return [list(map(one, each)) if type(each) is list else one(each) for each in arguments]
