"""Opening the store that a command names. The service is imported late, to keep --help quick."""

from typing import TYPE_CHECKING

from rgnn_service.errors import StoreError

if TYPE_CHECKING:
    from rgnn_service.recommender import Recommender

# A command sends larger batches than a request does, and can wait longer for them.
MIN_TIMEOUT = 30.0


def connect(location: str | None, *, create: bool = False, sample: bool = False) -> "Recommender":
    """Without `create`, a mistyped path is an error rather than a new, empty store."""
    from rgnn_service.settings import StoreSettings

    settings = StoreSettings.load(store=location)
    if not create and is_missing(location):
        raise StoreError(
            f"there is no store at {settings.store}; name yours with --store or RGNN_STORE, "
            "or make one with `rgnn train FILE`"
        )
    return settings.open_recommender(min_timeout=MIN_TIMEOUT, sample=sample)


def is_missing(location: str | None) -> bool:
    """Whether the location is a path with no file at it."""
    from rgnn_service.settings import StoreSettings
    from rgnn_service.stores import file_of

    path = file_of(StoreSettings.load(store=location).store)
    return path is not None and not path.exists()
