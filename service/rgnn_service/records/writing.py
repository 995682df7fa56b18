"""Storing posted reviews and items, and refreshing their profiles before the caller hears back."""

from collections.abc import Sequence

from rgnn.errors import InvalidInputError
from rgnn.item import DESCRIBING, Item, ItemUpdate
from rgnn.review import SIDES, Review
from rgnn.scale import Scale
from rgnn_service.errors import NoModelError
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.records import metadata
from rgnn_service.records.addresses import stored_spellings
from rgnn_service.records.importing.copies import follow
from rgnn_service.results import Receipt
from rgnn_service.stores import Store
from rgnn_service.stores.changes import Visibility, Write


def add_reviews(store: Store, cache: ProfileCache, reviews: Sequence[Review]) -> list[Receipt]:
    if not reviews:
        return []
    check_ratings(store, reviews)

    try:
        before = cache.lookup([r.user for r in reviews], [r.item for r in reviews])
    except NoModelError:
        model, version, predictions = None, None, [None] * len(reviews)
    else:
        model, version = before.model, before.model.version
        predictions = model.predict_many(before.users, before.items).tolist()

    results = store.reviews.apply([Write(review, posted=True) for review in reviews], version)
    if model:
        # Even an `unchanged` review may be the retry of a write that died before this step.
        owners = [(side, review.owner(side)) for review in reviews for side in SIDES]
        stored = zip(reviews, results, strict=True)
        cache.refresh(model, owners, {(r.user, r.item) for r, got in stored if got == "created"})
    return [
        Receipt(r.user, r.item, result, version, predicted if result == "created" else None)
        for r, result, predicted in zip(reviews, results, predictions, strict=True)
    ]


def update_items(store: Store, cache: ProfileCache, updates: Sequence[ItemUpdate]) -> list[Item]:
    checked = []
    for index, (item, fields) in enumerate(updates):
        try:
            checked.append(ItemUpdate(Item(item).updated(fields).item, fields))
        except InvalidInputError as error:
            raise (error if len(updates) == 1 else error.within("items", index)) from None
    items = [item for item, _ in store.catalogue.update(checked)]
    copies = follow(store, checked)
    described = [item for item, fields in checked if fields.keys() & DESCRIBING]
    if described and (model := cache.model_if_any()):
        cache.refresh(model, [("item", item) for item in (*described, *copies)])
    return items


def set_hidden(store: Store, cache: ProfileCache, user: str, item: str, hidden: bool) -> bool:
    users = stored_spellings(store, user)
    found = store.reviews.apply([Visibility((id_, item), hidden) for id_ in users])
    cache.refresh_if_able([("item", item), *(("user", id_) for id_ in users)])
    return any(found)


def check_ratings(store: Store, reviews: Sequence[Review]) -> None:
    """They must be on the shop's scale. A shop that has none yet then takes the default."""
    stored = metadata.scale(store)
    scale = stored or Scale()
    for index, review in enumerate(reviews):
        try:
            scale.check(review.rating)
        except InvalidInputError as error:
            raise (error if len(reviews) == 1 else error.within("reviews", index)) from None
    if stored is None:
        metadata.set_scale(store, scale)
