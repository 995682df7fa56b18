import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import log2
from statistics import fmean

import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import Review
from rgnn_service.errors import NoModelError, StoreUnavailableError
from rgnn_service.models import publishing
from rgnn_service.recommend import MAX_CANDIDATES, MAX_K, MAX_VIEWED, live, selection, visit
from rgnn_service.recommender import Recommender
from rgnn_training.evaluation.replay import Replay
from rgnn_training.ranking import measure_ranking

ODD_ID = "cable/6m {x}:zoë"


def stock(location, shop, trained):
    with Recommender(location) as recommender:
        recommender.add_reviews(shop)
        publishing.publish(recommender.store, trained)


@pytest.fixture
def path(published_once, tmp_path):
    return shutil.copy(published_once, tmp_path)


@pytest.fixture
def reader(path):
    """A replica that already holds the items in memory."""
    with Recommender(path) as recommender:
        recommender.lists.load()
        yield recommender


@pytest.fixture
def writer(path):
    with Recommender(path) as recommender:
        yield recommender


@pytest.fixture(scope="module")
def user(shop):
    return Counter(review.user for review in shop).most_common(1)[0][0]


@pytest.fixture(scope="module")
def catalogue(shop):
    return sorted({review.item for review in shop})


def ids(ranking):
    return [pick.item for pick in ranking.items]


def kind(item):
    return item.partition("-")[0]


def republish(recommender, trained):
    manifest = trained.bundle.manifest.model_copy(update={"version": "29990101-000000-next"})
    bundle = replace(trained.bundle, manifest=manifest)
    return publishing.publish(recommender.store, replace(trained, bundle=bundle)).version


def test_a_k_beyond_the_catalogue_gives_every_unreviewed_item_best_first(
    reader, shop, user, catalogue
):
    found = reader.recommend(user, k=MAX_K)
    reviewed = {review.item for review in shop if review.user == user}
    assert sorted(ids(found)) == sorted(set(catalogue) - reviewed)
    scores = [pick.score for pick in found.items]
    assert scores == sorted(scores, reverse=True)
    assert found.items[:3] == reader.recommend(user, k=3).items


def test_a_pick_has_the_predicted_rating(reader, user):
    for pick in reader.recommend(user).items:
        assert pick.rating == pytest.approx(reader.predict(user, pick.item).rating)


def test_the_words_behind_one_item_depend_on_the_visitor(reader, catalogue):
    target = ids(reader.recommend())[0]
    assert len({reader.rank([target], items=[seen]).items[0].because for seen in catalogue}) > 3


def test_a_stranger_gets_popular_well_liked_items(reader, shop):
    found = reader.recommend("nobody", items=["no such item"], k=5)
    assert not found.personal
    assert found == reader.recommend(k=5)
    theirs = [review.rating for review in shop if review.item in ids(found)]
    assert fmean(theirs) > fmean(review.rating for review in shop)
    assert len(theirs) / 5 > len(shop) / len({review.item for review in shop})


def test_viewed_items_make_a_list_personal_and_store_nothing(reader, catalogue):
    before = reader.status()
    general = ids(reader.recommend(k=5))
    alike = unaided = 0
    for viewed in catalogue:
        found = reader.recommend(items=[viewed], k=5)
        assert found.personal
        assert viewed not in ids(found)
        alike += sum(kind(item) == kind(viewed) for item in ids(found))
        unaided += sum(kind(item) == kind(viewed) for item in general if item != viewed)
    assert alike > 1.5 * unaided
    assert reader.status() == before


@pytest.mark.parametrize("rating", [1, 5])
def test_one_review_makes_a_list_personal_at_once(reader, writer, catalogue, rating):
    general = reader.recommend("newcomer", k=MAX_K)
    last = ids(general)[-1]
    writer.add_review(Review("newcomer", last, rating))
    found = reader.recommend("newcomer", k=MAX_K)
    assert found.personal
    assert sorted(ids(found)) == sorted(ids(general)[:-1])
    assert ids(found) != ids(general)[:-1]


