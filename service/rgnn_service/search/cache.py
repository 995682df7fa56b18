"""Each item's document in the store: filled by publishing, and rebuilt after the item changes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import compress

from rgnn.batches import batched
from rgnn.model.runtime import Model
from rgnn.ranking.standing import MIN_BURST
from rgnn.review import Review
from rgnn_service.errors import StoreFullError
from rgnn_service.models.derived import DerivedCache
from rgnn_service.models.standing import DEPTH, Judge
from rgnn_service.search.documents import EMPTY, Document, documents_of
from rgnn_service.search.votes import WINDOW, Windows
from rgnn_service.stores import Store

_REBUILT_AT_ONCE = 16


class DocumentCache:
    """The documents of one model version."""

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        self._stored = DerivedCache(store, model.version, "terms")

    def fill(
        self, items: Sequence[str], windows: Windows, revisions: Mapping[str, int]
    ) -> list[Document]:
        """Build these items' documents, and store those that have a revision here."""
        documents = documents_of(self._model, windows, self._store.catalogue.get(items))
        with suppress(StoreFullError):  # A full store still answers.
            self._stored.put(
                (("item", item), revisions[item], document.to_bytes())
                for item, document in zip(items, documents, strict=True)
                if item in revisions
            )
        return documents

    def rebuild(self, items: Sequence[str], revisions: Mapping[str, int]) -> list[Document]:
        """As `fill`, from the reviews in the store."""
        histories = self._store.reviews.histories([("item", item) for item in items], WINDOW)
        believed = list(map(self._believed, items, [history.reviews for history in histories]))
        return self.fill(items, Windows.of(self._model, believed), revisions)

    def read(self, items: Sequence[str]) -> list[tuple[int, Document]]:
        """Each item's revision and its current document."""
        stored = self._stored.get("item", items)
        found = {item: Document.from_bytes(blob) for item, (_, blob) in stored.items() if blob}
        lost = {
            item: revision for item, (revision, blob) in stored.items() if revision and not blob
        }
        for batch in batched(lost, _REBUILT_AT_ONCE):
            found.update(zip(batch, self.rebuild(batch, lost), strict=True))
        return [(stored[item][0], found.get(item, EMPTY)) for item in items]

    def _believed(self, item: str, reviews: list[Review]) -> list[Review]:
        """The item's window, from its newest reviews. One review stands for a whole burst."""
        judge = Judge(self._store, self._model)
        if len(reviews) < MIN_BURST or judge.credences([reviews])[1].min() == 1:
            return reviews
        [history] = self._store.reviews.histories([("item", item)], DEPTH)
        is_doubted = judge.credences([history.reviews])[1] < 1
        return list(compress(history.reviews, ~is_doubted | (is_doubted.cumsum() == 1)))[:WINDOW]
