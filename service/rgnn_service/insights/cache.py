"""Each item's mentions in the store: filled by publishing, and rebuilt when a review changes.

A change drops its item's mentions. Each user keeps a record of their reviews' too, so that the
item's are put together again from those, and only the reviews without a record are read.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from rgnn.batches import batched
from rgnn.model.ratings import Ratings
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model
from rgnn.progress import Progress, silent
from rgnn.review import Side
from rgnn.runs import Runs
from rgnn.text.corpus import Corpus
from rgnn_service.errors import StoreFullError
from rgnn_service.insights.mentions import (
    NUMBER,
    Terms,
    find_records,
    reads_opinions,
    sorted_mentions,
)
from rgnn_service.models.derived import DerivedCache
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner, Pair

_IDS_AT_ONCE = 2_000
_REBUILT_AT_ONCE = 64


class MentionCache:
    """The mentions of one model version."""

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        self._stored = DerivedCache(store, model.version, "mentions")

    def fill(
        self, side: Side, table: ReviewTable, terms: Terms, revisions: Mapping[str, int]
    ) -> None:
        """Of a side whose owners have all their reviews in the table, at these revisions."""
        if not reads_opinions(self._model):
            return
        ids, index = table.ratings.ids[side], table.ratings.index[side]
        records = terms.records(table.ratings, table.written).take(index.argsort(kind="stable"))
        counts = np.bincount(index)
        if side == "item":
            blobs = sorted_mentions(records, counts)
        else:
            blobs = records.merged(counts).to_bytes()
        own = zip(ids, blobs, strict=True)
        self._stored.put(((side, i), revisions[i], blob) for i, blob in own if i in revisions)

    def read(self, items: Sequence[str], progress: Progress = silent) -> dict[str, memoryview]:
        """The current mentions of each of these items that has reviews."""
        stored = self._stored.get("item", items)
        found = {item: blob for item, (revision, blob) in stored.items() if revision}
        lost = [item for item, blob in found.items() if not blob]
        for number, batch in enumerate(batched(lost, _REBUILT_AT_ONCE)):
            progress("Reading changed items", number * _REBUILT_AT_ONCE, len(lost))
            rebuilt = self._rebuild({item: stored[item][0] for item in batch})
            found |= {item: memoryview(blob) for item, blob in rebuilt.items()}
        return {item: blob for item, blob in found.items() if blob}

    def _rebuild(self, revisions: Mapping[str, int]) -> dict[str, bytes]:
        # An edit that has raised its item's revision must also have dropped its user's records.
        self._store.reviews.mend(age=0)
        links = self._store.reviews.links([("item", item) for item in revisions])
        reviewers = {item: own.shown for item, own in zip(revisions, links, strict=True)}
        users = self._stored.get("user", list({user for own in reviewers.values() for user in own}))

        records: dict[str, list[bytes]] = {}
        unread: list[Pair] = []
        for item, own in reviewers.items():
            found = find_records(item, (users[user][1].tobytes() for user in own))
            records[item] = [record for record in found if record]
            unread += [(user, item) for user, record in zip(own, found, strict=True) if not record]
        grown: dict[str, bytes] = {}
        for (user, item), record in self._read_reviews(unread):
            records[item].append(record)
            grown[user] = grown.get(user, users[user][1].tobytes()) + record

        every = Runs.from_bytes([record for own in records.values() for record in own], NUMBER)
        counts = np.array([len(own) for own in records.values()])
        mentions = dict(zip(records, sorted_mentions(every, counts), strict=True))
        entries: list[tuple[Owner, int, bytes]] = [
            *((("user", user), users[user][0], blob) for user, blob in grown.items()),
            *((("item", item), revisions[item], blob) for item, blob in mentions.items()),
        ]
        with suppress(StoreFullError):  # A full store still answers.
            self._stored.put(entry for entry in entries if entry[1])
        return mentions

    def _read_reviews(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, bytes]]:
        shown = (record.review for record in self._store.reviews.records(pairs) if record.shown)
        for reviews in batched(shown, _IDS_AT_ONCE):
            ratings, written = Ratings.of(reviews), np.array([r.written for r in reviews])
            tokens = Corpus.of(self._model.analyser.many(reviews)).tokens
            records = Terms.read(self._model, tokens, ratings.values).records(ratings, written)
            yield from zip(ratings.pairs(), records.to_bytes(), strict=True)
