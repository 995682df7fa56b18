"""Which events are the same thing twice. The rules are shared, so this needs no store."""

import pytest

from rgnn.review import UNDATED
from rgnn_service.stores.occurrences import (
    RETRIED_WITHIN,
    SECOND,
    ActivityState,
    Occurrence,
    marker_for,
    with_added,
)
from rgnn_service.stores.records import DAY, MINUTE, NEVER, NO_MARKER

T, HOUR = 20_000 * DAY, 60 * MINUTE


def dated(time, order=None, arrived=T + 900 * DAY):
    return Occurrence(min(time, arrived), time, order)


def posted(arrived, order=None):
    return Occurrence(arrived, None, order)


def row(order=None):
    return Occurrence(UNDATED, None, order)


def kept_of(arriving, type_="purchase", marker=NO_MARKER, erased=NEVER):
    kept = ()
    for each in arriving:
        kept, _ = with_added(ActivityState(kept, marker, erased), type_, each)
    return kept


@pytest.mark.parametrize(
    ("one", "other", "merged"),
    [
        (posted(T + HOUR, "1"), dated(T, "1"), dated(T, "1")),
        (posted(T + 30 * DAY, "1"), dated(T, "1"), dated(T, "1")),
        (posted(T + HOUR), dated(T, "1"), dated(T, "1")),
        (posted(T + HOUR, "1"), dated(T), dated(T, "1")),
        (dated(T), dated(T, "1"), dated(T, "1")),
        (row(), dated(T), dated(T)),
        (row("1"), posted(T, "1"), posted(T, "1")),
        (dated(T + 9_000 * DAY, "1"), dated(T, "1"), dated(T, "1")),
    ],
)
def test_a_webhook_and_an_export_of_one_purchase_agree_in_any_order(one, other, merged):
    assert kept_of([one, other, one]) == kept_of([other, one, other]) == (merged,)


@pytest.mark.parametrize(
    ("first", "again"),
    [
        (posted(T), posted(T + 4 * HOUR)),
        (dated(T), dated(T + SECOND // 2)),
        (dated(T, "1"), dated(T + 3 * HOUR, "1")),
        (dated(T + 99 * DAY, arrived=T), dated(T + 99 * DAY, arrived=T + 5 * DAY)),
    ],
)
def test_a_retried_purchase_changes_nothing(first, again):
    assert kept_of([first, again]) == (first,)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (dated(T, "1"), dated(T, "2")),
        (posted(T, "1"), posted(T + SECOND, "2")),
        (dated(T), dated(T + SECOND)),
        (posted(T), posted(T + DAY)),
        (row("1"), row("2")),
    ],
)
def test_a_repeat_purchase_stays_separate(first, second):
    assert kept_of([first, second] * 2) == kept_of([second, first]) == (second, first)


def test_an_item_keeps_its_latest_view():
    assert kept_of([dated(T + 1), dated(T), row()], "view") == (dated(T + 1),)
    assert kept_of([posted(T), posted(T + 9 * SECOND)], "view") == (posted(T),)
    assert kept_of([row(), posted(T), posted(T + HOUR)], "view") == (posted(T + HOUR),)


@pytest.mark.parametrize(
    ("arriving", "refused"),
    [
        (dated(T - DAY, "unseen"), True),
        (row("unseen"), True),
        (posted(T + 90 * DAY, "1"), True),
        (posted(T + DAY), True),
        (dated(T + 5 * HOUR, arrived=T + HOUR), True),
        (dated(T + 2 * HOUR, arrived=T + 3 * HOUR), True),
        (dated(T + 9_000 * DAY), True),
        (dated(T + 1), False),
        (posted(T + 1, "2"), False),
        (posted(T + RETRIED_WITHIN), False),
    ],
)
def test_an_erasure_refuses_what_may_be_from_before_it(arriving, refused):
    marker = marker_for([posted(T - DAY, "1"), dated(T + 2 * HOUR, arrived=T - HOUR)], T)
    assert (kept_of([arriving], marker=marker, erased=T) == ()) == refused
