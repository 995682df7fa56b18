"""The Recommender: everything that a user can ask of a store."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from datetime import date
from typing import Any, Self

from rgnn.event import Event
from rgnn.files import CheckedEvents, CheckedItems, CheckedReviews, ReadOptions, Source, check
from rgnn.filters import Criteria
from rgnn.item import Item, ItemUpdate
from rgnn.model.profile import table
from rgnn.model.runtime import Model
from rgnn.progress import Progress, silent
from rgnn.review import MAX_ID_LENGTH, Id, Review, Side, as_id, as_ids, check_text, id_text
from rgnn.scale import Scale
from rgnn_service.explain import Explainer, Explanation, GraphView, ItemSummary, Question
from rgnn_service.explain.questions import language
from rgnn_service.insights.answering import Analyst, Scope
from rgnn_service.insights.catalogue import category_names
from rgnn_service.insights.results import Insights
from rgnn_service.models.profiles import PATIENCE, Lookup, ProfileCache
from rgnn_service.models.publishing import live_manifest
from rgnn_service.models.repair import Repairer, backlog, repair
from rgnn_service.models.rescaling import follow_scale
from rgnn_service.opinions.filters import Filter
from rgnn_service.opinions.histories import Moderated
from rgnn_service.opinions.pages import owner_of_page, review_page
from rgnn_service.opinions.results import OpinionTone, ReviewPage
from rgnn_service.recommend import MAX_K, Lists, Ranking, Reasons, Selection, every_list
from rgnn_service.records import backups, erasing, metadata, swapping, writing
from rgnn_service.records.backups import CheckedBackup, Contents, File, Restored
from rgnn_service.records.importing import events as event_import
from rgnn_service.records.importing import items as item_import
from rgnn_service.records.importing import reviews as review_import
from rgnn_service.records.importing.results import ImportedRecords
from rgnn_service.records.importing.syncing import Sync
from rgnn_service.records.users import user_data
from rgnn_service.results import (
    EventResult,
    Imported,
    Predicted,
    Prediction,
    Receipt,
    Status,
    Swap,
    UserData,
)
from rgnn_service.screening import Screens, blocks
from rgnn_service.screening.blocks import Blocks
from rgnn_service.search.searcher import Searcher
from rgnn_service.stores import DEFAULT_LOCATION, DEFAULT_PREFIX, Durability, open_store
from rgnn_service.stores.blocks import Block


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
        self.screens = Screens(self.store)
        self._analyst = Analyst(self.store, self.profiles, self.screens)
        reasons = Reasons(self.store, self.profiles)
        self.searcher = Searcher(self.store, self.screens)
        self.lists = Lists(self.store, self.profiles, self.screens, reasons, self.searcher.prepare)
        self._explainer = Explainer(self.store, self.profiles, self.screens, reasons)
        self._sample = sample
        self._repairer: Repairer | None = None
        if sample:
            try:
                metadata.mark_sample(self.store)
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
        self.lists.close()
        self.store.close()

    # Reading

    def predict(self, user: Id, item: Id) -> Prediction:
        return self.predict_many([(user, item)])[0]

    def predict_many(self, pairs: Sequence[tuple[Id, Id]]) -> list[Prediction]:
        """Predictions for (user, item) pairs, in order and all from one model."""
        users = as_ids("user", [user for user, _ in pairs])
        items = as_ids("item", [item for _, item in pairs])
        model, ratings, by_user, of_item = self.predict_columns(users, items)
        rows = zip(users, items, ratings, by_user, of_item, strict=True)
        return [Prediction(user, item, rating, model, u, i) for user, item, rating, u, i in rows]

    def predict_columns(self, users: Sequence[str], items: Sequence[str]) -> Predicted:
        """As `predict_many`, for `users[k]` and `items[k]`."""
        found = self.lookup(users, items)
        model = found.model
        if not users:
            return Predicted(model.version, [], [], [])
        sides = table(found.users), table(found.items)
        counts = (side["reviews"].tolist() for side in sides)
        return Predicted(model.version, model.predict_tables(*sides).tolist(), *counts)

    def explain(self, user: Id, item: Id, *, k: int = 10, lang: str | None = None) -> Explanation:
        """The prediction with its parts, k keywords a side, and the k words that matter most."""
        return self.explain_many([Question(as_id("user", user), as_id("item", item), k, lang)])[0]

    def explain_many(self, questions: Sequence[Question]) -> list[Explanation]:
        return self._explainer.explain(questions)

    def item(self, item: Id, *, k: int = 5, lang: str | None = None) -> ItemSummary:
        """What reviewers say of an item: a summary, and up to k aspects for and against."""
        return self._explainer.item(as_id("item", item), k, lang)

    def reviews(
        self,
        item: Id | None = None,
        *,
        user: Id | None = None,
        aspect: str | None = None,
        tone: OpinionTone | None = None,
        lang: str | None = None,
        word: str | None = None,
        quote: str | None = None,
        since: date | None = None,
        cursor: str | None = None,
        k: int = 20,
        unscreened: bool = False,
        moderation: Moderated | None = None,
    ) -> ReviewPage:
        """A page of an item's or a user's masked reviews. `cursor` is the last page's `next`.

        Sentences that are unfit for shoppers are left out, unless it is `unscreened`. With
        `moderation` it lists the shown, blocked or hidden reviews, each with its author.
        """
        owner = owner_of_page(user, item)
        wanted = Filter(aspect, tone, language(lang), word, quote, since)
        model = self.model()
        return review_page(
            *(self.store, model, self.screens.current(model), owner, wanted),
            cursor=cursor,
            k=k,
            unscreened=unscreened,
            moderation=moderation,
        )

    def graph(self, side: Side, id_: Id, *, recent: int = 10) -> GraphView:
        """A user's or an item's word graph, and its newest reviews with the words marked."""
        return self._explainer.graph(side, as_id(side, id_), recent)

    def insights(
        self,
        *,
        since: date | None = None,
        until: date | None = None,
        item: Id | None = None,
        category: str | None = None,
        k: int = 10,
        screened: bool = False,
        progress: Progress = silent,
    ) -> Insights:
        """What reviewers complain about and praise, what is rising, and bursts of reviews.

        With `screened`, a name or a topic that is unfit for shoppers is withheld.
        """
        id_ = None if item is None else as_id("item", item)
        return self._analyst.insights(Scope(since, until, id_, category, k, screened), progress)

    def recommend(
        self,
        user: Id | None = None,
        *,
        query: str | None = None,
        items: Sequence[Id] = (),
        filter: Criteria | None = None,
        exclude: Sequence[Id] = (),
        offset: int = 0,
        k: int = 10,
        min_rating: float | None = None,
        lang: str | None = None,
    ) -> Ranking:
        """What a user, or a visitor who viewed these `items`, is likely to choose and like.

        With a `query`, it is the items whose reviews or catalogue entry say that.
        """
        selection, lang = Selection.of(filter, exclude, offset, k, min_rating), language(lang)
        visitor = _visitor(user, items)
        return self.lists.recommend(*visitor, selection, lang, self.searcher.search(query, lang))

    def recommend_all(
        self,
        *,
        filter: Criteria | None = None,
        exclude: Sequence[Id] = (),
        k: int = 10,
        min_rating: float | None = None,
        lang: str | None = None,
        progress: Progress = silent,
    ) -> Iterator[tuple[str, Ranking]]:
        """Each user with their list, as a stream. A publish meanwhile raises ModelChangedError."""
        selection = Selection.of(filter, exclude, 0, k, min_rating)
        return every_list(self.store, self.lists, selection, language(lang), progress)

    def rank(
        self,
        candidates: Sequence[Id],
        user: Id | None = None,
        *,
        items: Sequence[Id] = (),
        filter: Criteria | None = None,
        exclude: Sequence[Id] = (),
        offset: int = 0,
        k: int = MAX_K,
        lang: str | None = None,
    ) -> Ranking:
        """Every distinct candidate, best first: unknown, reviewed and unavailable ones too."""
        ids, selection = as_ids("candidates", candidates), Selection.of(filter, exclude, offset, k)
        return self.lists.rank(ids, *_visitor(user, items), selection, language(lang))

    def similar(
        self,
        item: Id,
        *,
        filter: Criteria | None = None,
        exclude: Sequence[Id] = (),
        offset: int = 0,
        k: int = 10,
        lang: str | None = None,
    ) -> Ranking:
        """Items that could replace this one."""
        selection = Selection.of(filter, exclude, offset, k)
        return self.lists.beside(as_id("item", item), "similar", selection, language(lang))

    def bought_with(
        self,
        item: Id,
        *,
        filter: Criteria | None = None,
        exclude: Sequence[Id] = (),
        offset: int = 0,
        k: int = 10,
        lang: str | None = None,
    ) -> Ranking:
        """Items that go with this one."""
        selection = Selection.of(filter, exclude, offset, k)
        return self.lists.beside(as_id("item", item), "bought_with", selection, language(lang))

    def lookup(self, users: Sequence[Id] = (), items: Sequence[Id] = ()) -> Lookup:
        """The live model with these ids' profiles, all of one version."""
        return self.profiles.lookup(as_ids("user", users), as_ids("item", items))

    def user(self, user: Id) -> UserData:
        """Everything stored about a user, unmasked. An e-mail address is found in any case."""
        return user_data(self.store, self.profiles, as_id("user", user))

    def search(
        self, side: Side, prefix: Id = "", limit: int = 10, *, events: bool = False
    ) -> list[str]:
        """The first ids with the prefix that have reviews. `events` adds users with only events."""
        check_text("prefix", prefix := id_text("prefix", prefix), MAX_ID_LENGTH)
        found = self.store.reviews.search(side, prefix, limit := max(limit, 0))
        if events and side == "user":
            found = sorted({*found, *self.store.events.search(prefix, limit)})
        return found[:limit]

    def categories(self) -> list[str]:
        """Names that a filter finds items by, the commonest first."""
        return category_names(self.store)

    def export(self) -> Iterator[Review]:
        """Every review that is not hidden, as a stream in no set order."""
        return self.store.reviews.scan()

    # Writing

    def add_review(self, review: Review) -> Receipt:
        return self.add_reviews([review])[0]

    def add_reviews(self, reviews: Sequence[Review]) -> list[Receipt]:
        """Store reviews and refresh their profiles. One outside the scale refuses them all."""
        return writing.add_reviews(self.store, self.profiles, reviews)

    def swap_review(self, old: Review | None, new: Review | None, *, dated: bool = False) -> Swap:
        """Put `new` in the place of `old`, if the pair's review is still exactly that.

        None stands for no review. Dates do not decide, and no marker is left, so the opposite
        swap undoes it. With `dated`, `new` takes the store's time for its own.
        """
        return swapping.swap(self.store, self.profiles, old, new, dated)

    def import_reviews(
        self,
        sources: Source | Sequence[Source] | CheckedReviews,
        options: ReadOptions | None = None,
        *,
        sync: bool = False,
        force: bool = False,
        refresh: bool = True,
        progress: Progress = silent,
    ) -> Imported:
        """Import paths, open files, pandas or Polars frames, or what `rgnn.files.check` gave.

        With `sync` they are a full export, and the reviews that they lack are removed; `force`
        allows that for a large share. `refresh=False` saves rebuilding the touched profiles when a
        training follows at once.
        """
        self._refuse_mixing()
        with ExitStack() as stack:
            if not isinstance(sources, CheckedReviews):
                options = dataclasses.replace(
                    options or ReadOptions(), known_scale=self.known_scale
                )
                sources = stack.enter_context(check(sources, options, progress))
            plan = self.check_import(sources, sync=sync, force=force)
            imported = review_import.run(self.store, sources, plan, progress)
        if refresh:
            self._catch_up(progress)
        return imported

    def check_import(
        self, checked: CheckedReviews, *, sync: bool = False, force: bool = False
    ) -> Sync | None:
        """Refuse what `import_reviews` would, and say what a sync would do. Changes nothing."""
        review_import.check(self.store, checked, sync)
        plan = Sync.plan(self.store, checked) if sync else None
        if plan and not force:
            plan.check()
        return plan

    def import_items(
        self,
        sources: Source | Sequence[Source] | CheckedItems,
        options: ReadOptions | None = None,
        *,
        sync: bool = False,
        force: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> ImportedRecords:
        """As `import_reviews`, for catalogues. A sync never removes a review or an event."""
        self._refuse_mixing()
        with item_import.opened(sources, options, progress) as checked:
            imported = item_import.run(self.store, checked, sync, force, dry_run, progress)
        if not dry_run:
            self._catch_up(progress)
        return imported

    def import_events(
        self,
        sources: Source | Sequence[Source] | CheckedEvents,
        options: ReadOptions | None = None,
        *,
        sync: bool = False,
        force: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> ImportedRecords:
        """As `import_reviews`, for events and order exports. A refunded order is taken back."""
        self._refuse_mixing()
        with event_import.opened(self.store, sources, options, progress) as checked:
            imported = event_import.run(self.store, checked, sync, force, dry_run, progress)
            if not dry_run:
                self.profiles.credit_buyers(checked.events())
        if imported.linked:
            self._catch_up(progress)
        return imported

    def set_hidden(self, user: Id, item: Id, hidden: bool) -> bool:
        """Take a review out of every answer, or show it again. False if the pair has none."""
        pair = as_id("user", user), as_id("item", item)
        return writing.set_hidden(self.store, self.profiles, *pair, hidden)

    def delete_review(self, user: Id, item: Id) -> int:
        """Each deletion counts the reviews removed, and finds an e-mail address in any case."""
        pair = as_id("user", user), as_id("item", item)
        return erasing.delete_review(self.store, self.profiles, *pair)

    def delete_user(self, user: Id) -> int:
        return erasing.erase(self.store, self.profiles, ("user", as_id("user", user)))

    def delete_item(self, item: Id) -> int:
        return erasing.erase(self.store, self.profiles, ("item", as_id("item", item)))

    def set_available(self, items: Mapping[str, bool] | Mapping[int, bool]) -> None:
        """An unavailable item keeps its reviews and is never recommended."""
        flags = ({"available": bool(flag)} for flag in items.values())
        self.update_items(list(map(ItemUpdate, as_ids("item", items), flags)))

    def update_item(self, item: Id, **fields: Any) -> Item:
        """Set fields of an item's entry. One that is left out stays, and None clears one."""
        return self.update_items([ItemUpdate(as_id("item", item), fields)])[0]

    def update_items(self, updates: Sequence[ItemUpdate]) -> list[Item]:
        """As `update_item`, in order. An invalid update refuses them all."""
        return writing.update_items(self.store, self.profiles, updates)

    def add_event(self, event: Event) -> EventResult:
        return self.add_events([event])[0]

    def add_events(self, events: Sequence[Event]) -> list[EventResult]:
        """Store views, carts and purchases. One without a time is dated now."""
        results = self.store.events.add(events, posted=True)
        self.profiles.credit_buyers(events)
        return results

    def delete_event(self, event: Event) -> int:
        """Take an event back for good. Without a time or an order, it stands for all like it."""
        return erasing.delete_events(self.store, event)

    # Blocks

    def block_word(self, word: str) -> bool:
        """Keep a word or phrase, in all its forms, from shoppers. False if nothing changed."""
        return bool(self.store.blocks.add([blocks.word_block(word)]))

    def unblock_word(self, word: str) -> bool:
        return bool(self.store.blocks.remove([blocks.word_block(word)]))

    def block_review(self, user: Id, item: Id) -> bool:
        """Keep a stored review from being quoted. It still counts in ratings and tallies."""
        return blocks.block_review(self.store, as_id("user", user), as_id("item", item))

    def unblock_review(self, user: Id, item: Id) -> bool:
        pair = as_id("user", user), as_id("item", item)
        return bool(self.store.blocks.remove([Block.of_review(pair)]))

    def blocks(self) -> Blocks:
        return blocks.listing(self.store)

    # Backups

    def backup(self, file: File, *, progress: Progress = silent) -> Contents:
        """Write all that cannot be recomputed to a path or an open file."""
        return backups.back_up(self.store, file, progress)

    def restore(
        self, file: File | CheckedBackup, *, replace: bool = False, progress: Progress = silent
    ) -> Restored:
        """Bring a backup in. With `replace`, the store's other reviews and later edits go."""
        with (
            nullcontext(file) if isinstance(file, CheckedBackup) else backups.check(file) as backup
        ):
            restored = backups.restore(self.store, backup, replace, progress)
        self._catch_up(progress)
        return restored

    # Running

    @property
    def known_scale(self) -> Scale | None:
        """The shop's scale, or None while no review or import has settled it."""
        return metadata.scale(self.store)

    @property
    def scale(self) -> Scale:
        return self.known_scale or Scale()

    def set_scale(self, scale: Scale) -> None:
        """Refused if a stored rating lies outside it."""
        metadata.set_scale(self.store, scale)
        follow_scale(self.store, self.profiles)

    def model(self) -> Model:
        return self.profiles.model()

    def ready(self) -> Model:
        """Load the live model, or raise the StoreError or NoModelError that says why not."""
        self.store.check()
        model = self.model()
        model.analyser.load()
        return model

    def load_items(self) -> None:
        """Read the items now, and their terms if the shop searches, so that no list waits."""
        self.searcher.anticipate()
        self.searcher.prepare(self.lists.load(), pause=lambda: None)

    def status(self) -> Status:
        manifest = live_manifest(self.store)
        return Status(
            metadata.is_sample(self.store),
            self.scale,
            *self.store.reviews.counts(),
            self.store.catalogue.count(),
            *self.store.events.counts()[:2],
            backlog=self.backlog(),
            model=manifest,
            advice=manifest.advice if manifest else None,
            store=self.store.location,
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

    def _refuse_mixing(self) -> None:
        if not self._sample:
            metadata.refuse_sample(self.store)

    def _catch_up(self, progress: Progress) -> None:
        follow_scale(self.store, self.profiles)
        if model := self.profiles.model_if_any():
            self.profiles.catch_up(model, progress=progress)


def _visitor(user: Id | None, items: Sequence[Id]) -> tuple[str | None, list[str]]:
    return None if user is None else as_id("user", user), as_ids("items", items)
