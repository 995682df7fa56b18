"""The reason for each pick. It comes from profiles and a quoted review, and reads no window."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from rgnn.model.feature_set import FORMAT_1
from rgnn.model.profile import Learned, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.grounds import Candidate, Ground, Grounds, Kind, varied
from rgnn.ranking.history import History
from rgnn.ranking.items import Described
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

_SHOPPERS_BYTES = 32_000_000
_CANDIDATES_BYTES = _OWN_ITEMS_BYTES = 16_000_000
_BYTES_A_CANDIDATE = 2_000
_BYTES_A_SHOPPER, _BYTES_AN_OWN_ITEM = 10_000, 1_000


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


class RatedPair(NamedTuple):
    """A pair to give a reason for, with its predicted rating and the language asked for."""

    user: str
    item: str
    rating: float
    lang: str | None


class _Choice(NamedTuple):
    """A reason that lacks only its words."""

    pick: Candidate
    ground: Ground
    grounds: Grounds
    lang: str
    is_quoted: bool

    @property
    def cited(self) -> str | None:
        source = self.ground.source
        return None if source is None else self.grounds.shopper.items[source]


class _Visitor(NamedTuple):
    grounds: Grounds
    events: int  # a hash of the visitor's events
    events_stamp: int  # While the store gives this one, they need not be read again.


class _OwnItem(NamedTuple):
    product: int
    described: Described
    learned: Learned | None


class Reasons:
    def __init__(self, store: Store, profiles: ProfileCache) -> None:
        self._store, self._profiles = store, profiles
        self._quotes = PraiseQuotes(store)
        self._shoppers: StampedCache[_Visitor] = StampedCache(_SHOPPERS_BYTES)
        self._owned: StampedCache[_OwnItem] = StampedCache(_OWN_ITEMS_BYTES)
        self._candidates: StampedCache[Candidate] = StampedCache(_CANDIDATES_BYTES)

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
        chosen = _choose(grounds, picks, predicted, screen, asked) if picks else []
        return self._worded(chosen, found, screen)

    def for_pairs(self, pairs: Sequence[RatedPair], found: Lookup, screen: Screen) -> list[Reason]:
        """What `rank` would give for each one candidate, without waiting for the index."""
        users = list(dict.fromkeys(pair.user for pair in pairs))
        stamps = zip(users, self._store.events.stamps(users), strict=True)
        grounds = {user: self._grounds(user, stamp, found) for user, stamp in stamps}
        speaking, found = self._through_parents({pair.item for pair in pairs}, found)
        chosen = []
        for user, item, rating, lang in pairs:
            pick = self._candidate(speaking.get(item, item), found)
            chosen += _choose(grounds[user], [pick], [rating], screen, lang)
        return self._worded(chosen, found, screen)

    def _worded(self, chosen: Sequence[_Choice], found: Lookup, screen: Screen) -> list[Reason]:
        wanted = [
            Wanted(pick.item, pick.profile, ground.praise)
            for pick, ground, _, _, is_quoted in chosen
            if is_quoted and ground.praise
        ]
        quotes, aspects = self._quotes(wanted, found, screen), found.model.opinion_reader.aspects
        titles = self._titles({choice.cited for choice in chosen if choice.cited})

        def reason(choice: _Choice) -> Reason:
            pick, ground, grounds, lang, _ = choice
            kind, praise, shopper = ground.kind, ground.praise, grounds.shopper
            return Reason(
                sentence(ground, pick, grounds, titles.get(choice.cited), lang),
                kind,
                lang,
                item=choice.cited,
                aspect=aspects[praise.aspect].name if praise else None,
                praise=praise.praise if praise else None,
                complaints=praise.complaints if praise else None,
                mentions=shopper.mentions(praise.aspect) if praise and kind == "aspect" else None,
                quote=quotes.get((pick.item, praise)) if praise else None,
            )

        return list(map(reason, chosen))

    def _through_parents(self, items: set[str], found: Lookup) -> tuple[dict[str, str], Lookup]:
        """The item that speaks for each unreviewed variant, and a lookup that has them all."""
        bare = [item for item in items if not found.profile(("item", item)).reviews]
        entries = parents_of(self._store, self._store.catalogue.get(bare)) if bare else []
        parents = {item: own.item for item, own in zip(bare, entries, strict=True) if own}
        both = self._profiles.lookup(items=[*items, *parents.values()]) if parents else found
        if both.model is not found.model:
            return {}, found
        return {item: speaking_for(item, parent, both) for item, parent in parents.items()}, both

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

    def _grounds(self, user: str, events_stamp: int, found: Lookup) -> Grounds:
        """They are kept until the user's reviews or events change, although their items may."""
        model, profile = found.model, found.profile(("user", user))
        stamp = model.version, None, found.revision(("user", user))
        kept = self._shoppers.get(user, stamp)
        if kept and kept.events_stamp == events_stamp:
            return kept.grounds
        if kept and kept.events == (events := hash(tuple(self._store.events.of_user(user)))):
            grounds = kept.grounds
        else:
            records = Records.of(self._store, user, profile)
            events = hash(tuple(records.events))
            grounds = Grounds(self._shopper(model, profile, records), Ranker.of(model.bundle))
        size = _BYTES_A_SHOPPER + _BYTES_AN_OWN_ITEM * len(grounds.shopper.items)
        self._shoppers.put(user, stamp, _Visitor(grounds, events, events_stamp), size)
        return grounds

    def _shopper(self, model: Model, profile: Profile, records: Records) -> Shopper:
        ids, history = History.of([], records.reviews, records.events)
        theirs = self._profiles.lookup(items=ids)
        if theirs.model is not model:  # Another has just gone live, and its topics are no use.
            ids, history = History.of([], [], [])
        # The unknown item leads, so that an empty history has columns of the right shapes.
        products, described, learned = zip(*self._own_items(model, ids, theirs), strict=True)
        columns = Described(*map(np.concatenate, zip(*described, strict=True)))
        items = OwnItems(
            ids,
            history,
            np.array(products[1:], np.uint64),
            columns.take(slice(1, None)),
            learned[1:],
        )
        return Shopper(model, profile, items, (), records.reviewed_earlier(self._store, ids))

    def _own_items(self, model: Model, ids: Sequence[str], found: Lookup) -> list[_OwnItem]:
        """The unknown item, and then these. Many shoppers' histories share the popular ones."""
        stamps = {"": (model.version, None, 0)}
        stamps |= {id_: (model.version, None, found.revision(("item", id_))) for id_ in ids}
        own = {id_: kept for id_, stamp in stamps.items() if (kept := self._owned.get(id_, stamp))}
        if unread := [id_ for id_ in stamps if id_ not in own]:
            profiles = [
                found.profile(("item", id_)) if id_ else model.cold("item") for id_ in unread
            ]
            batch = items_of(self._store, self._profiles, model, unread, profiles)
            columns = columns_of(batch)
            for k, (id_, learned) in enumerate(zip(unread, batch.learned, strict=True)):
                own[id_] = _OwnItem(int(columns.products[k]), columns.described.take([k]), learned)
                if stamps[id_][2] or not id_:  # Without a revision, nothing would show an erasure.
                    size = _BYTES_A_CANDIDATE + sum(a.nbytes for a in (learned or {}).values())
                    self._owned.put(id_, stamps[id_], own[id_], size)
        return [own[id_] for id_ in stamps]


def _choose(
    grounds: Grounds,
    picks: Sequence[Candidate],
    predicted: Sequence[float],
    screen: Screen,
    asked: str | None,
) -> list[_Choice]:
    lang, named = _languages(grounds.shopper.model, asked)
    showable = _showable(grounds.shopper.model, screen, named)
    chosen = varied(
        grounds.of(pick, lifts, [p for p in pick.profile.praised if showable(p.aspect)], rating)
        for pick, lifts, rating in zip(picks, grounds.lifts(picks), predicted, strict=True)
    )
    places = enumerate(zip(picks, chosen, strict=True))
    return [_Choice(pick, ground, grounds, lang, k < MAX_QUOTED) for k, (pick, ground) in places]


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
