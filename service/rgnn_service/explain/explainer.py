"""Answers about words, from the store's reviews, remembered until those reviews change."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from rgnn.model.encoding import EncodedWindow
from rgnn.model.runtime import Model
from rgnn.model.window_reviews import ReviewChanged
from rgnn.review import Side, check_count, check_id
from rgnn_service.explain.aspect_quotes import read_quotes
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
from rgnn_service.explain.terms import keywords, terms
from rgnn_service.models.profiles import Lookup, ProfileCache
from rgnn_service.models.stamped_cache import StampedCache
from rgnn_service.models.windows import WindowCache
from rgnn_service.recommend.reasons import RatedPair, Reasons
from rgnn_service.screening import Screen, Screens
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner

CACHE_BYTES = 128_000_000

_BYTES_A_KEYWORD = 650  # That includes its quote.
_BYTES_AN_ENTRY = 1_500
_BYTES_A_VOTER = 600  # That is a review's ids, and its votes.
_QUOTES_AN_ASPECT = 4
_GRAPH_KEYWORDS = 10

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
        pairs = [
            RatedPair(q.user, q.item, rating, language(q.lang))
            for q, rating in zip(questions, ratings, strict=True)
        ]
        reasons = self._reasons.for_pairs(pairs, found, screen)
        read = partial(read_quotes, self._store, model, screen)
        for n, (user_id, item_id, k, tag) in enumerate(questions):
            user, item, lang = found.users[n], found.items[n], language(tag)
            theirs = self._user_keywords(found, screen, user_id, k, lang)
            words = self._item_words(found, screen, item_id, k, lang)
            parts = model.parts(user, item)
            answers.append(
                Explanation(
                    *(user_id, item_id, ratings[n], model.version, user.reviews, item.reviews),
                    *(parts, theirs, words.keywords),
                    *words.match(model, user, item, ratings[n] - parts["scale_limit"], k, read),
                    reason=reasons[n],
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

        def build(mentions: Mentions, total: int) -> tuple[ItemSummary, int]:
            rating = self._store.reviews.mean_rating(item)
            summary = item_summary(item, mentions, screen, total, rating, k, lang)
            return summary, (3 * k + _QUOTES_AN_ASPECT * len(summary.aspects)) * _BYTES_A_KEYWORD

        return self._remembered(found, screen, ("item", item), (k, lang), build)

    def graph(self, side: Side, id_: str, recent: int) -> GraphView:
        check_id(side, id_)
        check_count("recent", recent, 0, MAX_RECENT)
        found = self._profiles.lookup(*(([id_], []) if side == "user" else ([], [id_])))
        model, screen = found.model, self._screens.current(found.model)
        _, view = self._encoded(
            model, (side, id_), lambda window, total: graph_view(model, window, id_, total, recent)
        )
        asked = found, screen, id_, _GRAPH_KEYWORDS, None
        words = self._user_keywords(*asked) if side == "user" else self._item_words(*asked).keywords
        return replace(view, keywords=words)

    def _user_keywords(
        self, found: Lookup, screen: Screen, user: str, k: int, lang: str | None
    ) -> tuple[Keyword, ...]:
        def build(mentions: Mentions, _: int) -> tuple[tuple[Keyword, ...], int]:
            first = keywords(terms(mentions)[:k], mentions, Quoter(mentions, screen, lang))
            return tuple(first), len(first) * _BYTES_A_KEYWORD

        return self._remembered(found, screen, ("user", user), (k, lang), build)

    def _item_words(
        self, found: Lookup, screen: Screen, item: str, k: int, lang: str | None
    ) -> ItemWords:
        def build(mentions: Mentions, _: int) -> tuple[ItemWords, int]:
            words = ItemWords.of(mentions, screen, k, lang)
            quotes = len(words.keywords) + _QUOTES_AN_ASPECT * len(words.candidates)
            arrays = words.effects.vectors.nbytes + len(mentions.ratings) * _BYTES_A_VOTER
            return words, quotes * _BYTES_A_KEYWORD + arrays

        return self._remembered(found, screen, ("item", item), ("words", k, lang), build)

    def _remembered(
        self,
        found: Lookup,
        screen: Screen,
        owner: Owner,
        variant: Hashable,
        build: Callable[[Mentions, int], tuple[Value, int]],
    ) -> Value:
        """Any change to an id's reviews raises its revision, so nothing deleted is ever served."""
        model, key = found.model, (owner, variant)
        stamp = model.version, screen.stamp, found.revision(owner)
        if (value := self._cache.get(key, stamp)) is None:
            revision, (value, size) = self._encoded(
                model, owner, lambda window, total: build(Mentions(model, window), total)
            )
            self._cache.put(key, (*stamp[:2], revision), value, size + _BYTES_AN_ENTRY)
        return cast(Value, value)

    def _encoded(
        self,
        model: Model,
        owner: Owner,
        use: Callable[[EncodedWindow, int], Value],
        *,
        afresh: bool = False,
    ) -> tuple[int, Value]:
        """The id's revision, and what `use` makes of its window and its count of reviews."""
        reviews, own = WindowCache(self._store, model).reviews(owner, afresh=afresh)
        [learned] = self._profiles.id_weights(model, [owner])
        entry = self._profiles.entries([owner]).get(owner)
        try:
            return own.revision, use(
                model.encode_packed(owner[0], reviews, learned, entry), own.total
            )
        except ReviewChanged:  # It cannot happen twice, since every review is then read at once.
            return self._encoded(model, owner, use, afresh=True)
