"""Refusing a sync whose export looks incomplete."""

from collections.abc import Sequence

from rgnn.errors import RgnnError
from rgnn.phrasing import counted

SHARE = 0.1
FEW = 10
"""A sync may remove SHARE of the records unasked, or these few if they are no more than half."""


class DoubtfulSyncError(RgnnError):
    """A sync would have removed records, but its export looks incomplete. Nothing was changed."""


def refuse_many(
    noun: str, lost: int, stored: int, verb: str = "remove", warnings: Sequence[str] = ()
) -> None:
    if lost > max(SHARE * stored, min(FEW, stored / 2)):
        raise DoubtfulSyncError(
            f"the sync would {verb} {lost:,} of the store's {counted(stored, noun)}, "
            "so nothing was changed. If this is the whole, current export, add --force"
            + "".join(f"\n{warning}" for warning in warnings)
        )


def refuse_unidentified(noun: str, missing: int, rows: int, key: str) -> None:
    if missing and rows:
        raise DoubtfulSyncError(
            f"the sync would remove {counted(missing, noun)}, which may be in the "
            f"{counted(rows, 'skipped row')} without a readable {key}, "
            "so nothing was changed. Export again, or add --force"
        )
