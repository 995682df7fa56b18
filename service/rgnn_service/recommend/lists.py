"""The lists of items, for ids that the Recommender has checked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from rgnn.model.runtime import Model
from rgnn.ranking.scoring import Purpose
from rgnn_service.models.derived import ModelReplaced
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.index import ItemIndex
from rgnn_service.recommend.live import FellBehind, InterimIndex
from rgnn_service.recommend.reasons import Reason, Reasons, because, speaking_for
from rgnn_service.recommend.reloading import Prepare, Reloader
from rgnn_service.recommend.selection import Chosen, Selection, check_length
from rgnn_service.recommend.visit import Visit, Visitor
from rgnn_service.screening import Screens
from rgnn_service.stores import Store

MAX_VIEWED = 100
MAX_CANDIDATES = 1_000

_SHOWN = "title", "price", "url", "image"


@dataclass(frozen=True, slots=True)
class Pick:
    item: str
    score: float
    """It orders one list, and is not a rating."""
    rating: float
    """The rating predicted for the user, or for somebody new."""
    because: tuple[str, ...]
    """Things that its reviewers praise."""
    reason: Reason
    title: str | None
    """This and the fields below come from the catalogue."""
    price: float | None
    url: str | None
    image: str | None


@dataclass(frozen=True, slots=True)
class Ranking:
    items: tuple[Pick, ...]
    model: str
    personal: bool
    """False where nothing is known of the user or the given items."""


class Page(NamedTuple):
    chosen: list[Chosen]
    reasons: list[Reason] | None = None
    """A search has its own."""


class Chooser(Protocol):
    """What one kind of list shows."""

    def page(self, visit: Visit, selection: Selection) -> Page: ...

    def shortlist(self, earlier: Visit, selection: Selection, model: Model) -> list[str] | None:
        """The items that the page under this model may need, going by an earlier index.

        None if that index cannot tell.
        """


class _Best(NamedTuple):
    viewed: Sequence[str]

    def page(self, visit: Visit, selection: Selection) -> Page:
        return Page(selection.best(visit, visit.catalogue_scores(selection.exclude), self.viewed))

    def shortlist(self, earlier: Visit, selection: Selection, model: Model) -> list[str]:
        return [item for item, *_ in self.page(earlier, selection.widened()).chosen]


class _Among(NamedTuple):
    candidates: list[str]

    def page(self, visit: Visit, selection: Selection) -> Page:
        return Page(selection.among(visit, self.candidates))

    def shortlist(self, earlier: Visit, selection: Selection, model: Model) -> list[str]:
        return self.candidates


class Lists:
    def __init__(
        self,
        store: Store,
        cache: ProfileCache,
        screens: Screens,
        reasons: Reasons,
        prepare: Prepare,
    ) -> None:
        self._store, self._cache, self._screens, self._reasons = store, cache, screens, reasons
        self._indexes = Reloader(store, cache, prepare)

    def load(self) -> ItemIndex:
        """Wait until every item is in memory, under the live model."""
        while True:
            with suppress(ModelReplaced):
                return self._indexes.current(self._cache.model(), whole=True).items

    def close(self) -> None:
        self._indexes.close()

    def recommend(
        self,
        user: str | None,
        viewed: Sequence[str],
        selection: Selection,
        lang: str | None,
        search: Chooser | None = None,
    ) -> Ranking:
        found = self._answer(user, viewed, selection, lang, search or _Best(viewed))
        if (least := selection.min_rating) is None:
            return found
        return replace(found, items=tuple(p for p in found.items if p.rating >= least))

    def rank(
        self,
        candidates: Sequence[str],
        user: str | None,
        viewed: Sequence[str],
        selection: Selection,
        lang: str | None,
    ) -> Ranking:
        check_length("candidates", candidates, MAX_CANDIDATES)
        return self._answer(user, viewed, selection, lang, _Among(list(dict.fromkeys(candidates))))

    def beside(
        self, item: str, purpose: Purpose, selection: Selection, lang: str | None
    ) -> Ranking:
        """What is similar to an item, or bought with it."""
        return self._answer(None, [item], selection, lang, _Best([item]), purpose)

    def _answer(
        self,
        user: str | None,
        viewed: Sequence[str],
        selection: Selection,
        lang: str | None,
        chooser: Chooser,
        purpose: Purpose = "recommend",
    ) -> Ranking:
        """Start again if another model goes live meanwhile."""
        check_length("items", viewed, MAX_VIEWED)
        while True:
            with suppress(ModelReplaced):
                found = self._cache.lookup([] if user is None else [user], viewed)
                visitor = Visitor.of(self._store, user, viewed, found)
                return self._ranking(
                    *self._choose(found.model, visitor, purpose, selection, chooser), lang
                )

    def _choose(
        self,
        model: Model,
        visitor: Visitor,
        purpose: Purpose,
        selection: Selection,
        chooser: Chooser,
    ) -> tuple[Visit, Page]:
        live = self._indexes.current(model)
        while True:
            if isinstance(live, InterimIndex):
                unknown = visitor.without_profiles(live.earlier.model)
                earlier = Visit.of(self._store, self._cache, live.earlier, purpose, unknown)
                if (shortlist := chooser.shortlist(earlier, selection, model)) is None:
                    live = self._indexes.current(model, whole=True)
                    continue
                live.add([*visitor.items, *selection.exclude, *shortlist])
            visit = Visit.of(self._store, self._cache, live.items, purpose, visitor)
            try:
                return visit, chooser.page(visit, selection)
            except FellBehind:
                self._indexes.give_up(live, model)
                live = self._indexes.current(model)

    def _ranking(self, visit: Visit, chosen: Page, lang: str | None) -> Ranking:
        (page, reasons), model = chosen, visit.index.model
        ids = [item for item, *_ in page]
        parents = visit.parents(ids)
        found = self._cache.lookup(items=[*ids, *parents])
        if found.model.version != model.version:
            raise ModelReplaced

        shopper, screen = visit.shopper, self._screens.current(model)
        own = found.items[: len(ids)]
        ratings = model.predict_many([shopper.profile] * len(ids), own).tolist()
        reviewed = [speaking_for(*pair, found) for pair in zip(ids, parents, strict=True)]
        picks = visit.candidates(reviewed, [found.profile(("item", i)) for i in reviewed])
        reasons = reasons or self._reasons.for_list(
            visit.grounds(), picks, ratings, found, screen, lang
        )
        words = because(shopper, picks, screen, lang)
        parts = zip(page, ratings, words, reasons, self._shown(page), strict=True)
        items = tuple(
            Pick(item, score, rating, praised, reason, **shown)
            for (item, score, _), rating, praised, reason, shown in parts
        )
        return Ranking(items, model.version, personal=shopper.interests is not None)

    def _shown(self, page: Sequence[Chosen]) -> list[dict[str, Any]]:
        """Each pick's fields from the catalogue, which no replica keeps in memory."""
        ids = list({id_ for item, _, relative in page for id_ in (item, relative) if id_})
        entries = {entry.item: entry for entry in self._store.catalogue.get(ids) if entry}

        def field(chosen: Chosen, name: str) -> Any:
            sources = (entries[id_] for id_ in (chosen.item, chosen.relative) if id_ in entries)
            given = (getattr(entry, name) for entry in sources)
            return next((value for value in given if value not in (None, "")), None)

        return [{name: field(chosen, name) for name in _SHOWN} for chosen in page]
