"""Answering a query: the items that match, in the order of relevance and then of the visitor."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from rgnn.arrays import Array
from rgnn.model.feature_set import FORMAT_1
from rgnn.model.runtime import Model
from rgnn.ranking.signals import best
from rgnn.review import check_text
from rgnn_service.errors import StoreError, StoreFullError
from rgnn_service.recommend.index import ItemIndex
from rgnn_service.recommend.lists import Page
from rgnn_service.recommend.live import MAX_BEHIND, FellBehind
from rgnn_service.recommend.reloading import MAX_MISSED
from rgnn_service.recommend.selection import Chosen, Selection, leave_out
from rgnn_service.recommend.visit import Visit
from rgnn_service.screening import Screens
from rgnn_service.search.cache import DocumentCache
from rgnn_service.search.index import TermIndex
from rgnn_service.search.query import MAX_QUERY_LENGTH, Query
from rgnn_service.search.reasons import SearchReasons
from rgnn_service.search.relevance import Relevance
from rgnn_service.stores import Store

_REORDERED = 200
"""Topics and taste reorder only so many of the most relevant items that pass the filter."""
_LEADERS, _TOPIC_SWAY = 10, 0.5
"""The most that a topic like those of the first few items adds to the logarithm of relevance."""
_PARENTS = 2_000
"""A variant can match through its parent if that is among so many of the most relevant items."""
_PERSONAL_SWAY, _GENERAL_SWAY = 0.3, 0.1
"""The most that the list's usual score adds to the logarithm of an item's relevance."""

_SEARCHED = "searched"
"""The store has this setting from the shop's first query on."""


class Searcher:
    """A shop that never searches spends no memory on terms."""

    def __init__(self, store: Store, screens: Screens) -> None:
        self._store, self.screens, self.reasons = store, screens, SearchReasons(store)
        self._indexes = WeakKeyDictionary[ItemIndex, Future[TermIndex]]()
        self._lock = threading.Lock()
        self._expects_queries = False

    def search(self, text: str | None, lang: str | None) -> "Search | None":
        """None where there is no query, or a blank one."""
        if text is None:
            return None
        check_text("query", text, MAX_QUERY_LENGTH)
        if not text.strip():
            return None
        if not (self._expects_queries or self._store.setting(_SEARCHED)):
            with suppress(StoreError):  # A store that takes no write still answers.
                self._store.set_setting(_SEARCHED, "1")
        self._expects_queries = True
        return Search(self, text, lang)

    def anticipate(self) -> None:
        """If the shop has ever searched, load the terms along with the items from now on."""
        self._expects_queries |= bool(self._store.setting(_SEARCHED))

    def prepare(self, items: ItemIndex, pause: Callable[[], None]) -> None:
        if self._expects_queries:
            self.index(items, pause).current(items, pause)

    def index(self, items: ItemIndex, pause: Callable[[], None] = lambda: None) -> TermIndex:
        """The first to ask loads it, and the others wait for that."""
        with self._lock:
            loading = self._indexes.setdefault(items, own := Future[TermIndex]())
        if loading is own:
            try:
                own.set_result(self._load(items, pause))
            except BaseException as error:
                del self._indexes[items]
                own.set_exception(error)
        return loading.result()

    def loaded(self, items: ItemIndex) -> TermIndex | None:
        loading = self._indexes.get(items)
        return loading.result() if loading and loading.done() else None

    def _load(self, items: ItemIndex, pause: Callable[[], None]) -> TermIndex:
        model = items.model
        if model.bundle.manifest.features == FORMAT_1:  # Its release kept no documents.
            with suppress(StoreFullError):
                self._store.models.track(model.version)
        terms = TermIndex(DocumentCache(self._store, model))
        terms.current(items, pause)
        return terms


