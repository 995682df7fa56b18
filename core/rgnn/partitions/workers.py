"""Where tasks run: in this process, in others on this machine, or on a cluster.

A task is a function at the top of a module. It may run twice, so running it again must do no harm.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

Result = TypeVar("Result")

Kept: TypeAlias = Any
"""Stands for a value that stays with the workers, for as long as anybody holds this.

Among a task's arguments, alone or in a list, it becomes that value, which the task must not change.
"""

Calls: TypeAlias = Iterable[Sequence[Any]]
"""The arguments of each call of a task. They are taken only as workers come free."""


class Workers(ABC):
    """Results come in the order of the calls, and a task's error is raised as it was."""

    @abstractmethod
    def map(self, task: Callable[..., Result], calls: Calls) -> Iterator[Result]: ...

    @abstractmethod
    def keep(
        self, task: Callable[..., tuple[Result, Sequence[Any]]], calls: Calls, count: int = 1
    ) -> Iterator[tuple[Result, list[Kept]]]:
        """As `map`, for a task that also returns `count` values which stay with the workers.

        A value that is lost with its worker is made again, by the same call.
        """

    @abstractmethod
    def share(self, value: object) -> Kept:
        """Send once what many calls need."""

    def run(self, task: Callable[..., Result], *arguments: Any) -> Result:
        [result] = self.map(task, [arguments])
        return result


class InProcess(Workers):
    """Runs each task as its result is asked for. A small shop is done before a process starts."""

    def map(self, task: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        return (task(*arguments) for arguments in calls)

    def keep(
        self, task: Callable[..., tuple[Result, Sequence[Any]]], calls: Calls, count: int = 1
    ) -> Iterator[tuple[Result, list[Kept]]]:
        return ((result, list(values)) for result, values in self.map(task, calls))

    def share(self, value: object) -> Kept:
        return value


IN_PROCESS = InProcess()
