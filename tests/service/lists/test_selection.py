import pytest

from rgnn.errors import InvalidInputError
from rgnn.event import Event
from rgnn.item import ItemUpdate
from rgnn.ranking.signals import fingerprint
from rgnn.review import Review
from rgnn_service.recommend import MAX_K, MAX_OFFSET, selection, visit
from rgnn_service.recommender import Recommender
from tests.production.storm import stock


def ids(ranking):
    return [pick.item for pick in ranking.items]


def everything(store, user=None, **asked):
    return ids(store.recommend(user, k=MAX_K, **asked))


def give(store, items, **fields):
    store.update_items([ItemUpdate(item, fields) for item in items])


@pytest.fixture(autouse=True)
def shallow_first_pass(monkeypatch):
    monkeypatch.setattr(selection, "_SPARE", 0)


def test_a_rare_category_fills_every_kind_of_list(store, shop):
    user, item = shop[0].user, shop[0].item
    lists = {
        "recommend": lambda **asked: store.recommend(user, **asked),
        "rank": lambda **asked: store.rank(store.search("item", limit=100), user, **asked),
        "similar": lambda **asked: store.similar(item, **asked),
    }
    for name, ask in lists.items():
        give(store, rare := ids(ask(k=MAX_K))[-4:], categories=[f"{name} > Rare"])
        order = [found for found in ids(ask(k=MAX_K)) if found in rare]
        assert ids(ask(k=3, filter={"category": name})) == order[:3]
        assert ids(ask(k=2, offset=1, filter={"category": name}, exclude=order[:1])) == order[2:]
        assert ask(filter={"category": name, "brand": "Nobody"}).items == ()


