"""What can go wrong with a store or a model in it. Each message says what to do next."""

from rgnn.errors import RgnnError


class StoreError(RgnnError):
    """The store cannot be used as it is: foreign, too new, unsafe or misconfigured."""


class StoreUnavailableError(StoreError):
    """The store did not answer in time. Any call may be repeated."""


class StoreFullError(StoreError):
    """The store has no room for a write. Reads and deletions still work."""


class NoModelError(RgnnError):
    def __str__(self) -> str:
        return "no model is published yet; run `rgnn train` on this store"


class UnknownVersionError(RgnnError):
    """The store keeps no model of this version."""


class WorseModelError(RgnnError):
    """A model that failed validation would have replaced one that passed."""
