from dataclasses import replace

import numpy as np
import pytest

from rgnn.review import Review
from rgnn_service.models.derived import DerivedCache
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.search import postings
from rgnn_service.search.cache import DocumentCache
from rgnn_service.search.documents import ENTRY
from rgnn_service.search.postings import Block, columns_of_terms, packed_postings
from tests.service.recommender.models import variant
from tests.service.search.conftest import LISTED, SAID, found

REVIEW = Review("ann", "calm", 5, text="The balcony is huge.")


def stored(recommender, items):
    cache = DerivedCache(recommender.store, recommender.model().version, "terms")
    return [bytes(blob) for _, blob in cache.get("item", items).values()]


def test_every_change_shows_in_another_replicas_next_query(live, location):
    with Recommender(location, timeout=20) as other:
        assert not found(other, "balcony")
        live.add_reviews([REVIEW, replace(REVIEW, item="new")])
        assert set(found(other, "balcony")) == {"calm", "new"}
        live.add_review(replace(REVIEW, text="There is no balcony."))
        assert found(other, "balcony") == ["new"]
        live.set_hidden("ann", "new", True)
        assert not found(other, "balcony")
        live.set_hidden("ann", "new", False)
        assert found(other, "balcony") == ["new"]
        live.delete_item("new")
        assert not found(other, "balcony")

        live.update_item("tower", description="Each room has a balcony.")
        assert found(other, "balcony") == ["tower"]
        live.update_item("tower", available=False)
        assert not found(other, "balcony")
        live.update_item("tower", available=True, description="Each room has a terrace.")
        assert (found(other, "balcony"), found(other, "terrace")) == ([], ["tower"])


def test_a_block_holds_from_the_next_query(local):
    def quote():
        return local.recommend(query="quiet").items[0].reason.quote.text

    first = quote()
    local.block_review(f"calm-{SAID['calm'].index(first)}", "calm")
    assert quote() in set(SAID["calm"]) - {first}
    local.block_word("quiet hotel")
    assert found(local, "quiet")
    assert [p.reason.kind for p in local.recommend(query="quiet hotel").items] in (
        [],
        ["catalogue"],
    )
    local.block_word("beach")
    assert found(local, "beaches") == ["seaside"]  # The shop's own title still matches.


def test_an_erasure_itself_drops_the_document_that_names_the_reviewer(live):
    assert b"calm-1" in stored(live, ["calm"])[0]
    live.delete_user("calm-1")
    assert stored(live, ["calm"]) == [b""]
    assert found(live, "beaches") == ["seaside"]
    assert b"calm-0" in stored(live, ["calm"])[0]
    assert b"calm-1" not in stored(live, ["calm"])[0]


def test_publishing_stores_the_documents_that_a_rebuild_gives(local):
    items = list(SAID | LISTED)
    published, model = stored(local, items), local.model()
    cache = DerivedCache(local.store, model.version, "terms")
    cache.put(
        (("item", item), revision, b"") for item, (revision, _) in cache.get("item", items).items()
    )
    assert all(published) and not any(stored(local, items))
    DocumentCache(local.store, model).read(items)
    assert stored(local, items) == published


def test_a_switch_during_a_query_gives_the_new_models_answer(local, trained, monkeypatch):
    read = DocumentCache.read

    def switch_first(*arguments):
        monkeypatch.setattr(DocumentCache, "read", read)
        publish(local.store, variant(trained, "next"))
        return read(*arguments)

    monkeypatch.setattr(DocumentCache, "read", switch_first)
    answer = local.recommend(query="quiet")
    assert (answer.model, [pick.item for pick in answer.items]) == ("next", ["calm"])


@pytest.mark.parametrize("max_recent", [0, 30, 1_000])
def test_a_block_of_postings_holds_each_rows_last_document(monkeypatch, max_recent):
    monkeypatch.setattr(postings, "_MAX_RECENT", max_recent)
    rng, block, expected = np.random.default_rng(0), Block(), np.zeros((20, 8), np.uint8)
    for _ in range(40):
        rows, packed = rng.choice(20, 3, replace=False), []
        for row in rows.tolist():
            expected[row] = rng.integers(1, 128, 8) * (rng.random(8) < rng.random())
            entries = np.array([(t, s, 0) for t, s in enumerate(expected[row]) if s], ENTRY)
            packed.append(packed_postings(postings.BLOCK + row, entries))
        block = block.replacing(postings.BLOCK + rows, np.concatenate(packed))
        columns = columns_of_terms([Block(), block], range(8), postings.BLOCK + 20)
        for term in range(8):
            assert (columns.get(term, np.zeros(20))[-20:] == expected[:, term]).all()
