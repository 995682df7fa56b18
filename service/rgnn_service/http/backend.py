"""One worker's Recommender, with a queue for each kind of call that the routes make."""

import asyncio
import logging
from copy import copy
from itertools import accumulate, chain, pairwise
from typing import Self

from rgnn.errors import RgnnError
from rgnn.event import Event
from rgnn.review import Review
from rgnn_service.errors import NoModelError, StoreUnavailableError
from rgnn_service.explain import Explanation, Question
from rgnn_service.http.errors import loading
from rgnn_service.http.limits import (
    MAX_BATCH,
    MAX_WAITING_EVENTS,
    MAX_WAITING_INSIGHTS,
    MAX_WAITING_READS,
    MAX_WAITING_REVIEWS,
)
from rgnn_service.http.metrics import Metrics
from rgnn_service.http.queues import CallQueue, Queue
from rgnn_service.http.train_command import train_command
from rgnn_service.recommender import Recommender
from rgnn_service.results import EventResult, Predicted, Receipt
from rgnn_service.settings import ServiceSettings

logger = logging.getLogger(__name__)

PairColumns = tuple[list[str], list[str]]
"""A list of users, and a list with the item of each."""

_SECONDS_BETWEEN_OPENS = 0.5
_SECONDS_OF_A_PROBE = 10
"""For so long a probe waits for the first load of the items, before it says no."""


class Backend:
    def __init__(self, settings: ServiceSettings, metrics: Metrics) -> None:
        self.metrics = metrics
        self._settings = settings
        self.train_command = train_command(settings)
        self._opened: Recommender | RgnnError = StoreUnavailableError("the service is starting")
        self._was_ready = self._served_without_model = False

        self.predictions = Queue(self._predict, MAX_WAITING_READS, size=MAX_BATCH)
        self.prediction_batches = Queue(self._predict, MAX_WAITING_READS, size=8)
        self.explanations = Queue(self._explain, MAX_WAITING_READS, size=32)
        self.reviews = Queue(self._add, settings.write_queue, size=64)
        self.review_batches = CallQueue(self._recommender, MAX_WAITING_REVIEWS, threads=1)
        self.events = Queue(self._add_events, MAX_WAITING_EVENTS, size=MAX_BATCH)
        # While one batch waits for the store's disk, the next is prepared.
        self.event_batches = CallQueue(self._recommender, MAX_WAITING_EVENTS, threads=2)
        self.changes = CallQueue(self._recommender, settings.write_queue, threads=2)
        self.reads = CallQueue(self._recommender, MAX_WAITING_READS, threads=4)
        # Lists wait for the first load of the items, and a shop's first queries for their terms.
        self.lists = CallQueue(self._recommender, MAX_WAITING_READS, threads=4)
        self.queries = CallQueue(self._recommender, MAX_WAITING_READS, threads=4)
        # An answer holds the whole shop's mentions in memory, so they take turns.
        self.insights = CallQueue(self._recommender, MAX_WAITING_INSIGHTS, threads=1)
        self.probes = CallQueue(self._recommender, MAX_WAITING_READS, threads=2)

    async def __aenter__(self) -> Self:
        """A store that is down does not stop the start: it is opened when it comes back."""
        await asyncio.to_thread(self._open)
        self._starting = asyncio.create_task(self._get_ready())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._starting.cancel()
        if isinstance(self._opened, Recommender):
            self._opened.lists.close()  # A queue would wait for the calls that wait for a load.
        for part in vars(self).values():
            if isinstance(part, Queue):
                part.close()
        if isinstance(self._opened, Recommender):
            self._opened.close()

    async def add_batch(self, reviews: list[Review]) -> list[Receipt]:
        return await self.review_batches.run(lambda _: self._add(reviews), max(len(reviews), 1))

    async def add_events(self, events: list[Event]) -> list[EventResult]:
        return await self.event_batches.run(lambda _: self._add_events(events), max(len(events), 1))

    async def ready(
        self, patience: float | None = _SECONDS_OF_A_PROBE, *, needs_model: bool = True
    ) -> None:
        """Load the model and the items to rank, or raise the error that says why not."""
        try:
            await self.probes.run(Recommender.ready)
        except NoModelError:
            if needs_model:
                raise
            self._served_without_model = True
            return
        # Lists go on during a reload, so only the first load counts.
        if not self._was_ready:
            try:
                await asyncio.wait_for(self.lists.run(Recommender.load_items), patience)
            except TimeoutError:
                # A shop's first model must not take all of its replicas out of service at once.
                if needs_model or not self._served_without_model:
                    raise loading() from None
            else:
                self._was_ready = True

    def _predict(self, requests: list[PairColumns]) -> list[Predicted]:
        """One call answers them all, so that an id in several requests is read once."""
        users, items = (list(chain.from_iterable(side)) for side in zip(*requests, strict=True))
        found = self._recommender().predict_columns(users, items)
        self.metrics.count_predictions(found)
        model, ratings, by_user, of_item = found
        ends = pairwise(accumulate((len(own) for own, _ in requests), initial=0))
        return [Predicted(model, ratings[a:b], by_user[a:b], of_item[a:b]) for a, b in ends]

    def _explain(self, questions: list[Question]) -> list[Explanation]:
        return self._recommender().explain_many(questions)

    def _add(self, reviews: list[Review]) -> list[Receipt]:
        receipts = self._recommender().add_reviews(reviews)
        self.metrics.count_reviews(reviews, receipts)
        return receipts

    def _add_events(self, events: list[Event]) -> list[EventResult]:
        results = self._recommender().add_events(events)
        self.metrics.count_events(events, results)
        return results

    def _recommender(self) -> Recommender:
        if isinstance(opened := self._opened, RgnnError):
            raise copy(opened)
        return opened

    async def _get_ready(self) -> None:
        while isinstance(self._opened, RgnnError):
            await asyncio.sleep(_SECONDS_BETWEEN_OPENS)
            await asyncio.to_thread(self._open)
        try:
            await self.ready(patience=None)
        except RgnnError as error:
            level = logging.INFO if isinstance(error, NoModelError) else logging.WARNING
            logger.log(level, "not ready: %s", error)
        else:
            logger.info("ready")

    def _open(self) -> None:
        try:
            self._opened = self._settings.open_recommender()
        except RgnnError as error:
            if str(error) != str(self._opened):
                logger.warning("waiting for the store: %s", error)
            self._opened = error
        else:
            self._opened.start_repairs()
