"""The reason for each pick. It comes from profiles and a quoted review, and reads no window."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from rgnn.model.feature_set import FORMAT_1
from rgnn.model.profile import Profile
from rgnn.model.runtime import Model
from rgnn.ranking.grounds import Candidate, Ground, Grounds, Kind, varied
from rgnn.ranking.history import History
from rgnn.ranking.shopper import OwnItems, Shopper
from rgnn.ranking.signals import Ranker
from rgnn_service.models.profiles import Lookup, ProfileCache
from rgnn_service.models.stamped_cache import StampedCache
from rgnn_service.opinions.phrasing import language_for
from rgnn_service.opinions.quotes import Quote
from rgnn_service.recommend.index import columns_of
from rgnn_service.recommend.items import items_of, parents_of
from rgnn_service.recommend.quoting import PraiseQuotes, Wanted
from rgnn_service.recommend.sentences import sentence
from rgnn_service.recommend.visit import Records
from rgnn_service.screening import Screen
from rgnn_service.stores import Store

MAX_QUOTED = 50
"""Only so many of a list's first picks get a quote, since each may mean reading a review."""

WORDS = 5

_SHOPPERS_BYTES = _CANDIDATES_BYTES = _PAIRS_BYTES = 16_000_000
_BYTES_A_CANDIDATE = 2_000
_BYTES_A_SHOPPER, _BYTES_AN_OWN_ITEM, _BYTES_A_REASON = 10_000, 1_000, 1_500


@dataclass(frozen=True, slots=True)
class Reason:
    """One sentence for a shopper, and what it was made from."""

    text: str
    kind: Kind
    lang: str
    item: str | None
    """The shopper's own liked, bought or viewed item that the text refers to."""
    aspect: str | None
    praise: int | None
    """How many of the pick's reviewers praise the aspect, and below how many complain of it."""
    complaints: int | None
    mentions: int | None
    """How many of the user's own reviews mention the aspect."""
    quote: Quote | None


class Reasons:
    def __init__(self, store: Store, profiles: ProfileCache) -> None:
        self._store, self._profiles = store, profiles
        self._quotes = PraiseQuotes(store)
        self._shoppers: StampedCache[Grounds] = StampedCache(_SHOPPERS_BYTES)
        self._candidates: StampedCache[Candidate] = StampedCache(_CANDIDATES_BYTES)
        self._pairs: StampedCache[tuple[Reason, str | None]] = StampedCache(_PAIRS_BYTES)

    def for_list(
        self,
        grounds: Grounds,
        picks: Sequence[Candidate],
        predicted: Sequence[float],
        found: Lookup,
        screen: Screen,
        asked: str | None,
    ) -> list[Reason]:
        """`found` is the lookup that the picks' profiles came from."""
        if not picks:
            return []
        shopper, aspects = grounds.shopper, found.model.opinion_reader.aspects
        lang, named = _languages(found.model, asked)
        showable = _showable(found.model, screen, named)
        chosen = list(
            varied(
                grounds.of(pick, lifts, [p for p in pick.profile.praised if showable(p.aspect)], r)
                for pick, lifts, r in zip(picks, grounds.lifts(picks), predicted, strict=True)
            )
        )
        first = zip(picks[:MAX_QUOTED], chosen, strict=False)
        wanted = [Wanted(pick.item, pick.profile, g.praise) for pick, g in first if g.praise]
        quotes = self._quotes(wanted, found, screen)
        titles = self._titles({shopper.items[g.source] for g in chosen if g.source is not None})

        def reason(pick: Candidate, ground: Ground) -> Reason:
            kind, praise, source = ground
            cited = None if source is None else shopper.items[source]
            return Reason(
                sentence(ground, pick, grounds, titles.get(cited), lang),
                kind,
                lang,
                item=cited,
                aspect=aspects[praise.aspect].name if praise else None,
                praise=praise.praise if praise else None,
                complaints=praise.complaints if praise else None,
                mentions=shopper.mentions(praise.aspect) if praise and kind == "aspect" else None,
                quote=quotes.get((pick.item, praise)) if praise else None,
            )

        return list(map(reason, picks, chosen))

    def for_pair(
        self,
        user: str,
        item: str,
        predicted: float,
        found: Lookup,
        screen: Screen,
        asked: str | None,
    ) -> Reason:
        """What `rank` would give for this one candidate, without waiting for the index."""
        if not found.profile(("item", item)).reviews:
            item, found = self._through_parent(user, item, found)
        model, key = found.model, (user, item, asked, predicted)
        events = self._store.events.of_user(user)
        visitor = hash(tuple(events)), found.revision(("user", user))
        stamp = model.version, (screen.stamp, visitor), found.revision(("item", item))
        kept = self._pairs.get(key, stamp)
        # The stamp would not notice a change to the title of the item that a reason cites.
        if kept is None or kept[1] != self._cited_title(kept[0]):
            pick, grounds = self._candidate(item, found), self._grounds(user, visitor[0], found)
            [reason] = self.for_list(grounds, [pick], [predicted], found, screen, asked)
            kept = reason, self._cited_title(reason)
            self._pairs.put(key, stamp, kept, _BYTES_A_REASON)
        return kept[0]

    def _cited_title(self, reason: Reason) -> str | None:
        return self._titles([reason.item] if reason.item else []).get(reason.item)

    def _through_parent(self, user: str, item: str, found: Lookup) -> tuple[str, Lookup]:
        [entry] = self._store.catalogue.get([item])
        [parent] = parents_of(self._store, [entry])
        if parent is None:
            return item, found
        both = self._profiles.lookup([user], [item, parent.item])
        is_same_model = both.model is found.model
        return (speaking_for(item, parent.item, both), both) if is_same_model else (item, found)

    def _titles(self, items: Collection[str]) -> dict[str | None, str]:
        entries = self._store.catalogue.get(list(items)) if items else []
        return {entry.item: entry.title for entry in entries if entry and entry.title}

    def _candidate(self, item: str, found: Lookup) -> Candidate:
        model, profile = found.model, found.profile(("item", item))
        stamp = model.version, None, found.revision(("item", item))
        if (pick := self._candidates.get(item, stamp)) is None:
            columns = columns_of(items_of(self._store, self._profiles, model, [item], [profile]))
            [pick] = columns.candidates(np.arange(1), [item], [profile])
            self._candidates.put(item, stamp, pick, _BYTES_A_CANDIDATE + len(profile))
        return pick

    def _grounds(self, user: str, events: int, found: Lookup) -> Grounds:
        """They are kept until the user's reviews or events change, although their items may."""
        model, stamp = found.model, (found.model.version, events, found.revision(("user", user)))
        if (grounds := self._shoppers.get(user, stamp)) is None:
            shopper = self._shopper(model, user, found.profile(("user", user)))
            grounds = Grounds(shopper, Ranker.of(model.bundle))
            size = _BYTES_A_SHOPPER + _BYTES_AN_OWN_ITEM * len(shopper.items)
            self._shoppers.put(user, stamp, grounds, size)
        return grounds

    def _shopper(self, model: Model, user: str, profile: Profile) -> Shopper:
        records = Records.of(self._store, user, profile)
        ids, history = History.of([], records.reviews, records.events)
        theirs = self._profiles.lookup(items=ids)
        if theirs.model is not model:  # Another has just gone live, and its topics are no use.
            ids, history = History.of([], [], [])
        # The unknown item leads, so that an empty history has columns of the right shapes.
        profiles = [model.cold("item"), *theirs.items[: len(ids)]]
        batch = items_of(self._store, self._profiles, model, ["", *ids], profiles)
        columns, own = columns_of(batch), slice(1, None)
        items = OwnItems(
            ids, history, columns.products[own], columns.described.take(own), batch.learned[own]
        )
        return Shopper(model, profile, items, (), records.reviewed_earlier(self._store, ids))


