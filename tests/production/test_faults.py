from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rgnn_service.recommender import Recommender
from rgnn_service.stores.changes import Write
from tests.production.audit import audit, audit_purchases
from tests.production.storm import promises, stock, storm
from tests.service.stores.steps import event


@pytest.fixture(scope="module")
def storms(tmp_path_factory, shop, trained):
    """Both at once, since most of a short storm is waiting for the repairs."""
    limits = {"seed": 0, "kills": 3, "writes": 150, "seconds": 120}
    with ThreadPoolExecutor() as pool:
        return {
            kind: pool.submit(storm, kind, tmp_path_factory.mktemp(kind), shop, trained, **limits)
            for kind in ("sqlite", "redis")
        }


@pytest.mark.parametrize(
    ("kind", "victims"),
    [("sqlite", {"service", "publish"}), ("redis", {"service", "publish", "redis"})],
)
def test_killed_processes_lose_no_acknowledged_review_or_purchase(storms, kind, victims):
    outcome = storms[kind].result()
    assert outcome.problems == []
    assert set(outcome.kills) == victims
    assert outcome.acknowledged >= 150


def test_the_audit_finds_a_lost_or_a_stray_purchase(tmp_path):
    with Recommender(tmp_path / "rgnn.db") as shop:
        shop.add_event(event())
        assert audit_purchases(shop.store, {event(): True, event("bob"): False}) == []
        assert len(audit_purchases(shop.store, {event("bob"): True})) == 2


def test_the_audit_finds_a_lost_review_and_a_stale_or_wrong_profile(tmp_path, shop, trained):
    reviews = shop[:60]
    with Recommender(tmp_path / "rgnn.db") as recommender:
        stock(recommender, reviews, trained)
        allowed, store = promises(reviews, []), recommender.store
        assert audit(recommender, allowed) == []

        lost, edited, version = reviews[0], replace(reviews[1], text="New"), store.models.live()
        recommender.delete_review(lost.user, lost.item)
        store.reviews.apply([Write(edited)], version)
        allowed[edited.user, edited.item] = [edited]
        owner = "user", reviews[-1].user
        _, ((revision, _, _),) = store.profiles.get(version, [owner])
        store.profiles.put(version, [(owner, revision, recommender.model().cold("user"))])

        problems = audit(recommender, allowed)
    assert f"{(lost.user, lost.item)} is None, which nobody was promised" in problems
    assert f"the profile of {('user', edited.user)} is missing or behind" in problems
    assert f"the profile of {owner} differs from a rebuild" in problems
