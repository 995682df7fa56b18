import io
from dataclasses import replace

import polars
import pytest

from rgnn.errors import RgnnError
from rgnn.files import ReadOptions, check, to_json_line
from rgnn.review import Review, newest_first
from rgnn.scale import Scale
from rgnn_service.errors import StoreError
from rgnn_service.recommender import Recommender
from rgnn_service.results import Imported
from tests.service.recommender.models import assert_fresh
from tests.service.stores.steps import ODD_IDS, day


def saved(path, reviews):
    path.write_bytes(b"".join(map(to_json_line, reviews)))
    return path


def test_export_and_import_move_a_shop_from_sqlite_to_redis(tmp_path, redis_url, few):
    odd = [Review(id_, id_, 2.5, "A & <b>", " x\n", day(1), day(2), "en", id_) for id_ in ODD_IDS]
    with Recommender(tmp_path / "rgnn.db") as old, Recommender(redis_url) as new:
        old.import_reviews(saved(tmp_path / "undated.jsonl", [Review("ann", "bag", 1)]))
        old.add_reviews([*few, *odd, Review("bob", "bag", 5)])
        backup, count = saved(tmp_path / "backup.jsonl", old.export()), len(few) + len(odd) + 2
        assert new.import_reviews(backup) == Imported(created=count)
        assert newest_first(new.export()) == newest_first(old.export())
        assert Review("ann", "bag", 1) in new.export()
        assert new.import_reviews(backup) == Imported(unchanged=count)
        new.delete_user("ann")
        assert new.import_reviews(backup) == Imported(unchanged=count - 1, stale=1)


def test_a_frame_sets_the_scale_and_another_scale_is_refused(empty):
    def frame(ratings):
        users = [f"user-{k}" for k in range(len(ratings))]
        return polars.DataFrame({"user": users, "item": "bag", "rating": ratings})

    assert empty.import_reviews(frame([*range(1, 11)] * 3)) == Imported(created=30)
    assert empty.scale == Scale(1, 10)
    with pytest.raises(RgnnError, match="scale"):
        empty.import_reviews(frame([*range(20, 100)]))
    assert (empty.scale, empty.status().reviews) == (Scale(1, 10), 30)


def test_a_mistyped_scale_is_refused_and_only_set_scale_changes_it(empty, few, tmp_path):
    path = saved(tmp_path / "reviews.jsonl", few)
    empty.set_scale(Scale(0, 100))
    empty.import_reviews(path, ReadOptions(scale=Scale(0.5, 5)))
    for scale in (Scale(1, 50), Scale(0, 5), Scale(1, 4)):
        with pytest.raises(RgnnError, match=f"reviews are on 0.5-5.*`rgnn scale {scale}`"):
            empty.import_reviews(path, ReadOptions(scale=scale))
    with check(path) as checked:  # by itself, the file looks like 1-5
        assert empty.import_reviews(checked) == Imported(unchanged=len(few))
    assert empty.scale == Scale(0.5, 5)
    empty.set_scale(Scale(0, 10))
    assert empty.scale == Scale(0, 10)


def test_a_file_cut_in_its_last_cell_leaves_the_stored_review_whole(empty):
    whole = b"user,item,rating,text\nann,bag,5,Good\nbob,bag,4,Roomy but heavy"
    assert empty.import_reviews(io.BytesIO(whole)) == Imported(created=2)
    with pytest.raises(RgnnError, match="line 3"):
        empty.import_reviews(io.BytesIO(whole[:-6]))
    assert {review.text for review in empty.export()} == {"Good", "Roomy but heavy"}


def test_a_file_cut_in_a_users_id_makes_no_second_review(empty):
    whole = b"item,rating,text,user\nbag,5,Good,bob\nbag,4,Roomy,annabel"
    empty.import_reviews(io.BytesIO(whole))
    with pytest.raises(RgnnError, match="line 3"):
        empty.import_reviews(io.BytesIO(whole[:-3]), sync=True)


def test_a_file_whose_text_column_is_missed_does_not_blank_stored_texts(empty):
    rows = b"user,item,rating,%s\nann,bag,5,Roomy\n"
    assert empty.import_reviews(io.BytesIO(rows % b"words")) == Imported(created=1)
    assert empty.import_reviews(io.BytesIO(rows % b"text")) == Imported(updated=1)
    with pytest.raises(RgnnError, match=r"would blank the texts.*--column text=NAME"):
        empty.import_reviews(io.BytesIO(rows % b"words"))
    wanted = ReadOptions(columns={"text": ""})
    assert empty.import_reviews(io.BytesIO(rows % b"words"), wanted) == Imported(updated=1)


def test_an_import_refreshes_a_live_store(live, few, shop, tmp_path):
    more = [review for review in shop if review not in few][:60]
    assert live.import_reviews(saved(tmp_path / "more.jsonl", more)) == Imported(created=60)
    assert live.backlog() == 0
    assert_fresh(live)


def test_an_interrupted_import_leaves_the_store_whole(live, few, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if stage == "Storing reviews":
            raise KeyboardInterrupt

    monkeypatch.setattr("rgnn_service.records.importing.reviews.BATCH_ROWS", 10)
    path = saved(tmp_path / "more.jsonl", [replace(r, user=f"new {r.user}") for r in few[:25]])
    with pytest.raises(KeyboardInterrupt):
        live.import_reviews(path, progress=interrupt)
    assert live.import_reviews(path) == Imported(created=15, unchanged=10)
    assert_fresh(live)


def test_the_sample_and_a_real_shop_never_mix(tmp_path, few):
    path = saved(tmp_path / "reviews.jsonl", few)
    with Recommender(tmp_path / "real.db") as real:
        real.add_review(few[0])
    with pytest.raises(StoreError, match="holds a real shop"):
        Recommender(tmp_path / "real.db", sample=True)
    for _again in range(2):
        with Recommender(tmp_path / "demo.db", sample=True) as demo:
            demo.import_reviews(path)
    with Recommender(tmp_path / "demo.db") as demo:
        assert demo.status().sample
        with pytest.raises(StoreError, match="generated shop"):
            demo.import_reviews(path)