def speaking_for(item: str, parent: str, found: Lookup) -> str:
    """The item whose reviews a reason cites. Shops often keep a variant's under its parent."""
    own, inherited = (found.profile(("item", id_)).reviews for id_ in (item, parent))
    return parent if inherited and not own else item


def because(
    shopper: Shopper, picks: Sequence[Candidate], screen: Screen, asked: str | None
) -> list[tuple[str, ...]]:
    """Each pick's praised aspects: first those the shopper writes about, or has just viewed."""
    model = shopper.model
    if model.bundle.manifest.features == FORMAT_1:  # It knows no aspects.
        lang = next(iter(model.config.languages), "en")
        allowed = cache(lambda word: screen.allows_word(word, lang))
        return [tuple(islice(filter(allowed, pick.profile.keywords), WORDS)) for pick in picks]

    aspects, showable = model.opinion_reader.aspects, _showable(model, screen, asked)
    viewed = {aspect for place in range(len(shopper.items)) for aspect in shopper.praised_in(place)}

    def names(pick: Candidate) -> tuple[str, ...]:
        praised = [p for p in pick.profile.praised if showable(p.aspect)]
        praised = [p for p in praised if p.praise > 1] or praised
        ordered = *shopper.cared_for(praised), *(p for p in praised if p.aspect in viewed), *praised
        return tuple(dict.fromkeys(aspects[p.aspect].name for p in ordered))[:WORDS]

    return list(map(names, picks))


def _languages(model: Model, asked: str | None) -> tuple[str, str]:
    """That of the sentences, and that of the aspects that they may name.

    They differ only in a shop whose own language has no sentences.
    """
    usual = model.config.languages
    lang = language_for(asked, usual)
    return lang, lang if lang in (asked, *usual) or not usual else usual[0]


def _showable(model: Model, screen: Screen, lang: str | None) -> Callable[[int], bool]:
    @cache
    def showable(number: int) -> bool:
        aspect = model.opinion_reader.aspects[number]
        return lang in (None, aspect.lang) and screen.allows_word(aspect.name, aspect.lang)

    return showable
