"""Publishing's tasks, each of which builds and stores what a version keeps of some ids.

The store refuses what is made for an id that has changed since the revision beside it, and all of a
version that is no longer tracked. So a task does no harm if it runs twice, or late.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array, chunks
from rgnn.batches import batched
from rgnn.model.profile import Learned, Profile
from rgnn.model.remarks import Remarks
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model
from rgnn.model.shop_profiles import Drafter, Drafts, LearnedOf, Settled, unreviewed_profiles
from rgnn.partitions.parts import Part, rows_by_user_part
from rgnn.ranking.standing import Evidence, NewcomerNorms
from rgnn.review import Side
from rgnn_service.insights.cache import MentionCache
from rgnn_service.insights.mentions import ComplaintWords, Terms
from rgnn_service.models.derived import put_in_turns
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.models.standing import Judge
from rgnn_service.models.windows import WindowCache
from rgnn_service.search.cache import DocumentCache
from rgnn_service.search.terms import Forms
from rgnn_service.search.votes import WINDOW, Windows
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner

_IDS_AT_ONCE = 2_000
_TOKENS_AT_ONCE = 100_000
_TOKENS_AN_ENTRY = 100


class Context(NamedTuple):
    """What a part is told of the whole shop, in the order of its own table."""

    revisions: Array  # [owners]; 0 for one that the snapshot lacks
    settled: Settled
    evidence: Evidence


class _Said(NamedTuple):
    """What was read in some reviews' opinions."""

    rows: Array
    remarks: Remarks
    terms: Terms

    @classmethod
    def in_order(cls, parts: Sequence["_Said"]) -> "_Said":
        rows = np.concatenate([part.rows for part in parts])
        remarks = Remarks.joined([part.remarks for part in parts])
        terms, order = Terms.joined([part.terms for part in parts]), np.argsort(rows)
        return cls(rows[order], remarks.take(order), terms.take(order))


class _ItemDrafts(NamedTuple):
    drafts: Drafts
    ids: list[str]
    revisions: dict[str, int]
    doubted: dict[int, tuple[Array, Array]]  # each doubted item's ratings and credences


def read_items(
    store: Store, model: Model, part: Part, context: Context, norms: NewcomerNorms, count: int
) -> tuple[Array, list[_ItemDrafts | _Said]]:
    """Store the items' documents and mentions, and return their traits.

    Their drafts are kept, and then a piece of what was read for each of `count` parts by user.
    """
    table, ratings = part.table, part.table.ratings
    items, revisions = ratings.ids["item"], _named(ratings.ids["item"], context.revisions)
    credences, own = norms.credences(context.evidence), ratings.histories("item", len(ratings))
    doubted = {
        k: (ratings.values[own.of(k)], credences[own.of(k)])
        for k in np.unique(ratings.index["item"][credences < 1]).tolist()
    }

    documents, in_bursts = DocumentCache(store, model), {items[k] for k in doubted}
    believed = {item: revision for item, revision in revisions.items() if item not in in_bursts}
    said = _Said.in_order(list(_read(model, table, documents, believed)))
    for item in in_bursts:
        documents.rebuild([item], revisions)
    MentionCache(store, model).fill("item", table, said.terms, revisions)
    WindowCache(store, model).fill("item", table, said.remarks, revisions)

    drafter = Drafter(model, table, said.remarks, context.settled, learned_in(store, model))
    entries = [e for batch in batched(items, _IDS_AT_ONCE) for e in store.catalogue.get(batch)]
    drafts = drafter.items(entries)
    pieces = [
        _Said(part.rows[rows], said.remarks.take(rows), said.terms.take(rows))
        for rows in rows_by_user_part(part, count)
    ]
    return drafts.traits, [_ItemDrafts(drafts, items, revisions, doubted), *pieces]


