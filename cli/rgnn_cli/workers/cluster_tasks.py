"""A Dask worker's side of a task.

Dask logs the arguments and the error of a task that fails. Those may hold ids and review text, so
they travel sealed, and Dask sees only their size.
"""

import pickle
import socket
import traceback
from dataclasses import dataclass
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import uuid4

import xxhash

from rgnn_cli.workers.errors import ClusterUnavailableError, WorkersError
from rgnn_cli.workers.remote import dumps, perform
from rgnn_service.stores import Store, file_of

RELEASE = metadata.version("rgnn")

_PACKAGES = ("rgnn", "rgnn_training", "rgnn_service", "rgnn_cli")
_STORE_ID = "store_id"


@dataclass(frozen=True, repr=False, eq=False)
class Sealed:
    pickled: bytes

    def __sizeof__(self) -> int:
        """Dask places tasks, and spills values to disk, by this."""
        return len(self.pickled)

    def opened(self) -> Any:
        return pickle.loads(self.pickled)


class Shared(Sealed):
    """A worker opens it once, and the value goes when Dask drops it there."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (self.pickled,)

    def opened(self) -> Any:
        if "value" not in vars(self):
            vars(self)["value"] = super().opened()
        return vars(self)["value"]


class SealedError(Exception):
    """Its arguments are the name of a task's error, and that error sealed."""

    @classmethod
    def of(cls, error: Exception) -> Self:
        frames = "".join(traceback.format_tb(error.__traceback__))
        error.add_note(f"In a worker:\n{frames}")
        return cls(type(error).__name__, Sealed(dumps(error)))

    def opened(self) -> Exception:
        error: Exception = self.args[1].opened()
        return error


class Setup(NamedTuple):
    """What a worker must have in common with the coordinator. One may join at any time."""

    code: str
    store: Sealed
    identity: str

    @classmethod
    def of(cls, store: Store) -> Self:
        if not file_of(store.location) and not store.setting(_STORE_ID):
            store.set_setting(_STORE_ID, uuid4().hex)
        return cls(_code(), Sealed(dumps(store)), _identity(store))

    def check(self) -> None:
        if self.code != _code():
            raise mismatch(f"a worker on {socket.gethostname()}", _code(), self.code)
        store = self.store.opened()
        if _identity(store) != self.identity:
            advice = (
                "workers on other machines, or in other containers, need a store in Redis"
                if file_of(store.location)
                else "give an address that means the same Redis on every machine"
            )
            raise WorkersError(
                f"for a worker on {socket.gethostname()}, {store.location} is not known to be "
                f"the trainer's store; {advice}"
            )


def mismatch(who: str, theirs: str, own: str) -> ClusterUnavailableError:
    return ClusterUnavailableError(
        f"{who} has {theirs}, and the trainer {own}; install the same on the whole cluster"
    )


def share(value: Sealed) -> Shared:
    return Shared(value.pickled)


def result(setup: Sealed, call: Sealed, *inputs: Sealed) -> Sealed:
    return outputs(setup, call, *inputs)[0]


def outputs(setup: Sealed, call: Sealed, *inputs: Sealed) -> list[Sealed]:
    """The call's result, and then the values to keep."""
    try:
        setup.opened().check()
        pickled, values = perform(call.pickled, [each.opened() for each in inputs])
        return [Sealed(pickled), *(Sealed(dumps(value)) for value in values)]
    except Exception as error:
        sealed = SealedError.of(error)
    raise sealed  # Within the handler, it would carry the open error as its context.


@cache
def _code() -> str:
    """Two checkouts may give one release number, and still analyse a review differently."""
    digest = xxhash.xxh3_64()
    for package in _PACKAGES:
        for path in sorted(Path(str(resources.files(package))).rglob("*.py")):
            digest.update(path.read_bytes())
    return f"rgnn {RELEASE} (code {digest.hexdigest()[:8]})"


def _identity(store: Store) -> str:
    """A path, or a name such as localhost, may mean another store on another machine."""
    if path := file_of(store.location):
        found = path.stat()
        return f"{socket.gethostname()} {found.st_dev} {found.st_ino}"
    return store.setting(_STORE_ID) or ""