def test_every_write_shows_in_another_replicas_next_list(location, shop, trained, user):
    stock(location, shop, trained)
    with Recommender(location) as reader, Recommender(location) as writer:
        reviewed, withdrawn, deleted = ids(reader.recommend(user, k=3))

        def offered():
            return set(ids(reader.recommend(user, k=MAX_K)))

        rest = offered() - {reviewed, withdrawn, deleted}
        writer.add_review(Review(user, reviewed, 5))
        assert offered() == rest | {withdrawn, deleted}
        writer.set_available({withdrawn: False})
        assert offered() == rest | {deleted}
        writer.delete_item(deleted)
        assert offered() == rest
        assert not {withdrawn, deleted} & set(ids(reader.similar(reviewed, k=MAX_K)))
        writer.add_review(Review("newcomer", ODD_ID, 4, text="A sturdy cable."))
        assert offered() == rest | {ODD_ID}
        writer.delete_user("newcomer")
        writer.set_available({withdrawn: True})
        writer.delete_review(user, reviewed)
        assert offered() == rest | {withdrawn, reviewed}
        writer.add_review(Review("another", deleted, 4))
        assert offered() == rest | {withdrawn, reviewed, deleted}

        with Recommender(location) as restarted:
            fresh, followed = (r.recommend(user, k=MAX_K) for r in (restarted, reader))
        assert ids(fresh) == ids(followed)
        scores = [[p.score for p in found.items] for found in (fresh, followed)]
        assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_an_item_marked_unavailable_before_its_first_review_stays_off_the_lists(reader, writer):
    writer.set_available({ODD_ID: False})
    reader.recommend()
    writer.add_review(Review("newcomer", ODD_ID, 5))
    assert ODD_ID not in ids(reader.recommend(k=MAX_K))


def test_a_new_item_is_found_through_its_text(reader, writer, shop):
    twin = ids(reader.recommend())[-1]
    said = [review for review in shop if review.item == twin]
    writer.add_reviews([replace(r, user=f"new-{n}", item=ODD_ID) for n, r in enumerate(said)])
    assert ids(reader.similar(ODD_ID))[0] == twin
    assert ODD_ID in ids(reader.similar(twin, k=5))
    general = [item for item in ids(reader.recommend(k=MAX_K)) if item != twin]
    assert ids(reader.recommend(items=[twin], k=MAX_K)).index(ODD_ID) < general.index(ODD_ID)


def test_similar_items_are_explained_by_the_words_that_they_share(reader, catalogue):
    item = catalogue[0]
    found = reader.similar(item)
    assert len(found.items) == 10
    assert item not in ids(found)
    [own] = reader.rank([item]).items
    shared = [pick for pick in found.items if set(pick.because) & set(own.because)]
    assert shared
    assert all(pick.because[0] in own.because for pick in shared)
    assert ids(reader.similar(item, exclude=ids(found)[:2], k=8)) == ids(found)[2:]


def test_nothing_is_similar_to_an_item_of_which_nothing_is_known(reader, writer):
    writer.add_review(Review("newcomer", "wordless", 4))
    assert reader.similar("wordless").items == reader.similar("no such item").items == ()


def test_excluded_items_give_way_to_the_next_best(reader, user):
    order = ids(reader.recommend(user, k=8))
    assert ids(reader.recommend(user, exclude=[*order[:3], "no such item"], k=5)) == order[3:]


@pytest.mark.parametrize("rated_first", [0, 4, 200])
def test_a_minimum_rating_keeps_exactly_the_items_that_reach_it(
    reader, user, rated_first, monkeypatch
):
    monkeypatch.setattr(selection, "_SPARE", rated_first)
    every = reader.recommend(user, k=MAX_K).items
    for least in [-1, *sorted(pick.rating for pick in every)[::5], 6]:
        expected = [(p.item, p.score, p.rating) for p in every if p.rating >= least][:6]
        found = reader.recommend(user, k=6, min_rating=least).items
        assert [(p.item, p.score, p.rating) for p in found] == expected


def test_rank_agrees_with_recommend_and_drops_nothing(reader, writer, shop, user):
    offered = reader.recommend(user, k=MAX_K)
    reviewed = next(review.item for review in shop if review.user == user)
    writer.set_available({ids(offered)[0]: False})
    candidates = ["unknown b", *reversed(ids(offered)), reviewed, "unknown a", reviewed]

    found = reader.rank(candidates, user)

    assert sorted(ids(found)) == sorted(set(candidates))
    assert [item for item in ids(found) if item in ids(offered)] == ids(offered)
    assert [item for item in ids(found) if "unknown" in item] == ["unknown b", "unknown a"]
    assert reader.rank([], user).items == ()


def test_old_reviews_beyond_the_history_still_keep_their_items_off(reader, user, monkeypatch):
    unreviewed = set(ids(reader.recommend(user, k=MAX_K)))
    monkeypatch.setattr(visit, "HISTORY", 2)
    every = ids(reader.recommend(user, k=MAX_K))
    assert set(every) == unreviewed
    assert all(ids(reader.recommend(user, k=k)) == every[:k] for k in (1, 2, 7))


