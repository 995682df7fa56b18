"""Whether a store is whole. It only reads, so that it repairs nothing that it should report."""

from collections import Counter, defaultdict

import numpy as np

from rgnn.model.profile import Profile
from rgnn.model.runtime import Window
from rgnn.review import SIDES, newest_first, other


def audit(recommender, allowed):
    """What is wrong, as sentences. `allowed` has the states that each pair may be in."""
    stored = {(review.user, review.item): review for review in recommender.export()}
    problems = [
        f"{pair} is {stored.get(pair)}, which nobody was promised"
        for pair in stored.keys() | allowed.keys()
        if stored.get(pair) not in allowed.get(pair, [])
    ]
    histories = defaultdict(list)
    for review in newest_first(stored.values()):
        for side in SIDES:
            histories[side, review.owner(side)].append(review)
    owners = {owner for pair in allowed for owner in zip(SIDES, pair, strict=True)}
    model = recommender.model()
    for owner in sorted(owners):
        problems += _audit_owner(recommender.store, model, owner, histories.get(owner, []))
    users = sum(side == "user" for side, _ in histories)
    if (counts := recommender.store.reviews.counts()) != (
        len(stored),
        users,
        len(histories) - users,
    ):
        problems.append(f"the store counts {counts} for {len(stored)} reviews")
    return problems


def audit_purchases(store, sent):
    """`sent` says of each purchase whether it was acknowledged."""
    stored = list(store.events.scan())
    missing = {event for event, acknowledged in sent.items() if acknowledged} - set(stored)
    problems = [f"{event} is lost" for event in missing]
    if len(set(stored) & sent.keys()) != len(stored):
        problems.append("a purchase is stored twice, or was never sent")
    buyers = Counter(item for _, item in {(event.user, event.item) for event in stored})
    items = list(store.events.items())
    if dict(zip(items, store.events.buyers(items), strict=True)) != buyers:
        problems.append("the two sides disagree on the buyers")
    if (counted := store.events.counts().events) != len(stored):
        problems.append(f"the store counts {counted} for {len(stored)} events")
    return problems


def _audit_owner(store, model, owner, reviews):
    side, _ = owner
    if sorted(store.reviews.counterparts(owner)) != sorted(r.owner(other(side)) for r in reviews):
        yield f"the two sides disagree on {owner}"
    (history,) = store.reviews.histories([owner], model.window)
    # A graph is a function of this window alone.
    if (history.count, history.reviews) != (len(reviews), reviews[: model.window]):
        yield f"the graph of {owner} would be built from the wrong reviews"
    _, ((revision, built, blob),) = store.profiles.get(model.version, [owner])
    if not reviews:
        if revision or blob:
            yield f"{owner} has a profile and no reviews"
    elif blob is None or built != revision:
        yield f"the profile of {owner} is missing or behind"
    elif not _equals_rebuild(Profile(blob), model, side, reviews):
        yield f"the profile of {owner} differs from a rebuild"


def _equals_rebuild(cached, model, side, reviews):
    """Bias and taste are left out: they read neighbours, which catch up at their own pace."""
    [rebuilt] = model.rebuild(side, [Window(reviews, [None] * len(reviews), len(reviews))])
    same_topic = side == "user" or np.allclose(cached.topic, rebuilt.topic, atol=1e-5)
    return same_topic and (cached.reviews, cached.keywords) == (rebuilt.reviews, rebuilt.keywords)
