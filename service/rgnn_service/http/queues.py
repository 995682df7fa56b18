"""Running the Recommender's blocking calls off the event loop, in queues with a bound."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import Any, Generic, TypeVar

from rgnn.errors import InvalidInputError, RgnnError
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.http.errors import busy
from rgnn_service.recommender import Recommender

Job = TypeVar("Job")
Answer = TypeVar("Answer")


class Queue(Generic[Job, Answer]):
    """One kind of work, on threads of its own, so that no other kind waits behind it.

    One call answers up to `size` waiting jobs. Nobody waits for a batch to fill, and nobody joins
    a call that has begun, so an answer is as fresh as a call of its own would give.
    """

    def __init__(
        self, call: Callable[[list[Job]], list[Answer]], capacity: int, size: int, threads: int = 1
    ) -> None:
        self._call = call
        self._room = capacity
        self._size = size
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="rgnn")
        self._waiting: deque[tuple[Job, int, asyncio.Future[Answer]]] = deque()
        self._workers: list[asyncio.Task[None]] = []

    def submit(self, job: Job, weight: int = 1) -> asyncio.Future[Answer]:
        if weight > self._room:
            raise busy("too many such requests are waiting")
        self._room -= weight
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((job, weight, future))
        self._workers = [worker for worker in self._workers if not worker.done()]
        if len(self._workers) < self._threads:
            self._workers.append(asyncio.create_task(self._work()))
        return future

    def close(self) -> None:
        self._waiting.clear()
        self._pool.shutdown()

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._take(self._size):
            answers = await loop.run_in_executor(self._pool, self._answer, list(batch.values()))
            if isinstance(answers[-1], StoreUnavailableError):
                # The waiting jobs fail too, or each would take its own timeout in turn.
                batch |= self._take(len(self._waiting))
                answers += [copy(answers[-1]) for _ in range(len(answers), len(batch))]
            for future, answer in zip(batch, answers, strict=True):
                if future.cancelled():
                    continue
                if isinstance(answer, Exception):
                    future.set_exception(answer)
                else:
                    future.set_result(answer)

    def _take(self, count: int) -> dict[asyncio.Future[Answer], Job]:
        taken = [self._waiting.popleft() for _ in range(min(count, len(self._waiting)))]
        self._room += sum(weight for _, weight, _ in taken)
        return {future: job for job, _, future in taken}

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


class CallQueue(Queue[Callable[[Recommender], Any], Any]):
    """A queue whose jobs are calls of the Recommender, each made on its own."""

    def __init__(self, recommender: Callable[[], Recommender], capacity: int, threads: int) -> None:
        super().__init__(lambda calls: [calls[0](recommender())], capacity, 1, threads)

    def run(self, call: Callable[[Recommender], Answer], weight: int = 1) -> asyncio.Future[Answer]:
        return self.submit(call, weight)
