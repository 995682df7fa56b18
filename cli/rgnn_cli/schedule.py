"""When a trainer that stays running trains."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rgnn.errors import InvalidInputError, TooFewReviewsError
from rgnn_cli import output
from rgnn_cli.workers.errors import ClusterUnavailableError
from rgnn_service.errors import StoreFullError, StoreUnavailableError, WorseModelError
from rgnn_service.recommender import Recommender

SECONDS_BETWEEN_LOOKS = 10.0

_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
_INTERVAL = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([smhd])")


def parse_interval(text: str) -> float:
    """Seconds, from a text such as `30m`, `24h` or `7d`."""
    match = _INTERVAL.fullmatch(text.strip().lower())
    seconds = float(match[1]) * _UNITS[match[2]] if match else 0
    if seconds < 1:
        raise InvalidInputError("--every", f"is {text!r}; give a time such as 30m, 24h or 7d")
    return seconds


@dataclass(slots=True)
class Schedule:
    """Trains at the start, after each interval, and whenever the shop has doubled."""

    interval: float
    connect: Callable[[], Recommender]
    train: Callable[[Recommender], None]
    _due: float = field(default=float("-inf"), init=False)
    _sizes: tuple[int, int] = field(default=(0, 0), init=False)
    """The reviews, and the records of every kind, when a training was last tried."""
    _awaited: str | None = field(default=None, init=False)

    def run(self) -> None:
        while True:
            self.look()
            time.sleep(min(self.interval, SECONDS_BETWEEN_LOOKS))

    def look(self) -> None:
        try:
            with self.connect() as recommender:
                self._train_if_due(recommender)
        except StoreUnavailableError as error:
            self._wait_for("store", error)
        except ClusterUnavailableError as error:
            self._wait_for("cluster", error)
        else:
            self._awaited = None

    def _wait_for(self, what: str, error: Exception) -> None:
        if self._awaited != what:
            output.note(f"Waiting for the {what}: {error}")
        self._awaited = what

    def _train_if_due(self, recommender: Recommender) -> None:
        store = recommender.store
        reviews, now = store.reviews.counts().reviews, time.monotonic()
        sizes = reviews, reviews + store.catalogue.count() + store.events.counts().events
        # A first model may have been trained on the start of a long import.
        growth = 2 if store.models.live() else 0
        pairs = zip(sizes, self._sizes, strict=True)
        if now < self._due and not any(new != old and new >= growth * old for new, old in pairs):
            return
        try:
            self.train(recommender)
        except TooFewReviewsError as error:
            output.note(f"Waiting for reviews: {error}")
        except (WorseModelError, StoreFullError) as error:
            output.note(f"Not published: {error}")
        self._due, self._sizes = now + self.interval, sizes
