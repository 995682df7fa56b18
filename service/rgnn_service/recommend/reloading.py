"""Loading every item in the background, while lists go on."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress

from rgnn.errors import RgnnError
from rgnn.model.runtime import Model
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.models.derived import ModelReplaced
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.index import ItemIndex, Rows
from rgnn_service.recommend.items import item_ids
from rgnn_service.recommend.live import FellBehind, InterimIndex, LiveIndex
from rgnn_service.stores import Store

logger = logging.getLogger(__name__)

SMALL_CATALOGUE, BRIEF_WAIT = 10_000, 2.0
"""So few items load in a moment. Lists wait for them, until so many seconds after the start."""

MAX_MISSED = 1_000
"""An interim index starts with at most so many of the items that the earlier one is behind on."""

_LONGEST_REST = 0.5

Prepare = Callable[[ItemIndex, Callable[[], None]], None]
"""It loads what else belongs to an index, and calls its second argument between any two steps."""


class Reloader:
    def __init__(self, store: Store, cache: ProfileCache, prepare: Prepare) -> None:
        self._store, self._cache, self._prepare = store, cache, prepare
        self._live: LiveIndex | None = None
        self._load: _Load | None = None
        self._lock = threading.Lock()

    def current(self, model: Model, *, whole: bool = False) -> LiveIndex:
        """An index with every write so far in it. Raises ModelReplaced if the model is not live.

        It waits for a load if there is no earlier index, or if it must give a `whole` one.
        """
        while True:
            if (live := self._live) and not self._follows(live, model):
                self.give_up(live, model)
                continue
            if live and not isinstance(live, InterimIndex):
                return live
            with self._lock:
                if self._live is not live:
                    continue
                if self._load is None or self._load.outcome.done():
                    size = len(live.earlier.ids) if isinstance(live, InterimIndex) else 0
                    self._load = _Load(self._fill, size)
                load = self._load
            if live and not whole and not load.succeeds_soon():
                return live
            load.outcome.result()

    def give_up(self, live: LiveIndex, model: Model) -> None:
        """Put an interim index in the place of one that fell behind."""
        changes = self._store.profiles.changes(live.cursor)
        if self._cache.model().version != model.version:
            raise ModelReplaced
        earlier, missed = live.items, changes.changed
        if isinstance(live, InterimIndex):
            earlier, missed = live.earlier, [*live.newcomers(), *missed]
        interim = InterimIndex(self._store, self._cache, model, changes.cursor, earlier)
        interim.add(missed[-MAX_MISSED:])
        with self._lock:
            if self._live is live:
                self._live = interim

    def close(self) -> None:
        if self._load:
            self._load.stop()

    def _follows(self, live: LiveIndex, model: Model) -> bool:
        if live.items.model.version == model.version:
            with suppress(FellBehind):
                live.catch_up()
                return True
        return False

    def _fill(self, expected: int, pause: Callable[[], None]) -> None:
        # The cursor comes first, so that a later switch or write is found in the log.
        cursor = self._store.profiles.changes().cursor
        live = LiveIndex(self._store, self._cache, self._cache.model(), cursor)
        live.items.make_room(expected)
        for batch in live.read(item_ids(self._store)):
            live.items.put(Rows.of(batch))
            pause()
        self._prepare(live.items, pause)
        with suppress(FellBehind):  # The next list notices that too, and loads again.
            live.catch_up(bounded=False)
            self._prepare(live.items, pause)
        with self._lock:
            self._live = live
        logger.info(
            "loaded %d items under model %s", len(live.items.rows), live.items.model.version
        )


class _Load:
    """One run of `fill`, on a thread of its own. `size` is that of the earlier index, or 0."""

    def __init__(self, fill: Callable[[int, Callable[[], None]], None], size: int) -> None:
        self.outcome, self._size = Future[None](), size
        self._awaited_until = time.monotonic() + BRIEF_WAIT * (self._size <= SMALL_CATALOGUE)
        self._stopping, self._resumed = threading.Event(), time.monotonic()
        self._thread = threading.Thread(
            target=self._run, args=[fill], name="rgnn-load", daemon=True
        )
        self._thread.start()

    def succeeds_soon(self) -> bool:
        done, _ = wait([self.outcome], max(self._awaited_until - time.monotonic(), 0))
        return bool(done) and not self.outcome.exception()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self, fill: Callable[[int, Callable[[], None]], None]) -> None:
        try:
            fill(self._size, self._pause)
            self.outcome.set_result(None)
        except Exception as error:
            is_expected = isinstance(error, ModelReplaced) or self._stopping.is_set()
            if self._size and not is_expected:
                # Any other message than ours might quote an id.
                cause = error if isinstance(error, RgnnError) else type(error).__name__
                logger.warning("the items were not reloaded: %s", cause)
            self.outcome.set_exception(error)

    def _pause(self) -> None:
        """Rest for as long as the last step took.

        A request gives up the interpreter hundreds of times, and beside a thread that never rests
        it waits 5 ms to get it back each time.
        """
        rest = min(time.monotonic() - self._resumed, _LONGEST_REST) * self._is_beside_lists()
        if self._stopping.wait(rest):
            raise StoreUnavailableError("the recommender was closed while it loaded the items")
        self._resumed = time.monotonic()

    def _is_beside_lists(self) -> bool:
        return bool(self._size) and time.monotonic() > self._awaited_until
