"""Days as small numbers, and which of them is the latest that the reviews vouch for."""

from datetime import date, timedelta

import numpy as np

from rgnn.arrays import Array
from rgnn.review import UNDATED
from rgnn_service.stores.records import DAY

NO_DAY = 0
LAST_DAY = 0xFFFF

_DAY_ZERO = date(1969, 12, 31)
_NEWEST = 200
# A day is vouched for by this many reviewers, within so many days or so many of the usual gaps.
_WITNESSES, _NEAR_DAYS, _NEAR_GAPS = 3, 7, 10


def day_number(written: int) -> int:
    """In UTC. Dates after 2149 share the last day."""
    return NO_DAY if written == UNDATED else min(written // DAY + 1, LAST_DAY)


def last_credible_day(now: int) -> int:
    """Tomorrow, since a local date may be ahead of UTC. A later date lies in no period."""
    return day_number(now) + 1


def day_numbers(written: Array) -> Array:
    return np.where(written == UNDATED, NO_DAY, np.minimum(written // DAY + 1, LAST_DAY))


def number_of(day: date) -> int:
    return (day - _DAY_ZERO).days


def date_of(day: int) -> date:
    return _DAY_ZERO + timedelta(day)


def months_of(last_day: int) -> tuple[list[str], Array]:
    """The months' names, and each day's month. The first has no name, and takes all other days."""
    months = (np.datetime64(_DAY_ZERO) + np.arange(1, last_day + 1)).astype("datetime64[M]")
    names, places = np.unique(months, return_inverse=True)
    month_of_day = np.zeros(LAST_DAY + 1, np.int64)
    month_of_day[1 : last_day + 1] = places + 1
    return ["", *map(str, names)], month_of_day


def latest_day(days: Array, reviewers: Array) -> int:
    """The newest of these reviews' days, but for stragglers far ahead, which may be mistyped."""
    newest = np.argsort(days, kind="stable")[::-1][:_NEWEST]
    _, each_once = np.unique(reviewers[newest], return_index=True)
    own = days[newest[np.sort(each_once)]].astype(np.int64)
    if len(own) < _WITNESSES:
        return int(days.max())
    near = max(_NEAR_DAYS, _NEAR_GAPS * float(np.median(own[:-1] - own[1:])))
    vouched = own[: 1 - _WITNESSES] - own[_WITNESSES - 1 :] <= near
    return int(own[vouched.argmax()])
