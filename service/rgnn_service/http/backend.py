"""One worker's Recommender, with a queue for each kind of call that the routes make."""

import asyncio
import logging
from collections.abc import Callable
from copy import copy
from itertools import accumulate, chain, pairwise
from typing import TypeVar

from rgnn.errors import RgnnError
from rgnn.review import Review
from rgnn_service.errors import NoModelError, StoreUnavailableError
from rgnn_service.explain import Explanation, Question
from rgnn_service.http.limits import MAX_BATCH, MAX_WAITING_READS, MAX_WAITING_REVIEWS
from rgnn_service.http.metrics import Metrics
from rgnn_service.http.queues import BoundedPool, Coalescer
from rgnn_service.recommender import Recommender
from rgnn_service.results import Predicted, Receipt
from rgnn_service.settings import ServiceSettings

logger = logging.getLogger(__name__)

Answer = TypeVar("Answer")

PairColumns = tuple[list[str], list[str]]
"""A list of users, and a list with the item of each."""


_SECONDS_BETWEEN_OPENS = 0.5


class Backend:
    def __init__(self, settings: ServiceSettings, metrics: Metrics) -> None:
        self.metrics = metrics
        self._settings = settings
        self._opened: Recommender | RgnnError = StoreUnavailableError("the service is starting")
        self._starting: asyncio.Task[None] | None = None
        self._was_ready = False

        self.predictions = Coalescer(self._predict, MAX_BATCH, MAX_WAITING_READS)
        self.prediction_batches = Coalescer(self._predict, 8, MAX_WAITING_READS)
        self.explanations = Coalescer(self._explain, 32, MAX_WAITING_READS)
        self.reviews = Coalescer(self._add, 64, settings.write_queue)
        self._reads = BoundedPool(4, MAX_WAITING_READS)
        self._lists = BoundedPool(4, MAX_WAITING_READS)
        self._probes = BoundedPool(2, MAX_WAITING_READS)
        self._batches = BoundedPool(1, MAX_WAITING_REVIEWS)
        self._changes = BoundedPool(2, settings.write_queue)

    async def start(self) -> None:
        """A store that is down does not stop the start: it is opened when it comes back."""
        await asyncio.to_thread(self._open)
        self._starting = asyncio.create_task(self._get_ready())

    def close(self) -> None:
        if self._starting:
            self._starting.cancel()
        coalescers = self.predictions, self.prediction_batches, self.explanations, self.reviews
        pools = self._reads, self._lists, self._probes, self._batches, self._changes
        for queue in (*coalescers, *pools):
            queue.close()
        if isinstance(self._opened, Recommender):
            self._opened.close()

    async def add_batch(self, reviews: list[Review]) -> list[Receipt]:
        return await self._batches.run(lambda: self._add(reviews), weight=max(len(reviews), 1))

    async def read(self, call: Callable[[Recommender], Answer]) -> Answer:
        return await self._reads.run(lambda: call(self._recommender()))

    async def rank(self, call: Callable[[Recommender], Answer]) -> Answer:
        """Lists wait while a new model's items load, so they have threads of their own."""
        return await self._lists.run(lambda: call(self._recommender()))

    async def change(self, call: Callable[[Recommender], Answer]) -> Answer:
        return await self._changes.run(lambda: call(self._recommender()))

    async def probe(self, call: Callable[[Recommender], Answer]) -> Answer:
        """Health checks and metrics must answer under any load, so they have threads too."""
        return await self._probes.run(lambda: call(self._recommender()))

    async def ready(self) -> None:
        """Load the model and the items to rank, or raise the error that says why not."""
        await self.probe(Recommender.ready)
        # Waiting for the items after each publish would make all replicas unready at once.
        if not self._was_ready:
            await self.rank(lambda recommender: recommender.lists.load())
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

    def _recommender(self) -> Recommender:
        if isinstance(opened := self._opened, RgnnError):
            raise copy(opened)
        return opened

    async def _get_ready(self) -> None:
        while isinstance(self._opened, RgnnError):
            await asyncio.sleep(_SECONDS_BETWEEN_OPENS)
            await asyncio.to_thread(self._open)
        try:
            await self.ready()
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
