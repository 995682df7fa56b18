"""Noticing that a file calls users or items otherwise than the store's other records do."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from rgnn.files.refusals import quoted
from rgnn.files.report import printable
from rgnn.files.samples import IdSample
from rgnn.phrasing import counted
from rgnn.review import SIDES, Side
from rgnn_service.records.importing import links
from rgnn_service.stores import Store

_HARDLY = {"item": 0.1, "user": 0.005}
"""Under this share of the ids that could be the same. Few buyers write reviews."""
_TELLING = {"item": 3, "user": 200}


def warnings(
    store: Store, samples: Sequence[IdSample], holds: str, linked: Collection[str]
) -> tuple[str, ...]:
    """`linked` has the ids of items that meet under another name."""
    found = []
    for side in SIDES:
        own = [sample for sample in samples if sample.side == side]
        wanted = set[str]().union(*(ids for sample in own for ids in sample.values.values()))
        stored, known = 0, set()
        for id_ in _other_ids(store, side, holds) if wanted else ():
            stored += 1
            if id_ in wanted:
                known.add(id_)
        met = len(linked) if side == "item" else 0
        found += [_warning(sample, known, stored, met) for sample in own]
    return tuple(filter(None, found))


def _warning(sample: IdSample, known: set[str], stored: int, met: int) -> str | None:
    side, hits = sample.side, {column: len(ids & known) for column, ids in sample.values.items()}
    shared = met + sum(hits.pop(column, 0) for column in sample.used)
    size = max((len(sample.values[column]) for column in sample.used), default=0)
    possible = min(size, stored * sample.share)
    if shared >= (few := _HARDLY[side] * possible):
        return None
    rival = max(hits, key=hits.__getitem__, default=None)
    if rival and hits[rival] > max(2 * shared, few):
        advice = f"Those under {quoted(rival)} are: add --column {side}={rival!r}"
    elif possible >= _TELLING[side]:
        advice = f"Check that all of your exports use the same {side} ids"
    else:
        return None
    amount, used = "hardly any" if shared else "none", " or ".join(map(quoted, sample.used))
    others = f"the {counted(stored, side)} of the store's other records"
    return printable(
        f"{sample.file}: {amount} of the ids under {used} are among {others}. {advice}"
    )


def _other_ids(store: Store, side: Side, holds: str) -> Iterable[str]:
    """Records of the file's own kind would only vouch for the same mistake."""
    ids: dict[str, Iterable[str]] = {"events": store.events.ids(side)}
    if side == "user":
        ids["reviews"] = (user for user, _ in store.reviews.revisions("user"))
    else:
        ids["reviews"] = links.reviewed(store)
        ids["items"] = (e.item for e in store.catalogue.scan() if e.given().keys() - {"available"})
    others = chain.from_iterable(found for kind, found in ids.items() if kind != holds)
    return set(others) if side == "item" else others