def test_the_search_for_unreviewed_items_is_bounded(reader, writer, catalogue, monkeypatch):
    writer.add_reviews([Review("collector", item, 4) for item in catalogue])
    monkeypatch.setattr(visit, "HISTORY", 2)
    monkeypatch.setattr(selection, "MAX_SEARCHED", 12)
    asked, reviewed = [], reader.store.reviews.reviewed

    def spy(user, items):
        asked.extend(items)
        return reviewed(user, items)

    monkeypatch.setattr(reader.store.reviews, "reviewed", spy)
    assert reader.recommend("collector", k=1).items == ()
    assert len(asked) == len(set(asked)) == 12


def test_a_model_published_in_the_middle_of_a_request_answers_it_alone(
    reader, writer, trained, user, monkeypatch
):
    published, histories = [], reader.store.reviews.histories

    def publish_first(owners, limit):
        if not published:
            published.append(republish(writer, trained))
        return histories(owners, limit)

    monkeypatch.setattr(reader.store.reviews, "histories", publish_first)
    found = reader.recommend(user)
    assert [found.model] == published
    assert found == writer.recommend(user)


def test_a_failed_catch_up_is_made_good_by_the_next_list(reader, writer, monkeypatch):
    first = ids(reader.recommend())[0]
    writer.set_available({first: False})

    def fail(*arguments):
        raise StoreUnavailableError

    with monkeypatch.context() as patch:
        patch.setattr(live, "read_items", fail)
        with pytest.raises(StoreUnavailableError):
            reader.recommend()
    assert first not in ids(reader.recommend(k=MAX_K))


def test_lists_stay_sound_while_items_come_and_go(reader, writer, user):
    steady, done, lists_seen = set(ids(reader.recommend(user, k=MAX_K))), threading.Event(), []

    def churn():
        try:
            for n in range(12):
                writer.add_reviews([Review("churner", f"new {n} {m}", 5) for m in range(12)])
                writer.delete_item(f"new {n} 0")
        finally:
            done.set()

    with ThreadPoolExecutor(4) as pool:

        def read():
            while not done.is_set():
                lists_seen.append(ids(reader.recommend(user, k=MAX_K)))

        for job in [pool.submit(work) for work in (read, read, read, churn)]:
            job.result()
    for seen in lists_seen:
        assert len(seen) == len(set(seen))
        assert {item for item in seen if not item.startswith("new ")} == steady
    assert len(reader.recommend(user, k=MAX_K).items) == len(steady) + 12 * 11


@pytest.mark.parametrize(
    ("ask", "field"),
    [
        (lambda r: r.recommend(k=0), "k"),
        (lambda r: r.similar("kettle", k=MAX_K + 1), "k"),
        (lambda r: r.recommend(" "), "user"),
        (lambda r: r.recommend(min_rating=float("nan")), "min_rating"),
        (lambda r: r.recommend(items="kettle"), "items"),
        (lambda r: r.recommend(items=["kettle"] * (MAX_VIEWED + 1)), "items"),
        (lambda r: r.recommend(exclude=["kettle", "\ud800"]), "exclude"),
        (lambda r: r.rank(["kettle"] * (MAX_CANDIDATES + 1)), "candidates"),
    ],
)
def test_a_request_past_a_limit_is_refused_by_name(reader, ask, field):
    with pytest.raises(InvalidInputError) as refusal:
        ask(reader)
    assert refusal.value.field == field


def test_without_a_model_a_list_names_the_command_to_run(tmp_path):
    with Recommender(tmp_path / "empty.db") as empty, pytest.raises(NoModelError, match="train"):
        empty.recommend()


def test_evaluation_measures_the_very_lists_that_are_served(reader, shop, trained, catalogue):
    users = sorted({review.user for review in shop})[:40]
    served = {user: ids(reader.recommend(user)) for user in users}
    liked = [Review(user, items[n % 10], 5) for n, (user, items) in enumerate(served.items())]
    disliked = [Review(user, catalogue[0], 3) for user in users]
    storefront = Replay(trained, shop).storefront
    held_out = [*liked, *disliked, Review("stranger", catalogue[0], 5)]

    figures = measure_ranking(storefront, held_out, [], "random")

    assert figures.users == 40
    assert figures.rgnn == pytest.approx(fmean(1 / log2(place + 2) for place in range(10)))
    assert 0 < max(figures.popularity, figures.ease) < figures.rgnn
    assert measure_ranking(storefront, disliked, [], "random") is None
