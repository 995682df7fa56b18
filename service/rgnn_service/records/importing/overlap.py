"""Noticing that a file calls users or items otherwise than the store's other records do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from rgnn.files.refusals import quoted
from rgnn.files.report import printable
from rgnn.files.samples import IdSample
from rgnn.review import SIDES, Side
from rgnn_service.stores import Store

_HARDLY = 0.1
"""This share of the ids that could be shared."""
_TELLING = {"item": 3, "user": 200}  # Few buyers write reviews.


def warnings(
    store: Store, samples: Sequence[IdSample], kind: str, linked: Iterable[str]
) -> tuple[str, ...]:
    """`kind` is what the files hold, and `linked` has the items' ids that meet by another name."""
    found, met = [], set(linked)
    for side in SIDES:
        own = [sample for sample in samples if sample.side == side]
        wanted = set[str]().union(*(ids for sample in own for ids in sample.values.values()))
        stored, known = 0, set()
        for id_ in _stored(store, side, kind) if wanted else ():
            stored += 1
            if id_ in wanted:
                known.add(id_)
        for sample in own:
            hits = Counter({column: len(ids & known) for column, ids in sample.values.items()})
            shared = sum(hits.pop(column, 0) for column in sample.used)
            shared += len(met) if side == "item" else 0
            size = max((len(sample.values[column]) for column in sample.used), default=0)
            possible = min(size, stored * sample.share)
            rival, better = max(hits.items(), key=lambda hit: hit[1], default=("", 0))
            is_few = shared < _HARDLY * possible if side == "item" else not shared
            if is_few and better > max(2 * shared, _HARDLY * possible if side == "item" else 0):
                advice = f"{quoted(rival)} has {better:,}: add --column {side}={rival!r}"
            elif is_few and possible >= _TELLING[side]:
                advice = f"Its other columns do no better. Check that all use the same {side} ids"
            else:
                continue
            used = " / ".join(map(quoted, sample.used))
            problem = f"{used} has only {shared:,} of the {side}s in the store's other records"
            found.append(printable(f"{sample.file}: {problem}. {advice}"))
    return tuple(found)


def _stored(store: Store, side: Side, kind: str) -> Iterator[str]:
    """Records of the same kind would only vouch for the same mistake."""
    reviewed = (id_ for id_, _ in store.reviews.revisions(side))
    ids = {"reviews": reviewed, "events": store.events.ids(side)}
    if side == "item":
        ids["items"] = (i.item for i in store.catalogue.scan() if i.describing())
    others = chain.from_iterable(found for name, found in ids.items() if name != kind)
    return iter(set(others)) if side == "item" else others