@pytest.mark.parametrize("history", [2, 100])
@pytest.mark.parametrize("choosy", [False, True])
def test_pages_neither_overlap_nor_skip(store, shop, monkeypatch, history, choosy):
    monkeypatch.setattr(visit, "HISTORY", history)
    user, order = shop[0].user, everything(store)
    store.add_reviews([Review(user, item, 4) for item in order[:6]])
    give(store, order[5:30:3], group="spread")
    give(store, [f"tied {n}" for n in range(9)], price=1)
    ratings = [pick.rating for pick in store.recommend(user, k=MAX_K).items]
    min_rating = sorted(ratings)[len(ratings) // 2] if choosy else None
    whole = everything(store, user, min_rating=min_rating)
    pages = [
        ids(store.recommend(user, k=7, offset=offset, min_rating=min_rating))
        for offset in range(0, len(whole) + 7, 7)
    ]
    assert [item for page in pages for item in page] == whole
    assert len(whole) > 14 and pages[-1] == []
    assert not {*order[:6], *order[5:30:3]} & set(whole)


def test_a_group_takes_one_place_for_its_best_variant_that_is_available_and_passes(store):
    give(store, group := everything(store)[:20], group="shirt", price=10)
    best, second, third, *_ = ids(store.rank(group))

    def shown(**asked):
        return [item for item in everything(store, **asked) if item in group]

    assert len(store.recommend(k=2).items) == 2
    assert len(shown()) == 1
    store.set_available(dict.fromkeys(set(group) - {second, third}, False))
    assert shown() in ([second], [third])
    store.update_item(third, price=5)
    assert shown(filter={"price": {"max": 5}}) == [third]
    assert shown(exclude=[best]) == shown(exclude=["shirt"]) == shown(items=[best]) == []
    assert not set(group) & set(ids(store.similar(best, k=MAX_K)))
    store.update_item(third, group=None)
    assert sorted(shown()) == sorted([second, third])
    assert shown(exclude=["shirt"]) == [third]


@pytest.mark.parametrize("erased_too", [False, True])
def test_a_change_to_its_parent_does_not_bring_an_erased_variant_back(store, erased_too):
    def offered():
        return {pick.item for pick in store.recommend(filter={"brand": "Zed"}).items}

    store.update_item("shirt", group="shirt", brand="Zed")
    store.update_item("shirt-s", group="shirt", brand="Zed", price=5)
    assert offered()
    store.delete_item("shirt-s")
    if erased_too:
        store.delete_item("shirt")
    else:
        store.update_item("shirt", price=9)
    assert "shirt-s" not in {pick.item for pick in store.recommend(k=1_000).items}


def test_rank_keeps_every_variant_until_one_is_excluded(store):
    give(store, ["red", "blue"], group="shirt", available=False)
    candidates = ["red", "blue", "shirt", "unknown"]
    assert sorted(ids(store.rank(candidates))) == sorted(candidates)
    assert ids(store.rank(candidates, exclude=["red"])) == ["unknown"]
    assert ids(store.rank(candidates, exclude=["unknown", "shirt"])) == []


def test_a_variant_shows_and_is_found_by_what_it_lacks_and_its_parent_has(store):
    store.update_item("red", group="shirt", price=0, image="r.png", attributes={"colour": "red"})
    wanted = {"category": "Shirts", "colour": "red"}
    assert everything(store, filter=wanted) == []
    store.update_item(
        "shirt", title="Shirt", url="/shirt", price=9, image="s.png", categories=["Shirts"]
    )
    [pick] = store.recommend(filter=wanted).items
    shown = pick.item, pick.title, pick.price, pick.url, pick.image
    assert shown == ("red", "Shirt", 0, "/shirt", "r.png")
    store.delete_item("shirt")
    assert everything(store, filter=wanted) == []
    assert store.recommend(filter={"colour": "red"}).items[0].title is None


def test_any_other_parent_is_on_sale_like_any_variant(store):
    store.update_item("black", price=9, attributes={"colour": "black"})
    store.update_item("red", price=9, group="black", attributes={"colour": "red"})
    assert everything(store, filter={"price": 9}) == ["black"]
    assert everything(store, filter={"colour": "black"}) == ["black"]
    store.set_available({"black": False})
    assert everything(store, filter={"price": 9}) == ["red"]


@pytest.mark.parametrize("fields", [{}, {"price": 5, "attributes": {"size": ["S", "M"]}}])
def test_a_parent_that_stands_for_its_variants_is_listed_only_while_one_is_on_offer(store, fields):
    parent = everything(store)[0]
    store.update_item(parent, **fields)
    store.update_item("small", group=parent, title="S", price=5, attributes={"size": "S"})
    store.update_item("medium", group=parent, title="M", price=7, attributes={"size": "M"})
    assert [pick.title for pick in store.recommend(filter={"size": "M"}).items] == ["M"]
    store.set_available({"medium": False})
    assert everything(store, filter={"size": "M"}) == []
    assert len(everything(store, filter={"size": "S"})) == 1
    for withdrawn, back in ("small", parent), (parent, "small"):
        store.set_available({withdrawn: False, back: True})
        assert not {parent, "small", "medium"} & set(everything(store))


def test_a_replica_holds_each_item_for_as_long_as_it_has_any_record(location, shop, trained):
    with Recommender(location) as reader, Recommender(location) as writer:
        stock(writer, shop[:40], trained)
        reader.lists.load()
        writer.update_item("described", title="A mug", brand="Acme", group="mugs")
        writer.update_item("priced", price=3, brand="Acme")
        writer.add_events([Event("ann", "bought", "purchase"), Event("ann", "seen", "view")])
        new = ["described", "priced", "bought", "seen"]
        assert reader.lists.load().find(new).all()
        with Recommender(location) as restarted:
            assert sorted(restarted.lists.load().ids) == sorted(reader.lists.load().ids)
        assert sorted(everything(reader, filter={"brand": "acme"})) == ["described", "priced"]

        writer.update_item("described", brand="Other")
        writer.delete_item("described")
        writer.update_item("priced", price=None, brand=None)
        writer.delete_user("ann")
        index = reader.lists.load()
        assert not index.find(new).any()
        assert index.variants_of([fingerprint("mugs")]) == []
        assert everything(reader, filter={"brand": ["acme", "other"]}) == []


@pytest.mark.parametrize("offset", [-1, MAX_OFFSET + 1, 1.5])
def test_an_offset_past_its_limit_is_refused(store, offset):
    with pytest.raises(InvalidInputError, match="offset"):
        store.bought_with("kettle", offset=offset)
