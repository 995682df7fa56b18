"""What a store knows of itself: the rating scale, and whether it is the demo's sample."""

import orjson

from rgnn.errors import InvalidInputError
from rgnn.scale import Scale
from rgnn_service.errors import StoreError
from rgnn_service.stores import Store


def scale(store: Store) -> Scale | None:
    stored = store.setting("scale")
    return None if stored is None else Scale(*orjson.loads(stored))


def set_scale(store: Store, new: Scale) -> None:
    old = scale(store)
    if old == new:
        return
    if old and not (old.low in new and old.high in new):
        for review in (record.review for record in store.reviews.records(store.reviews.pairs())):
            if review.rating not in new:
                problem = f"cannot be {new}: the store holds a rating of {review.rating:g}"
                raise InvalidInputError("scale", problem)
    store_scale(store, new)


def store_scale(store: Store, new: Scale) -> None:
    store.set_setting("scale", orjson.dumps([float(new.low), float(new.high)]).decode())


def check_scale(store: Store, given: Scale) -> None:
    """The scale of a file, or of a training, never replaces that of a shop with reviews."""
    own = scale(store)
    if own and not (given.high == own.high and given.low in own) and has_reviews(store):
        raise InvalidInputError(
            "scale",
            f"is {given}, but this shop's reviews are on {own}; if the shop's scale has changed, "
            f"first run `rgnn scale {given}`",
        )


def settle_scale(store: Store, given: Scale) -> None:
    """Give a shop without reviews its scale."""
    check_scale(store, given)
    if not (scale(store) and has_reviews(store)):
        set_scale(store, given)


def has_reviews(store: Store) -> bool:
    return bool(store.reviews.search("item", "", 1))


def is_new(store: Store) -> bool:
    """Whether it holds no item or event, and has had no review or import to set its scale."""
    return scale(store) is None and not (store.catalogue.count() or store.events.search("", 1))


def is_sample(store: Store) -> bool:
    return store.setting("sample") is not None


def mark_sample(store: Store) -> None:
    if is_sample(store):
        return
    if not is_new(store):
        raise StoreError(f"{store.location} holds a real shop; give the demo a store of its own")
    store.set_setting("sample", "yes")


def refuse_sample(store: Store) -> None:
    if is_sample(store):
        raise StoreError(
            f"{store.location} holds the demo's generated shop; import into another store"
        )
