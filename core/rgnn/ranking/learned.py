"""What training learned for ranking one item. It lives in the store, and is erased with the item.

Variants share what was learned for their product.
"""

from collections.abc import Sequence

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Learned

TOPICS = 32
AUDIENCE = 32

LINKED = "ranking.linked"  # the fingerprints of other products
STRENGTHS = "ranking.strengths"
FANS = "ranking.fans"  # how many who liked or bought this product also chose each linked one
TOGETHER = "ranking.together"  # how many people had both in one order, or 0 if that is rare
OTHER_BUYERS = "ranking.other_buyers"  # how many bought only other variants of the product
PAST = "ranking.past"  # one PAST_RECORD, as bytes
FADED_REVIEWS = "ranking.faded"  # Format 1 has this in place of PAST.

OUTLOOK = np.dtype([("demand", "<f4"), ("audience", "<f2", AUDIENCE)])
"""What an item's catalogue entry foretells."""

PAST_RECORD = np.dtype(
    [
        ("faded_approval", "<f4"),  # the approval that no longer counted as recent
        ("faded_demand", "<f4"),
        ("other_demand", "<f4"),  # views, carts, and the buyers of the product's other variants
        ("age", "<f4"),  # how far the product's first choice has faded, from 0 to 1
        ("choosers", "<f4"),
        ("again", "<f4"),  # the share of buyers who buy it again, or 0 where that is not usual
        ("audience", "<f2", AUDIENCE),  # Products that the same people choose have like vectors.
        ("context", "<f2", TOPICS),  # the topics of what those people choose
        ("outlook", OUTLOOK),
        ("entry", "<u8"),  # the digest of the entry that the outlook is from
    ]
)

_NO_PAST = np.zeros(PAST_RECORD.itemsize, np.uint8)


def pasts(learned: Sequence[Learned | None]) -> Array:
    """A record for each item. It holds zeros for one that training never saw."""
    rows = [own.get(PAST, _NO_PAST) if own else _NO_PAST for own in learned]
    return np.frombuffer(b"".join(map(np.ndarray.tobytes, rows)), PAST_RECORD)


def product_buyers(buyers: Array, learned: Sequence[Learned | None]) -> Array:
    """From each item's own buyers, those of its whole product."""
    others = [own[OTHER_BUYERS][0] if own and OTHER_BUYERS in own else 0 for own in learned]
    return np.asarray(buyers + others, np.int32)


def as_learned(past: Array) -> Learned:
    """From an array of one record."""
    return {PAST: past.view(np.uint8)}
