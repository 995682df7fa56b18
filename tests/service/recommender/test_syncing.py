import io
from dataclasses import replace

import pytest

from rgnn.files import to_json_line
from rgnn.review import Review
from rgnn_service.records.importing.guards import DoubtfulSyncError
from rgnn_service.results import Imported
from tests.service.recommender.models import assert_fresh
from tests.service.stores.steps import day, imported


def test_a_sync_leaves_the_store_with_what_the_file_holds_and_can_be_undone(live, few):
    left, to_product, to_address, *rest = few
    moved = [replace(to_product, item="another"), replace(to_address, user="new@x.test")]
    assert imported(live, *moved, *rest, sync=True) == Imported(2, 0, len(rest), removed=3)
    assert (set(live.export()), live.backlog()) == ({*moved, *rest}, 0)
    assert_fresh(live)
    assert imported(live, *moved, *rest, sync=True) == Imported(unchanged=len(few) - 1)
    assert imported(live, *few, sync=True) == Imported(3, 0, len(rest), removed=2)
    assert left in set(live.export())


@pytest.mark.parametrize(("stored", "most"), [(120, 12), (40, 10), (6, 3), (1, 0)])
def test_a_sync_removes_a_large_share_only_when_forced(empty, few, stored, most):
    new = Review("new", "bag", 3)
    empty.add_reviews(few[:stored])
    with pytest.raises(
        DoubtfulSyncError, match=f"remove {most + 1} of the store's {stored} .*--force"
    ):
        imported(empty, new, *few[most + 1 : stored], sync=True)
    assert set(empty.export()) == set(few[:stored])
    assert imported(empty, new, *few[most:stored], sync=True).removed == most
    assert imported(empty, new, sync=True, force=True).removed == stored - most


def test_what_was_posted_after_the_export_stays(empty, few, tmp_path):
    empty.add_reviews(few)
    path = tmp_path / "export.jsonl"
    path.write_bytes(b"".join(map(to_json_line, few)))
    approved_late = Review("ann", "bag", 5, time=day(1))
    empty.add_reviews([approved_late, Review(few[0].user, few[0].item, 1, text="Edit")])
    found = empty.import_reviews(path, sync=True)
    assert found == Imported(unchanged=len(few) - 1, stale=1, newer=1)


def test_a_pairs_earlier_review_returns_once_its_later_one_has_left(empty):
    first, second, third = (Review("ann", "bag", k, time=day(k)) for k in (1, 2, 3))
    imported(empty, third)
    assert imported(empty, second, first, sync=True, force=True) == Imported(updated=1, stale=1)
    assert imported(empty, second, first, sync=True) == Imported(unchanged=1, stale=1)
    assert list(empty.export()) == [second]


def test_an_old_export_does_not_roll_many_reviews_back_unasked(empty, few):
    imported(empty, *(replace(review, text="Edited.", updated=day(2_400)) for review in few))
    with pytest.raises(DoubtfulSyncError, match=f"roll back {len(few)} of"):
        imported(empty, *few, sync=True)


def test_a_second_sync_keeps_the_correction_of_a_mistyped_date(empty):
    rows = [Review("ann", "bag", 1, time=day(15_400)), Review("ann", "bag", 2, time=day(1))]
    for _again in range(2):
        imported(empty, *rows, sync=True)
        assert list(empty.export()) == rows[1:]


def test_a_faulty_row_keeps_its_review_and_a_hidden_row_hides_it(empty):
    empty.add_reviews([Review(user, "bag", 4, text="Posted") for user in "abcd"])
    rows = (
        "user,item,rating,text,status\na,bag,4,A,ok\nb,bag,4,B,ok\nc,bag,?,C,ok\nd,bag,4,D,spam\n"
    )
    assert empty.import_reviews(io.BytesIO(rows.encode()), sync=True).removed == 1
    assert sorted(review.user for review in empty.export()) == ["a", "b", "c"]
    assert [review.hidden for review in empty.user("d").reviews] == [True]


@pytest.mark.parametrize("fault", ["u0,8.48313E+12,4", "rate limited,,"])
def test_a_sync_removes_nothing_while_a_skipped_row_could_be_anybodys(empty, fault):
    def sync(last_row):
        rows = ["user_id,product_id,rating", *(f"u{k},bag,4" for k in range(1, 9)), last_row, ""]
        return empty.import_reviews(io.StringIO("\n".join(rows)), sync=True)

    assert sync("u0,8483130000001,4") == Imported(created=9)
    with pytest.raises(DoubtfulSyncError, match="1 skipped row"):
        sync(fault)
    assert sync("about the shop,,4").removed == 1


def test_a_sync_brings_back_nothing_that_was_erased(empty, few):
    empty.add_reviews(few)
    erased = empty.delete_user(few[0].user)
    assert imported(empty, *few, sync=True) == Imported(unchanged=len(few) - erased, stale=erased)
