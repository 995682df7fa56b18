"""Answering a query: the items that match, in the order of relevance and then of the visitor."""

import threading
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from rgnn.arrays import Array
from rgnn.model.feature_set import FORMAT_1
from rgnn.ranking.signals import best
from rgnn.review import check_text
from rgnn_service.errors import StoreFullError
from rgnn_service.recommend.index import ItemIndex
from rgnn_service.recommend.lists import Page, Search
from rgnn_service.recommend.selection import Selection, leave_out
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


class Searcher:
    def __init__(self, store: Store, screens: Screens) -> None:
        self._store, self._screens, self._reasons = store, screens, SearchReasons(store)
        self._indexes = WeakKeyDictionary[ItemIndex, TermIndex]()
        self._lock = threading.Lock()

    def search(self, text: str | None) -> Search | None:
        """None where there is no query, or a blank one."""
        if text is None:
            return None
        check_text("query", text, MAX_QUERY_LENGTH)
        return (lambda *request: self._page(text, *request)) if text.strip() else None

    def index(self, items: ItemIndex) -> TermIndex:
        """It is made by the first query, so a shop that never searches spends no memory on it."""
        with self._lock:
            if items not in self._indexes:
                model = items.model
                if model.bundle.manifest.features == FORMAT_1:  # Its release kept no documents.
                    with suppress(StoreFullError):
                        self._store.models.track(model.version)
                self._indexes[items] = TermIndex(self._store, DocumentCache(self._store, model))
            return self._indexes[items]

    def _page(self, text: str, visit: Visit, selection: Selection, lang: str | None) -> Page:
        model, index, columns = visit.index.model, self.index(visit.index), visit.columns
        screen = self._screens.current(model)
        query = Query.of(text, model, screen, lang)
        scores, weights = Relevance.of(query, index.current(visit.index), ~columns.barred)
        parents = _filter(visit, scores, selection) if selection.filter.conditions else {}
        _reorder(visit, scores)
        # Whoever searches may be looking for what they own or have just seen.
        chosen = selection.best(replace(visit, has_older=False), scores, viewed=())
        items = [parents.get(item, item) for item, *_ in chosen]
        found = dict(zip(items, index.documents.read(items), strict=True))
        return Page(chosen, self._reasons(model, screen, query, weights, found, lang))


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
