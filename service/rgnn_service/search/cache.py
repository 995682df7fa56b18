"""Each item's document in the store: filled by publishing, and rebuilt after the item changes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import compress

import numpy as np

from rgnn.arrays import chunks
from rgnn.batches import batched
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model
from rgnn.progress import Progress
from rgnn.ranking.standing import MIN_BURST
from rgnn.review import Review
from rgnn.text.corpus import Corpus
from rgnn_service.errors import StoreFullError
from rgnn_service.models.derived import DerivedCache
from rgnn_service.models.standing import DEPTH, Judge
from rgnn_service.search.documents import EMPTY, Document, documents_of
from rgnn_service.search.terms import Forms
from rgnn_service.search.votes import WINDOW, Windows
from rgnn_service.stores import Store

_TOKENS_AT_ONCE = 200_000
_TOKENS_AN_ENTRY = 100
_REBUILT_AT_ONCE = 16


class DocumentCache:
    """The documents of one model version."""

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        self._stored = DerivedCache(store, model.version, "terms")

    def fill(self, reviews: ReviewTable, revisions: Mapping[str, int], progress: Progress) -> None:
        """Store the document of each item that has not changed since its revision here.

        The version's profiles must be stored already, since they tell which items have a burst.
        """
        ratings, tokens = reviews.ratings, reviews.corpus.tokens
        items = list(dict.fromkeys([*ratings.ids["item"], *revisions]))
        histories, forms = ratings.histories("item", WINDOW), Forms.of(tokens.distinct)
        lengths = np.bincount(histories.owner, minlength=len(items))
        costs = np.bincount(histories.owner, np.diff(tokens.starts)[histories.reviews], len(items))
        start = 0
        for chunk in chunks(costs + _TOKENS_AN_ENTRY, _TOKENS_AT_ONCE):
            progress("Indexing for search", int(chunk[0]), len(items))
            rows = histories.reviews[start : (start := start + lengths[chunk].sum())]
            users = [ratings.ids["user"][user] for user in ratings.index["user"][rows].tolist()]
            windows = Windows(tokens.take(rows), forms, ratings.values[rows], users, lengths[chunk])
            own = [items[k] for k in chunk.tolist()]
            self._build(own, windows, revisions)
            if doubted := self._doubted(own):
                self._rebuild(doubted, revisions)
        progress("Indexing for search", len(items), len(items))

    def read(self, items: Sequence[str]) -> list[tuple[int, Document]]:
        """Each item's revision and its current document."""
        stored = self._stored.get("item", items)
        found = {item: Document.from_bytes(blob) for item, (_, blob) in stored.items() if blob}
        lost = {
            item: revision for item, (revision, blob) in stored.items() if revision and not blob
        }
        for batch in batched(lost, _REBUILT_AT_ONCE):
            found.update(zip(batch, self._rebuild(batch, lost), strict=True))
        return [(stored[item][0], found.get(item, EMPTY)) for item in items]

    def _doubted(self, items: Sequence[str]) -> list[str]:
        _, cached = self._store.profiles.get(self._model.version, [("item", i) for i in items])
        profiles = self._model.cold("item").alike([blob for _, _, blob in cached])
        return [item for item, own in zip(items, profiles, strict=True) if own and own.doubt]

    def _believed(self, item: str, reviews: list[Review]) -> list[Review]:
        """The item's window, from its newest reviews. One review stands for a whole burst."""
        judge = Judge(self._store, self._model)
        if len(reviews) < MIN_BURST or judge.credences([reviews])[1].min() == 1:
            return reviews
        [history] = self._store.reviews.histories([("item", item)], DEPTH)
        is_doubted = judge.credences([history.reviews])[1] < 1
        return list(compress(history.reviews, ~is_doubted | (is_doubted.cumsum() == 1)))[:WINDOW]

    def _rebuild(self, items: Sequence[str], revisions: Mapping[str, int]) -> list[Document]:
        histories = self._store.reviews.histories([("item", item) for item in items], WINDOW)
        believed = list(map(self._believed, items, [history.reviews for history in histories]))
        reviews = [review for own in believed for review in own]
        tokens = Corpus.of(map(self._model.analyses, reviews)).tokens
        windows = Windows(
            tokens,
            Forms.of(tokens.distinct),
            np.array([review.rating for review in reviews], float),
            [review.user for review in reviews],
            np.array(list(map(len, believed))),
        )
        return self._build(items, windows, revisions)

    def _build(
        self, items: Sequence[str], windows: Windows, revisions: Mapping[str, int]
    ) -> list[Document]:
        documents = documents_of(self._model, windows, self._store.catalogue.get(items))
        with suppress(StoreFullError):  # A full store still answers.
            self._stored.put(
                (("item", item), revisions[item], document.to_bytes())
                for item, document in zip(items, documents, strict=True)
                if item in revisions
            )
        return documents
