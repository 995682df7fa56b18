"""The quote behind a reason, from the one or two reviews that the item's profile points to."""

from collections.abc import Sequence
from typing import NamedTuple

from rgnn.model.profile import Praise, Profile
from rgnn_service.models.profiles import Lookup
from rgnn_service.models.stamped_cache import StampedCache
from rgnn_service.opinions.evidence import Evidence, OpinionQuoter
from rgnn_service.opinions.quotes import Quote
from rgnn_service.opinions.results import PRAISE
from rgnn_service.screening import Screen
from rgnn_service.stores import Store

_CACHE_BYTES = 16_000_000
_BYTES_A_QUOTE = 900


class Wanted(NamedTuple):
    item: str
    profile: Profile
    praise: Praise


class PraiseQuotes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: StampedCache[tuple[Quote | None]] = StampedCache(_CACHE_BYTES)

    def __call__(
        self, wanted: Sequence[Wanted], found: Lookup, screen: Screen
    ) -> dict[tuple[str, Praise], Quote | None]:
        """A deletion raises the item's revision and a block the screen's stamp."""
        version, quotes, missing = found.model.version, {}, {}
        for one in wanted:
            stamp = version, screen.stamp, found.revision(("item", one.item))
            if cached := self._cache.get((one.item, one.praise.aspect), stamp):
                [quotes[one.item, one.praise]] = cached
            else:
                missing[one] = stamp
        if missing:
            read = self._read(list(missing), found, screen)
            for (one, stamp), quote in zip(missing.items(), read, strict=True):
                self._cache.put((one.item, one.praise.aspect), stamp, (quote,), _BYTES_A_QUOTE)
                quotes[one.item, one.praise] = quote
        return quotes

    def _read(self, wanted: Sequence[Wanted], found: Lookup, screen: Screen) -> list[Quote | None]:
        """One round trip fetches all, but a second review is read only if the first will not do."""
        pairs = [[(user, one.item) for user in one.profile.praisers(one.praise)] for one in wanted]
        records = self._store.reviews.get([pair for own in pairs for pair in own])
        shown = {(r.review.user, r.review.item): r.review for r in records if r and r.shown}
        waiting = {k: [shown[pair] for pair in own if pair in shown] for k, own in enumerate(pairs)}
        quotes: list[Quote | None] = [None] * len(wanted)
        while waiting := {k: own for k, own in waiting.items() if own and not quotes[k]}:
            evidence = Evidence.of(found.model, [own.pop(0) for own in waiting.values()])
            quoter, opinions = OpinionQuoter(evidence, screen), evidence.opinions
            for review, k in enumerate(waiting):
                rows = evidence.rows(wanted[k].praise.aspect, PRAISE)
                best = quoter.best([row for row in rows if opinions.review[row] == review])
                quotes[k] = best[1] if best else None
        return quotes
