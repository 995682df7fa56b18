from dataclasses import asdict, replace

import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import Review
from rgnn_service.results import StoredReview, Swap
from tests.service.stores.steps import day

OWN = Review("ann", "bag", 5, "Good", "Roomy.", day(0), day(3), "en", "7")
TRIAL = Review("ann", "bag", 1, text="The strap broke.")


def as_stored(review, hidden=False):
    return StoredReview(**asdict(review), hidden=hidden)


def stored(recommender, user="ann", item="bag"):
    [record] = recommender.store.reviews.get([(user, item)])
    return record and record.review


def test_the_opposite_swap_leaves_the_shop_as_it_was(live, few):
    real = few[0]
    pair = {"user": real.user, "item": real.item}
    before = live.item(real.item), live.graph("user", real.user).nodes
    assert live.swap_review(real, replace(TRIAL, **pair), dated=True).swapped
    trial = stored(live, **pair)
    assert trial.text == TRIAL.text and trial.time > real.time
    assert live.graph("item", real.item).recent[0].text.text == TRIAL.text

    assert live.swap_review(trial, real) == Swap(True, as_stored(real))
    assert (live.item(real.item), live.graph("user", real.user).nodes) == before
    assert live.add_review(real).result == "unchanged"
    assert (
        live.add_review(replace(real, rating=2, updated=real.time.replace(year=2025))).result
        == "updated"
    )


def test_an_undone_review_leaves_no_marker_and_can_be_written_again(empty):
    for _again in range(2):
        assert empty.swap_review(None, TRIAL, dated=True).swapped
        assert empty.swap_review(stored(empty), None) == Swap(True, None)
    assert empty.add_review(OWN).result == "created"


def test_a_review_that_the_caller_has_not_seen_is_never_replaced(empty):
    empty.add_review(OWN)
    for seen in (None, replace(OWN, text="Roomy!"), replace(OWN, updated=None)):
        assert empty.swap_review(seen, TRIAL, dated=True) == Swap(False, as_stored(OWN))
    assert stored(empty) == OWN


def test_a_hidden_review_stays_hidden_and_an_undated_one_undated(empty):
    undated = replace(OWN, time=None, updated=None)
    empty.swap_review(None, undated)
    empty.set_hidden("ann", "bag", True)
    assert empty.swap_review(undated, TRIAL, dated=True).review.hidden
    assert empty.swap_review(stored(empty), undated).review == as_stored(undated, hidden=True)
    assert empty.status().reviews == 0


def test_an_undo_cannot_bring_back_what_was_erased(empty):
    empty.add_review(OWN)
    empty.swap_review(OWN, TRIAL, dated=True)
    trial = stored(empty)
    empty.delete_user("ann")
    assert empty.swap_review(trial, OWN) == empty.swap_review(None, OWN) == Swap(False, None)
    assert empty.swap_review(None, TRIAL, dated=True).swapped


@pytest.mark.parametrize(
    ("old", "new"),
    [(None, None), (OWN, replace(TRIAL, item="box")), (None, replace(OWN, rating=9))],
)
def test_a_swap_needs_one_pair_and_a_rating_on_the_scale(empty, old, new):
    with pytest.raises(InvalidInputError):
        empty.swap_review(old, new)
    assert empty.status().reviews == 0
