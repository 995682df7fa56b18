"""Running the Recommender's blocking calls off the event loop, in queues with a bound."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import Generic, TypeVar

from rgnn.errors import InvalidInputError, RgnnError
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.http.errors import busy

Job = TypeVar("Job")
Answer = TypeVar("Answer")


_QUEUE_FULL = "too many such requests are waiting"


class BoundedPool:
    """Threads for one kind of work, so that no other kind waits behind it.

    When the store times out, the calls that were waiting fail too, without each taking its own
    timeout. Later calls try again, so there is nothing to reset.
    """

    def __init__(self, threads: int, capacity: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="rgnn")
        self._capacity = capacity
        self._load = 0
        self._outage: tuple[float, StoreUnavailableError] | None = None

    async def run(self, call: Callable[[], Answer], weight: int = 1) -> Answer:
        if self._load + weight > self._capacity:
            raise busy(_QUEUE_FULL)
        self._load += weight
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._pool, self._attempt, call, time.monotonic())
        finally:
            self._load -= weight

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _attempt(self, call: Callable[[], Answer], queued: float) -> Answer:
        if (outage := self._outage) and queued < outage[0]:
            raise copy(outage[1])
        try:
            return call()
        except StoreUnavailableError as error:
            self._outage = time.monotonic(), copy(error)
            raise


class Coalescer(Generic[Job, Answer]):
    """Answers all the requests that are waiting with one call.

    Nobody waits for a batch to fill, and nobody joins a call that has begun: an answer is as
    fresh as a call of its own would give.
    """

    def __init__(self, call: Callable[[list[Job]], list[Answer]], size: int, capacity: int) -> None:
        self._call = call
        self._size = size
        self._capacity = capacity
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="rgnn")
        self._waiting: deque[tuple[Job, asyncio.Future[Answer]]] = deque()
        self._working: asyncio.Task[None] | None = None

    def submit(self, job: Job) -> asyncio.Future[Answer]:
        if len(self._waiting) >= self._capacity:
            raise busy(_QUEUE_FULL)
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((job, future))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return future

    def close(self) -> None:
        self._pool.shutdown()

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._take(self._size):
            answers = await loop.run_in_executor(self._pool, self._answer, [j for j, _ in batch])
            if isinstance(answers[-1], StoreUnavailableError):
                behind = self._take(len(self._waiting))
                batch += behind
                answers += [copy(answers[-1]) for _ in behind]
            for (_, future), answer in zip(batch, answers, strict=True):
                if future.cancelled():
                    continue
                if isinstance(answer, Exception):
                    future.set_exception(answer)
                else:
                    future.set_result(answer)

    def _take(self, count: int) -> list[tuple[Job, asyncio.Future[Answer]]]:
        return [self._waiting.popleft() for _ in range(min(count, len(self._waiting)))]

    def _answer(self, jobs: list[Job]) -> list[Answer | Exception]:
        try:
            return list(self._call(jobs))
        except Exception as error:
            if len(jobs) == 1:
                return [error]
            if isinstance(error, RgnnError) and not isinstance(error, InvalidInputError):
                # An error of the store or of the model is every job's.
                return [copy(error) for _ in jobs]
        # One bad job must not fail the others: halving finds it, and keeps their order.
        half = len(jobs) // 2
        return self._answer(jobs[:half]) + self._answer(jobs[half:])
