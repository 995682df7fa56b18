"""Reviews, in Redis. A write changes the item's side, then the user's, and a journal ties them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rgnn.review import Review, Side
from rgnn_service.stores.changes import Change, Deletion, Outcome
from rgnn_service.stores.deletions import erasure_marker
from rgnn_service.stores.entries import EntryStore
from rgnn_service.stores.precedence import predates
from rgnn_service.stores.records import (
    Owner,
    Pair,
    Record,
    State,
    name_of,
    pair_marker_name,
    pair_of,
    spellings,
)
from rgnn_service.stores.redis.shards import Access, Shards
from rgnn_service.stores.redis.states import HIDDEN, SHOWN, read_states, record_field, unpack
from rgnn_service.stores.reviews import (
    Counts,
    History,
    Links,
    Listing,
    Outline,
    Position,
    ReviewStore,
)
from rgnn_service.stores.sharding import SHARDS, Partition, shard_of


class Pending(NamedTuple):
    """How a pair in the journal stands on the item's side."""

    user: str
    item: str
    serial: int
    written: int
    """It is NEVER unless the review is shown."""
    hidden: int


class RedisReviews(ReviewStore):
    def __init__(self, shards: Shards, entries: EntryStore) -> None:
        super().__init__(entries, shards.now)
        self._shards = shards

    def apply(
        self, changes: Sequence[Change[Outcome]], serving: str | None = None
    ) -> list[Outcome]:
        """Read, decide and swap. A pair that somebody else changed meanwhile goes round again."""
        outcomes: dict[int, Outcome] = {}
        waiting = dict(enumerate(changes))
        while waiting:
            pairs = list(dict.fromkeys(change.pair for change in waiting.values()))
            now, seen = read_states(self._shards, self._entries, pairs)
            new = {pair: own.state for pair, own in seen.items()}
            for k, change in waiting.items():
                new[change.pair], outcomes[k] = change.apply(new[change.pair], now)
            grows = any(_grows(seen[pair].state, state) for pair, state in new.items())
            access: Access = "grow" if grows else "tidy"
            rows = [seen[pair].swap(pair, state) for pair, state in new.items()]
            replies = self._shards.map(access, ("swap", serving or ""), rows, durable=True)
            swapped = list(zip(new, replies, strict=True))
            again = {pair for pair, (held, _) in swapped if not held}
            again |= self._follow([Pending(*pair, *e) for pair, (_, e) in swapped if e], serving)
            waiting = {k: change for k, change in waiting.items() if change.pair in again}
        return list(outcomes.values())

    def _follow(self, pending: Sequence[Pending], serving: str | None) -> set[Pair]:
        """Bring the users' side up to these changes. Return the pairs undone for an erased user."""
        if not pending:
            return set()
        rows = [(shard_of(("user", p.user)), (*p, pair_marker_name(*p[:2]))) for p in pending]
        self._shards.map("tidy", ("link", serving or ""), rows, durable=True)
        undone = self._undo_erased([p[:2] for p in pending])
        settled = [(shard_of(("item", p.item)), p[:3]) for p in pending]
        self._shards.map("tidy", ("settle", "journal"), settled)
        return undone

    def _undo_erased(self, pairs: Sequence[Pair]) -> set[Pair]:
        """An erasure marks its user and then lists the reviews. A write links its review and then
        looks for a marker. So where they race, one of them sees the other."""
        users = list({id_ for user, _ in pairs for id_ in spellings(user)})
        markers = self._entries.get([erasure_marker(("user", user)) for user in users])
        erased = {user for user, marker in zip(users, markers, strict=True) if marker}
        marked = [pair for pair in pairs if erased and erased.intersection(spellings(pair[0]))]
        if not marked:
            return set()
        now, seen = read_states(self._shards, self._entries, marked)
        late = [
            Deletion(pair, state.erased)
            for pair, (state, *_) in seen.items()
            if state.record and predates(state.record, state.erased, now)
        ]
        return {d.pair for d, gone in zip(late, self.apply(late), strict=True) if gone}

    def mend(self, age: float) -> int:
        pending = [
            Pending(user.decode(), item.decode(), *rest)
            for journal in self._shards.call("read", ("journal", int(age * 1e6)))
            for user, item, rest in journal
        ]
        self._follow(pending, serving=None)
        return len(pending)

    def unfinished(self) -> int:
        return sum(self._shards.each(SHARDS, "ZCARD", "journal"))

    def get(self, pairs: Sequence[Pair]) -> list[Record | None]:
        found = self._read(SHOWN, pairs)
        for kind in (HIDDEN, SHOWN):  # A hidden review may have been shown between the two reads.
            missing = [k for k, record in enumerate(found) if not record]
            again = self._read(kind, [pairs[k] for k in missing])
            for k, record in zip(missing, again, strict=True):
                found[k] = record
        return found

    def _read(self, kind: str, pairs: Sequence[Pair]) -> list[Record | None]:
        values = self._shards.fields([record_field(kind, pair) for pair in pairs])
        return [unpack(kind, pair, packed) for pair, packed in zip(pairs, values, strict=True)]

    def links(self, owners: Sequence[Owner]) -> list[Links]:
        rows = [(shard_of(owner), (name_of(owner),)) for owner in owners]
        return [
            Links([id_.decode() for id_ in shown], [id_.decode() for id_ in hidden])
            for shown, hidden in self._shards.map("read", ("links",), rows)
        ]

    def histories(self, owners: Sequence[Owner], limit: int) -> list[History]:
        outlines = self.outlines(owners, limit)
        pairs = [
            pair_of(owner, other)
            for owner, outline in zip(owners, outlines, strict=True)
            for other in outline.counterparts
        ]
        # A review that changes meanwhile raises the revision, and a deleted one is left out.
        found, histories = iter(self._read(SHOWN, pairs)), []
        for revision, count, newest, _ in outlines:
            reviews = [record.review for record in islice(found, len(newest)) if record]
            histories.append(History(revision, count - len(newest) + len(reviews), reviews))
        return histories

    def outlines(self, owners: Sequence[Owner], limit: int) -> list[Outline]:
        rows = [(shard_of(owner), (name_of(owner),)) for owner in owners]
        outlines = []
        for revision, count, joined in self._shards.map("read", ("outlines", limit), rows):
            flat = joined.decode().split("\0") if joined else []
            outlines.append(
                Outline(revision, count, flat[::2], [*map(int, map(float, flat[1::2]))])
            )
        return outlines

    def older(self, owner: Owner, position: Position, limit: int) -> list[Review]:
        verb = "older", name_of(owner), *position, limit
        [others] = self._shards.call("read", verb, [shard_of(owner)])
        found = self._read(SHOWN, [pair_of(owner, other.decode()) for other in others])
        return [record.review for record in found if record]

    def mean_rating(self, item: str) -> float | None:
        shard = shard_of(("item", item))
        ((total, count),) = self._shards.call("read", ("ratings", item), [shard])
        return float(total) / count if count else None

    def reviewed(self, user: str, items: Sequence[str]) -> set[str]:
        if not items:
            return set()
        dates = self._shards.one(shard_of(("user", user)), "ZMSCORE", f"o:u:{user}", *items)
        return {item for item, date in zip(items, dates, strict=True) if date is not None}

    def revisions(self, side: Side, partition: Partition = SHARDS) -> Iterator[tuple[str, int]]:
        prefixes = self._shards.prefixes
        for page in self._revised(side, partition):
            keys = [f"{prefixes[shard]}r:{side[0]}:{id_}" for shard, id_ in page]
            values = self._shards.get([shard for shard, _ in page], keys)
            yield from ((id_, int(v)) for (_, id_), v in zip(page, values, strict=True) if v)

    def _revised(self, side: Side, partition: Partition) -> Iterator[list[tuple[int, str]]]:
        seen: set[tuple[int, str]] = set()
        for page in self._shards.ids(side[0], partition):
            yield page
            seen.update(page if side == "item" else ())
        for page in self._shards.ids("d", partition) if side == "item" else ():
            yield [described for described in page if described not in seen]

    def search(self, listing: Listing, prefix: str, limit: int) -> list[str]:
        return self._shards.search(listing[0], prefix, limit)

    def counts(self) -> Counts:
        return Counts(*map(sum, zip(*self._shards.call("read", ("counts",)), strict=True)))


def _grows(old: State, new: State) -> bool:
    """A full Redis still deletes, hides and shows."""
    return new.record is not None and (not old.record or old.record.review != new.record.review)
