"""The Recommender: everything that a user can ask of a store."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Self

from rgnn.files import CheckedReviews, ReadOptions, Source, check
from rgnn.model import Model
from rgnn.profile import table
from rgnn.progress import Progress, silent
from rgnn.review import MAX_ID_LENGTH, Review, Side, check_id, check_text
from rgnn.scale import Scale
from rgnn_service import erasing, importing, shop, writing
from rgnn_service.explaining import Explainer, Explanation, GraphView, ItemSummary, Question
from rgnn_service.profiles import PATIENCE, Lookup, ProfileCache
from rgnn_service.publishing import live_manifest
from rgnn_service.ranking import Lists, Ranking
from rgnn_service.repair import Repairer, backlog, repair
from rgnn_service.results import Imported, Predicted, Prediction, Receipt, Status
from rgnn_service.stores import DEFAULT_LOCATION, DEFAULT_PREFIX, Durability, open_store


class Recommender:
    """Predicts from, and learns into, the store at a file path or a Redis URL. Thread-safe.

    >>> with Recommender("artifacts/rgnn.db") as recommender:
    ...     recommender.add_review(Review("ann", "kettle", 5, text="Boils fast."))
    ...     recommender.predict("ann", "toaster").rating
    """

    def __init__(
        self,
        location: str | os.PathLike[str] = DEFAULT_LOCATION,
        *,
        prefix: str = DEFAULT_PREFIX,
        durability: Durability = "strict",
        timeout: float = 2.0,
        sample: bool = False,
    ) -> None:
        """`sample` is for the demo's generated shop; the other options are `open_store`'s."""
        self.store = open_store(location, prefix=prefix, durability=durability, timeout=timeout)
        self.profiles = ProfileCache(self.store)
        self.lists = Lists(self.store, self.profiles)
        self._explainer = Explainer(self.store, self.profiles)
        self._sample = sample
        self._repairer: Repairer | None = None
        if sample:
            try:
                shop.mark_sample(self.store)
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._repairer:
            self._repairer.stop()
        self.store.close()

    # Reading

    def predict(self, user: str, item: str) -> Prediction:
        return self.predict_many([(user, item)])[0]

    def predict_many(self, pairs: Sequence[tuple[str, str]]) -> list[Prediction]:
        """Predictions for (user, item) pairs, in order and all from one model."""
        found = self.predict_columns([user for user, _ in pairs], [item for _, item in pairs])
        rows = zip(pairs, found.ratings, found.user_reviews, found.item_reviews, strict=True)
        return [Prediction(*pair, rating, found.model, u, i) for pair, rating, u, i in rows]

    def predict_columns(self, users: Sequence[str], items: Sequence[str]) -> Predicted:
        """As `predict_many`, for `users[k]` and `items[k]`."""
        found = self.lookup(users, items)
        model = found.model
        if not users:
            return Predicted(model.version, [], [], [])
        sides = table(found.users), table(found.items)
        counts = (side["reviews"].tolist() for side in sides)
        return Predicted(model.version, model.predict_tables(*sides).tolist(), *counts)

    def explain(self, user: str, item: str, *, k: int = 10, lang: str | None = None) -> Explanation:
        """The prediction with its parts, k keywords a side, and the k words that matter most."""
        return self.explain_many([Question(user, item, k, lang)])[0]

    def explain_many(self, questions: Sequence[Question]) -> list[Explanation]:
        return self._explainer.explain(questions)

    def item(self, item: str, *, k: int = 5, lang: str | None = None) -> ItemSummary:
        """What reviewers say of an item: up to k words of praise and of complaint, with quotes."""
        return self._explainer.item(item, k, lang)

    def graph(self, side: Side, id_: str, *, recent: int = 10) -> GraphView:
        """A user's or an item's word graph, and its newest reviews with the words marked."""
        return self._explainer.graph(side, id_, recent)

    def recommend(
        self,
        user: str | None = None,
        *,
        items: Sequence[str] = (),
        exclude: Sequence[str] = (),
        k: int = 10,
        min_rating: float | None = None,
    ) -> Ranking:
        """What a user, or a visitor who viewed these `items`, is likely to choose and like."""
        return self.lists.recommend(user, items, exclude, k, min_rating)

    def rank(
        self, candidates: Sequence[str], user: str | None = None, *, items: Sequence[str] = ()
    ) -> Ranking:
        """Every distinct candidate, best first: unknown, reviewed and unavailable ones too."""
        return self.lists.rank(candidates, user, items)

    def similar(self, item: str, *, k: int = 10, exclude: Sequence[str] = ()) -> Ranking:
        """Items that are described like this one, or reviewed by the same people."""
        return self.lists.similar(item, exclude, k)

    def lookup(self, users: Sequence[str] = (), items: Sequence[str] = ()) -> Lookup:
        """The live model with these ids' profiles, all of one version."""
        _check_ids("user", users)
        _check_ids("item", items)
        return self.profiles.lookup(users, items)

    def search(self, side: Side, prefix: str = "", limit: int = 10) -> list[str]:
        """The first ids that have reviews and start with the prefix."""
        check_text("prefix", prefix, MAX_ID_LENGTH)
        return self.store.reviews.search(side, prefix, max(limit, 0))

    def export(self) -> Iterator[Review]:
        """Every review, as a stream in no set order."""
        return self.store.reviews.scan()

    # Writing

    def add_review(self, review: Review) -> Receipt:
        return self.add_reviews([review])[0]

    def add_reviews(self, reviews: Sequence[Review]) -> list[Receipt]:
        """Store reviews and refresh their profiles. One outside the scale refuses them all."""
        return writing.add_reviews(self.store, self.profiles, reviews)

    def import_reviews(
        self,
        sources: Source | Sequence[Source] | CheckedReviews,
        options: ReadOptions | None = None,
        *,
        refresh: bool = True,
        progress: Progress = silent,
    ) -> Imported:
        """Import paths, open files, pandas or Polars frames, or what `rgnn.files.check` gave.

        `refresh=False` saves rebuilding the touched profiles when a training follows at once.
        """
        if not self._sample:
            shop.refuse_sample(self.store)
        if isinstance(sources, CheckedReviews):
            return importing.run(self.store, self.profiles, sources, refresh, progress)
        options = replace(options or ReadOptions(), known_scale=self.known_scale)
        with check(sources, options, progress) as checked:
            return importing.run(self.store, self.profiles, checked, refresh, progress)

    def delete_review(self, user: str, item: str) -> int:
        """Each deletion returns how many reviews it removed."""
        return erasing.delete_review(self.store, self.profiles, user, item)

    def delete_user(self, user: str) -> int:
        return erasing.erase(self.store, self.profiles, ("user", user))

    def delete_item(self, item: str) -> int:
        return erasing.erase(self.store, self.profiles, ("item", item))

    def set_available(self, items: Mapping[str, bool]) -> None:
        """An unavailable item keeps its reviews and is never recommended."""
        _check_ids("item", list(items))
        self.store.catalogue.set_available(list(items.items()))

    # Running

    @property
    def known_scale(self) -> Scale | None:
        """The shop's scale, or None while no review or import has settled it."""
        return shop.scale(self.store)

    @property
    def scale(self) -> Scale:
        return self.known_scale or Scale()

    def set_scale(self, scale: Scale) -> None:
        """Refused if a stored rating lies outside it."""
        shop.set_scale(self.store, scale)

    def model(self) -> Model:
        return self.profiles.model()

    def ready(self) -> Model:
        """Load the live model, or raise the StoreError or NoModelError that says why not."""
        self.store.check()
        return self.model()

    def status(self) -> Status:
        return Status(
            self.store.location,
            shop.is_sample(self.store),
            self.scale,
            *self.store.reviews.counts(),
            backlog=self.backlog(),
            model=live_manifest(self.store),
        )

    def backlog(self) -> int:
        """Writes, erasures and profile rebuilds that are under way or wait for repair."""
        return backlog(self.store)

    def repair(self, age: float = PATIENCE) -> int:
        """Finish what a crash left half done over `age` seconds ago, and count it."""
        return repair(self.store, self.profiles, age)

    def start_repairs(self, every: float = 5.0) -> None:
        """Repair in a background thread until `close`."""
        self._repairer = self._repairer or Repairer(self.store, self.profiles, every)


def _check_ids(side: Side, ids: Sequence[str]) -> None:
    """As `check_id` on each, in a few passes that stay out of Python's loop."""
    if ids:
        check_id(side, max(ids, key=len))
        check_id(side, min(ids, key=str.strip))  # a blank one, if there is any
        check_text(side, "".join(ids), len(ids) * MAX_ID_LENGTH)
