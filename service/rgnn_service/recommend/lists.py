"""The lists of items, for ids that the Recommender has checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rgnn.ranking.scoring import Purpose
from rgnn_service.models.derived import ModelReplaced
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.index import ItemIndex, LiveIndex
from rgnn_service.recommend.reasons import Reason, Reasons, because, speaking_for
from rgnn_service.recommend.selection import Chosen, Selection, check_length
from rgnn_service.recommend.visit import Visit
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


Search = Callable[[Visit, Selection, str | None], Page]
"""It answers one query, with reasons in the language that was asked for."""


class Lists:
    def __init__(
        self, store: Store, cache: ProfileCache, screens: Screens, reasons: Reasons
    ) -> None:
        self._store, self._cache, self._screens, self._reasons = store, cache, screens, reasons
        self._live = LiveIndex(store, cache)

    def load(self) -> ItemIndex:
        """Read the items now, so that the first list does not wait for them."""
        while (index := self._live.current(self._cache.model())) is None:
            pass  # Another model went live meanwhile.
        return index

    def recommend(
        self,
        user: str | None,
        viewed: Sequence[str],
        selection: Selection,
        lang: str | None,
        search: Search | None = None,
    ) -> Ranking:
        def choose(visit: Visit) -> Page:
            if search:
                return search(visit, selection, lang)
            scores = visit.catalogue_scores(selection.exclude)
            return Page(selection.best(visit, scores, viewed))

        found = self._answer(user, viewed, lang, choose)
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
        distinct = list(dict.fromkeys(candidates))
        return self._answer(
            user, viewed, lang, lambda visit: Page(selection.among(visit, distinct))
        )

    def beside(
        self, item: str, purpose: Purpose, selection: Selection, lang: str | None
    ) -> Ranking:
        """What is similar to an item, or bought with it."""

        def choose(visit: Visit) -> Page:
            return Page(selection.best(visit, visit.catalogue_scores(selection.exclude), [item]))

        return self._answer(None, [item], lang, choose, purpose)

    def _answer(
        self,
        user: str | None,
        viewed: Sequence[str],
        lang: str | None,
        choose: Callable[[Visit], Page],
        purpose: Purpose = "recommend",
    ) -> Ranking:
        """Start again if another model goes live meanwhile."""
        check_length("items", viewed, MAX_VIEWED)
        while True:
            visitor = self._cache.lookup([] if user is None else [user], viewed)
            model = visitor.model
            if (index := self._live.current(model)) is None:
                continue
            visit = Visit.of(self._store, self._cache, index, purpose, user, viewed, visitor)
            try:
                page, reasons = choose(visit)
            except ModelReplaced:
                continue
            ids = [item for item, *_ in page]
            parents = visit.parents(ids)
            chosen = self._cache.lookup(items=[*ids, *parents])
            if chosen.model.version != model.version:
                continue

            shopper, screen = visit.shopper, self._screens.current(model)
            own = chosen.items[: len(ids)]
            ratings = model.predict_many([shopper.profile] * len(ids), own).tolist()
            reviewed = [speaking_for(*pair, chosen) for pair in zip(ids, parents, strict=True)]
            picks = visit.candidates(reviewed, [chosen.profile(("item", i)) for i in reviewed])
            reasons = reasons or self._reasons.for_list(
                visit.grounds(), picks, ratings, chosen, screen, lang
            )
            words = because(shopper, picks, screen, lang)
            found = zip(page, ratings, words, reasons, self._shown(page), strict=True)
            items = tuple(
                Pick(item, score, rating, praised, reason, **shown)
                for (item, score, _), rating, praised, reason, shown in found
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