class Search:
    """One query."""

    def __init__(self, searcher: Searcher, text: str, lang: str | None) -> None:
        self._searcher, self._text, self._lang = searcher, text, lang
        self._shortlisted: tuple[str, list[float]] | None = None
        """A model's version, and how rare the words that it reads are in the whole catalogue."""

    def page(self, visit: Visit, selection: Selection) -> Page:
        model, terms = visit.index.model, self._searcher.index(visit.index)
        version, weights = self._shortlisted or (None, None)
        if version is None and len(terms.behind(visit.index)) > MAX_BEHIND:
            raise FellBehind
        screen = self._searcher.screens.current(model)
        query, blocks = Query.of(self._text, model, screen, self._lang), terms.current(visit.index)
        scores, weights = Relevance.of(
            query, blocks, ~visit.columns.barred, weights if version == model.version else None
        )
        chosen, parents = _choose(visit, scores, selection)
        items = [parents.get(item, item) for item, *_ in chosen]
        found = dict(zip(items, terms.documents.read(items), strict=True))
        reasons = self._searcher.reasons(model, screen, query, weights, found, self._lang)
        return Page(chosen, reasons)

    def shortlist(self, earlier: Visit, selection: Selection, model: Model) -> list[str] | None:
        if (terms := self._searcher.loaded(earlier.index)) is None:
            return None
        query = Query.of(self._text, model, self._searcher.screens.current(model), self._lang)
        scores, weights = Relevance.of(query, terms.blocks, ~earlier.columns.barred)
        self._shortlisted = model.version, weights
        chosen, _ = _choose(earlier, scores, selection.widened())
        missed = (earlier.index.ids[row] for row in terms.behind(earlier.index)[-MAX_MISSED:])
        return [*(item for item, *_ in chosen), *filter(None, missed)]


def _choose(
    visit: Visit, scores: Array, selection: Selection
) -> tuple[list[Chosen], dict[str, str]]:
    """The page, and the parent of each variant that matches through it."""
    parents = _filter(visit, scores, selection) if selection.filter.conditions else {}
    _reorder(visit, scores)
    # Whoever searches may be looking for what they own or have just seen.
    return selection.best(replace(visit, has_older=False), scores, viewed=()), parents


def _filter(visit: Visit, scores: Array, selection: Selection) -> dict[str, str]:
    """Keep the rows that pass, and give the parent of each variant that matches through it.

    Reviews are often the parent's, while the size or colour that is asked for is a variant's.
    """
    columns, ids, passing = visit.columns, visit.index.ids, selection.passing(visit)
    parents: dict[str, str] = {}
    if columns.grouped.any():
        top = best(scores, columns.fingerprints, _PARENTS)
        top = top[~passing[top] & (columns.products[top] == columns.fingerprints[top])]
        rows, which = visit.index.rows_of_products(columns.products[top])
        rows, own = rows[rows < len(scores)], top[which[rows < len(scores)]]
        gains = passing[rows] & ~columns.barred[rows] & (scores[own] > scores[rows])
        scores[rows[gains]] = scores[own[gains]]
        parents = {
            ids[row]: ids[parent] for row, parent in zip(rows[gains], own[gains], strict=True)
        }
    leave_out(scores, passing)
    return parents


def _reorder(visit: Visit, scores: Array) -> None:
    """It only raises the first items, so no other can pass them, and pages stay in step."""
    rows = best(scores, visit.columns.fingerprints, _REORDERED)
    if len(rows) > _LEADERS:
        scores[rows] += _TOPIC_SWAY * _likeness(visit.columns.described.topics[rows], scores[rows])
    named = {visit.index.ids[row]: row for row in rows.tolist()}
    if len(named) > 1:
        usual = visit.scores(list(named))
        sway = _GENERAL_SWAY if visit.shopper.interests is None else _PERSONAL_SWAY
        scores[list(named.values())] += sway * (1 + np.tanh((usual - np.median(usual)) / 2)) / 2


def _likeness(topics: Array, scores: Array) -> Array:
    """From 0 to 1: how near each topic is to the leaders'. A passing mention tends to be far."""
    centre = np.exp(2 * (scores[:_LEADERS] - scores[0])) @ topics[:_LEADERS]
    has_topic = topics.any(axis=1)
    if not centre.any():
        return np.zeros(len(scores))
    cosines = (topics @ centre / np.linalg.norm(centre)).clip(0, 1)
    return np.asarray(np.where(has_topic, cosines, np.median(cosines[has_topic])))