def build_users(
    store: Store,
    model: Model,
    part: Part,
    context: Context,
    pieces: Sequence[_Said],
    items_traits: Array,
) -> Array:
    """Store the users' profiles and mentions, and return their traits."""
    table, said, users = part.table, _Said.in_order(pieces), part.table.ratings.ids["user"]
    revisions, days = _named(users, context.revisions), np.zeros(len(users))
    MentionCache(store, model).fill("user", table, said.terms, revisions)
    WindowCache(store, model).fill("user", table, said.remarks, revisions)
    drafter = Drafter(model, table, said.remarks, context.settled, learned_in(store, model))
    drafts = drafter.users(items_traits)
    days[table.ratings.index["user"]] = context.evidence.tenures
    profiles = map(Profile.with_tenure, drafts.finished(model, items_traits), days.tolist())
    _put(store, model, "user", zip(users, profiles, strict=True), revisions)
    return drafts.traits


def finish_items(store: Store, model: Model, items: _ItemDrafts, users_traits: Array) -> int:
    profiles, judge = items.drafts.finished(model, users_traits), Judge(store, model)
    for k, (ratings, credences) in items.doubted.items():
        profiles[k] = judge.doubted(profiles[k], ratings, credences)
    _put(store, model, "item", zip(items.ids, profiles, strict=True), items.revisions)
    return len(profiles)


def build_unreviewed(store: Store, model: Model, ids: Sequence[str], numbers: Array) -> int:
    revisions = _named(ids, numbers)
    for items in batched(revisions, _IDS_AT_ONCE):
        profiles = unreviewed_profiles(model, store.catalogue.get(items))
        _put(store, model, "item", zip(items, profiles, strict=True), revisions)
        DocumentCache(store, model).fill(items, Windows.of(model, [[]] * len(items)), revisions)
    return len(revisions)


def refresh(store: Store, model: Model, owners: Sequence[Owner]) -> int:
    ProfileCache(store).refresh(model, owners)
    return len(owners)


def learned_in(store: Store, model: Model) -> LearnedOf:
    cache = ProfileCache(store)

    def learned(side: Side, ids: Sequence[str]) -> Iterator[Learned | None]:
        for batch in batched(ids, _IDS_AT_ONCE):
            yield from cache.id_weights(model, [(side, id_) for id_ in batch])

    return learned


def _read(
    model: Model, table: ReviewTable, documents: DocumentCache, revisions: Mapping[str, int]
) -> Iterator[_Said]:
    """Parse each review once, and store the items' documents on the way."""
    ratings, tokens, reader = table.ratings, table.corpus.tokens, model.opinion_reader
    words, forms = ComplaintWords(model, tokens.records["key"]), Forms.of(tokens.distinct)
    for rows, items, lengths in _blocks(table):
        parsed, values = reader.parse(tokens.take(rows)), ratings.values[rows]
        if len(items):
            users = [ratings.ids["user"][user] for user in ratings.index["user"][rows].tolist()]
            ids = [ratings.ids["item"][item] for item in items.tolist()]
            documents.fill(ids, Windows(parsed, forms, values, users, lengths), revisions)
        opinions = reader.opinions(parsed, values)
        votes = opinions.votes()
        remarks = Remarks.condensed(opinions, votes, len(rows))
        yield _Said(rows, remarks, Terms.found(words, parsed, votes, values))


def _blocks(table: ReviewTable) -> Iterator[tuple[Array, Array, Array]]:
    """The rows of some items' search windows, those items and the windows' lengths.

    The reviews behind the windows follow, with no items. An empty table has one empty block.
    """
    windows, tokens = table.ratings.histories("item", WINDOW), np.diff(table.corpus.tokens.starts)
    for items in chunks(windows.total(tokens[windows.reviews]) + _TOKENS_AN_ENTRY, _TOKENS_AT_ONCE):
        own = windows.take(items)
        yield own.reviews, items, own.lengths
    older, none = np.delete(np.arange(len(tokens)), windows.reviews), np.arange(0)
    for block in chunks(tokens[older], _TOKENS_AT_ONCE) if len(tokens) else [none]:
        yield older[block], none, none


def _named(ids: Sequence[str], revisions: Array) -> dict[str, int]:
    return {id_: own for id_, own in zip(ids, revisions.tolist(), strict=True) if own}


def _put(
    store: Store,
    model: Model,
    side: Side,
    profiles: Iterable[tuple[str, Profile]],
    revisions: Mapping[str, int],
) -> None:
    rows = (((side, id_), revisions[id_], own) for id_, own in profiles if id_ in revisions)
    put_in_turns(store, model.version, rows)
