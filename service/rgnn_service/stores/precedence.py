"""Which version of a review wins, and which reviews a deletion refuses.

Dates decide, but shops send wrong ones. So records and markers also keep digests, by which a
version that was seen before is known whatever its dates say. There are four kinds:

- content: what a version says. A record's first digest is that of its own content;
- version: the content with its date of edit, for a replaced version whose date lay ahead;
- time: when a deleted review was written;
- id: the shop's own id for a deleted review.
"""

from dataclasses import replace

from rgnn.review import UNDATED, Review
from rgnn_service.stores.records import (
    DAY,
    DIGEST_SIZE,
    DIGESTS_SIZE,
    MINUTE,
    NEVER,
    Marker,
    Record,
    State,
    content_digest,
    digest,
    folded,
)

FURTHEST_ZONE = 14 * 60 * MINUTE


def is_outdated(review: Review, stored: Record, now: int) -> bool:
    """The later date wins, but one that lay ahead when it arrived cannot hold off edits."""
    ours, theirs, arrived = review.edited, stored.review.edited, min(stored.as_of, now)
    if ours == theirs:
        return False
    if _version_digest(review) in stored.digests:
        return True
    if ours > theirs:
        return False
    if not is_mistyped(theirs, arrived):
        # Theirs is honest, or in local time. If ours lies ahead too, it is in the same local time.
        return not (stored.is_misdated(now) and arrived <= ours <= now)
    written = stored.review.written
    earliest = UNDATED + 1 if is_mistyped(written, arrived) else written
    return ours < earliest or content_digest(review) in stored.digests[DIGEST_SIZE:]


def digests_after(review: Review, replaced: Record | None, now: int) -> bytes:
    """A replaced version whose date lay ahead would win again, unless it is known by its date."""
    digests = content_digest(review)
    if replaced:
        misdated = _version_digest(replaced.review) if replaced.is_misdated(now) else b""
        digests += misdated + replaced.digests
    return digests[:DIGESTS_SIZE]


def marker_for(record: Record, date: int) -> Marker:
    """What the deletion of this record leaves."""
    review = record.review
    digests = _time_digest(review) + b"".join(_digests_without_time(review)) + record.digests
    return Marker(date, min(review.edited, record.as_of), digests)


def is_refused(record: Record, state: State, now: int, *, stamped: bool = False) -> bool:
    """Whether a deletion holds against this review, however it has been edited since.

    A `stamped` review's time is only that of its arrival.
    """
    review, known = record.review, state.marker.digests
    date = max(state.marker.date, state.erased)
    if date == NEVER and not known:
        return False
    if date != NEVER and predates(record, date, now):
        return True
    if now + MINUTE < review.written <= state.erased + FURTHEST_ZONE:
        return True  # It is in local time, so it may well be from before the erasure.
    if not known:
        return False
    if state.erased != NEVER and not review.time:
        return True  # It has no date to show that it is not an edit of the erased review.
    if _time_digest(review) in known or _version_digest(review) in known:
        return True
    if date != NEVER and (stamped or not review.time):
        return any(own in known for own in (content_digest(review), *_digests_without_time(review)))
    return content_digest(review) in known and review.edited <= state.marker.edited


def predates(record: Record, date: int, now: int) -> bool:
    """Whether the review was written by this date, or has no date that says otherwise."""
    review = record.review
    earliest = min(review.written, review.edited, record.as_of)
    return earliest <= date or is_mistyped(review.written, now)


def is_mistyped(date: int, now: int) -> bool:
    """No time zone is a day ahead."""
    return date > now + DAY


def _version_digest(review: Review) -> bytes:
    return digest(content_digest(review).hex(), review.edited)


def _time_digest(review: Review) -> bytes:
    return digest(folded(review.user), review.item, review.written)


def _digests_without_time(review: Review) -> list[bytes]:
    """What else tells a review, under any spelling of its user: its words, and its id."""
    user = folded(review.user)
    words = content_digest(replace(review, user=user))
    return [words, digest(user, review.item, review.id)] if review.id else [words]
