import pytest

from rgnn.item import FIELDS, MAX_LABEL_LENGTH, MAX_LABELS
from rgnn_service.http.limits import MAX_BATCH

KETTLE = {
    "available": True,
    "title": "Swift <kettle>",
    "description": "Boils fast.",
    "categories": ["Kitchen > Kettles"],
    "brand": "Acme",
    "price": 29.5,
    "url": "https://shop.test/swift",
    "image": "https://shop.test/swift.jpg",
    "group": "swift",
    "attributes": {"litres": 1.7, "cordless": True, "colour": "red", "tags": ["new"]},
}
BOUGHT = {"user": "Ann@x.test", "item": "tea", "type": "purchase", "order": 1001}
TOO_MUCH = {"a": ["x" * MAX_LABEL_LENGTH] * MAX_LABELS, "b": ["y" * MAX_LABEL_LENGTH] * MAX_LABELS}


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def test_an_entry_is_written_and_read_before_any_training(untrained):
    assert tuple(KETTLE) == FIELDS
    assert ok(untrained.put("/items/a%2Fb", json=KETTLE)) == {"item": "a/b", **KETTLE}
    cleared = {"item": "a/b", **KETTLE, "price": 20, "brand": None}
    assert ok(untrained.put("/items/a%2Fb", json={"price": 20, "brand": None})) == cleared
    assert ok(untrained.get("/items/a%2Fb")).items() >= {**cleared, "model": None}.items()

    batch = [{"item": 7, "group": 8}, {"item": "a/b", "attributes": None}]
    first, second = ok(untrained.post("/items/batch", json={"items": batch}))["items"]
    assert first == {"item": "7", "available": True, "group": "8"}
    assert second == {k: v for k, v in cleared.items() if k not in ("brand", "attributes")}
    assert ok(untrained.get("/status"))["catalogue"] == 2


def test_an_items_page_has_its_entry_at_once_with_or_without_reviews(api, known):
    for item in (known["item"], "only-an-entry"):
        before = ok(api.get(f"/items/{item}"))
        ok(api.put(f"/items/{item}", json=KETTLE))
        assert ok(api.get(f"/items/{item}")) == before | KETTLE
    assert ok(api.get("/status"))["backlog"] == 0


def test_events_are_counted_shown_to_their_user_taken_back_and_erased(untrained):
    receipt = {"user": "Ann@x.test", "item": "tea", "type": "purchase", "result": "created"}
    assert ok(untrained.post("/events", json=BOUGHT)) == receipt
    exported = BOUGHT | {"time": "2026-05-01T09:30:00Z", "order": "1001"}
    again = exported | {"time": "2026-06-01T09:30:00Z", "order": "1002"}
    seen = {"user": "ann@x.test", "item": "mug", "type": "view"}
    batch = {"events": [exported, again, BOUGHT, seen]}

    def post_batch():
        return [r["result"] for r in ok(untrained.post("/events/batch", json=batch))["results"]]

    assert post_batch() == ["updated", "created", "unchanged", "created"]
    assert ok(untrained.get("/users/ANN@x.test"))["events"][1:] == [again, exported]
    status, metrics = ok(untrained.get("/status")), untrained.get("/metrics").text
    assert (status["events"], status["purchases"]) == (3, 2)
    assert 'rgnn_events_total{result="created",type="purchase"} 2' in metrics
    assert "rgnn_stored_events 3" in metrics

    refund = {"user": "ann@X.test", "item": "tea", "order": "1002"}
    assert ok(untrained.delete("/events", params=refund)) == {"deleted": 1}
    assert post_batch()[:2] == ["unchanged", "stale"]
    ok(untrained.delete("/users/ann@x.test"))
    assert post_batch() == ["stale"] * 4
    assert ok(untrained.get("/users/Ann@x.test"))["events"] == []


@pytest.mark.parametrize(
    ("kind", "fault", "field"),
    [
        ("items", {"price": -1}, "price"),
        ("items", {"price": "9"}, "price"),
        ("items", {"categories": "Tea"}, "categories"),
        ("items", {"category": "Tea"}, "category"),
        ("items", {"title": "\0"}, "title"),
        ("items", {"attributes": {"size": {"cm": 3}}}, "attributes"),
        ("items", {"attributes": {"size": 10**400}}, "attributes"),
        ("items", {"attributes": TOO_MUCH}, "attributes"),
        ("events", {"type": "click"}, "type"),
        ("events", {"time": "1969-01-01"}, "time"),
        ("events", {"order": ""}, "order"),
    ],
)
def test_one_invalid_record_refuses_its_batch_and_is_named(untrained, kind, fault, field):
    good = BOUGHT if kind == "events" else {"item": "tea", "title": "Tea"}
    for place in (0, 1):
        refusal = untrained.post(f"/{kind}/batch", json={kind: [good] * place + [good | fault]})
        assert refusal.status_code == 422
        assert refusal.json()["error"]["field"] == f"{kind}.{place}.{field}"
    status = ok(untrained.get("/status"))
    assert status["catalogue"] == status["events"] == 0


def test_a_full_batch_of_long_entries_fits(untrained):
    fields = KETTLE | {"description": "tea " * 600, "attributes": {str(k): k for k in range(40)}}
    items = [{"item": k, **fields} for k in range(MAX_BATCH)]
    assert len(ok(untrained.post("/items/batch", json={"items": items}))["items"]) == MAX_BATCH
