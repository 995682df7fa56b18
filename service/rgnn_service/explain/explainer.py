"""Answers about words, from the store's reviews, remembered until those reviews change."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from rgnn.model.encoding import EncodedWindow
from rgnn.model.runtime import Model
from rgnn.review import Side, check_count, check_id
from rgnn_service.explain.graph_view import graph_view
from rgnn_service.explain.item import item_summary, unread_summary
from rgnn_service.explain.matches import ItemWords
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.questions import (
    MAX_KEYWORDS,
    MAX_RECENT,
    Question,
    language,
)
from rgnn_service.explain.quotes import Quoter
from rgnn_service.explain.results import Explanation, GraphView, ItemSummary, Keyword
from rgnn_service.explain.terms import keyword, terms
from rgnn_service.models.profiles import Lookup, ProfileCache
from rgnn_service.models.stamped_cache import StampedCache
from rgnn_service.recommend import Reasons
from rgnn_service.screening import Screen, Screens
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner
from rgnn_service.stores.reviews import History

CACHE_BYTES = 128_000_000

_BYTES_A_KEYWORD = 650  # That includes its quote.
_BYTES_AN_ENTRY = 1_500
_QUOTES_AN_ASPECT = 4

Value = TypeVar("Value")


class Explainer:
    def __init__(
        self, store: Store, profiles: ProfileCache, screens: Screens, reasons: Reasons
    ) -> None:
        self._store, self._profiles, self._screens = store, profiles, screens
        self._reasons = reasons
        self._cache: StampedCache[Any] = StampedCache(CACHE_BYTES)

    def explain(self, questions: Sequence[Question]) -> list[Explanation]:
        for question in questions:
            question.check()
        found = self._profiles.lookup([q.user for q in questions], [q.item for q in questions])
        model, screen, answers = found.model, self._screens.current(found.model), []
        ratings = model.predict_many(found.users, found.items).tolist()
        for n, (user_id, item_id, k, tag) in enumerate(questions):
            user, item, lang = found.users[n], found.items[n], language(tag)
            theirs = self._user_keywords(found, screen, user_id, k, lang)
            words = self._item_words(found, screen, item_id, lang)
            parts = model.parts(user, item)
            answers.append(
                Explanation(
                    *(user_id, item_id, ratings[n], model.version, user.reviews, item.reviews),
                    *(parts, theirs, words.keywords[:k]),
                    *words.match(model, user, item, ratings[n] - parts["scale_limit"], k),
                    reason=self._reasons.for_pair(
                        user_id, item_id, ratings[n], found, screen, lang
                    ),
                )
            )
        return answers

    def item(self, item: str, k: int, tag: str | None) -> ItemSummary:
        check_id("item", item)
        check_count("k", k, 1, MAX_KEYWORDS)
        lang, [entry] = language(tag), self._store.catalogue.get([item])
        if entry and not self._store.models.live():
            [history] = self._store.reviews.histories([("item", item)], 0)
            summary = unread_summary(item, history.count, self._store.reviews.mean_rating(item))
        else:
            summary = self._reviewed(item, k, lang)
        return replace(summary, **entry.given()) if entry else summary

    def _reviewed(self, item: str, k: int, lang: str | None) -> ItemSummary:
        found = self._profiles.lookup(items=[item])
        screen = self._screens.current(found.model)

        def build(mentions: Mentions, history: History) -> tuple[ItemSummary, int]:
            rating = self._store.reviews.mean_rating(item)
            summary = item_summary(item, mentions, screen, history.count, rating, k, lang)
            return summary, (3 * k + _QUOTES_AN_ASPECT * len(summary.aspects)) * _BYTES_A_KEYWORD

        return self._remembered(found, screen, ("item", item), (k, lang), build)

    def graph(self, side: Side, id_: str, recent: int) -> GraphView:
        check_id(side, id_)
        check_count("recent", recent, 0, MAX_RECENT)
        model = self._profiles.model()
        window, history = self._encode(model, (side, id_))
        return graph_view(model, window, id_, history.count, recent)

    def _user_keywords(
        self, found: Lookup, screen: Screen, user: str, k: int, lang: str | None
    ) -> tuple[Keyword, ...]:
        def build(mentions: Mentions, _: History) -> tuple[tuple[Keyword, ...], int]:
            quoter = Quoter(mentions, screen, lang)
            keywords = tuple(keyword(term, mentions, quoter) for term in terms(mentions)[:k])
            return keywords, len(keywords) * _BYTES_A_KEYWORD

        return self._remembered(found, screen, ("user", user), (k, lang), build)

    def _item_words(self, found: Lookup, screen: Screen, item: str, lang: str | None) -> ItemWords:
        def build(mentions: Mentions, _: History) -> tuple[ItemWords, int]:
            words = ItemWords.of(mentions, screen, lang)
            quotes = len(words.keywords) + 2 * len(words.candidates)
            return words, quotes * _BYTES_A_KEYWORD + words.effects.vectors.nbytes

        return self._remembered(found, screen, ("item", item), lang, build)

    def _remembered(
        self,
        found: Lookup,
        screen: Screen,
        owner: Owner,
        variant: Hashable,
        build: Callable[[Mentions, History], tuple[Value, int]],
    ) -> Value:
        """Any change to an id's reviews raises its revision, so nothing deleted is ever served."""
        model, key = found.model, (owner, variant)
        stamp = model.version, screen.stamp, found.revision(owner)
        if (value := self._cache.get(key, stamp)) is None:
            window, history = self._encode(model, owner)
            value, size = build(Mentions(model, window), history)
            stamp = model.version, screen.stamp, history.revision
            self._cache.put(key, stamp, value, size + _BYTES_AN_ENTRY)
        return cast(Value, value)

    def _encode(self, model: Model, owner: Owner) -> tuple[EncodedWindow, History]:
        [history] = self._store.reviews.histories([owner], model.window)
        [learned] = self._profiles.id_weights(model, [owner])
        entry = self._profiles.entries([owner]).get(owner)
        return model.encode(owner[0], history.reviews, learned, entry), history
