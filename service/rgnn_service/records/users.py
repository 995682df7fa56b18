"""Everything that a store holds about one user, as the answer to a request for access."""

from dataclasses import asdict

from rgnn_service.models.profiles import ProfileCache
from rgnn_service.records.addresses import stored_spellings
from rgnn_service.results import StoredReview, UserData, UserProfile
from rgnn_service.stores import Store
from rgnn_service.stores.records import Record

_EVERY = 2**31 - 1


def stored_review(record: Record) -> StoredReview:
    return StoredReview(**asdict(record.review), hidden=not record.shown)


def user_data(store: Store, cache: ProfileCache, user: str) -> UserData:
    ids = stored_spellings(store, user)
    pairs = [(id_, item) for id_ in ids for item in store.reviews.counterparts(("user", id_))]
    found = sorted(store.reviews.records(pairs), key=lambda r: (-r.review.written, r.review.item))
    reviews = list(map(stored_review, found))
    events = [
        occurrence.event(activity)
        for id_ in ids
        for activity, occurrences in store.events.recent(id_, _EVERY)
        for occurrence in occurrences
    ]
    events.sort(key=lambda event: (-event.happened, event.item, event.type))
    profiles = []
    if cache.model_if_any():
        served = cache.lookup(users=ids)
        aspects = served.model.opinion_reader.aspects
        profiles = [
            UserProfile(
                id_,
                served.model.version,
                own.bias,
                own.keywords,
                {aspects[c.aspect].name: c.reviews for c in own.concerns},
                own.vector.tolist(),
            )
            for id_, own in zip(ids, served.users, strict=True)
            if own.reviews
        ]
    return UserData(user, reviews, events, profiles)
