"""What opinions put into a profile: an item's praised aspects, and those a user writes about."""

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from rgnn.arrays import Array, rank_in_run, starts_of
from rgnn.model.encoding import Encoding
from rgnn.model.profile import NOBODY, Concern, Praise
from rgnn.model.ratings import Histories
from rgnn.model.remarks import Remarks
from rgnn.opinions.aspects import Aspect
from rgnn.opinions.tally import verdict

ITEM_ASPECTS = 12
USER_ASPECTS = 24


class Authors(NamedTuple):
    ids: Sequence[str]
    numbers: Array  # [reviews]: each one's user, as a place in `ids`


class OwnAspects(NamedTuple):
    aspects: Sequence[Praise] | Sequence[Concern]
    praisers: Sequence[str] = ()


class _Cells(NamedTuple):
    """Some histories' remarks, with a cell for each distinct owner and aspect."""

    owner: Array  # [cells], and likewise below
    aspect: Array
    remarks: Array  # [remarks], and likewise below
    entry: Array
    cell: Array

    def total(self, marked: Array) -> Array:
        return np.bincount(self.cell[marked], minlength=len(self.owner))

    def by_owner(self, kept: Array, owners: int, *columns: Array) -> list[list[tuple[Any, ...]]]:
        """For each owner, a row of the aspect and the columns for each of its kept cells."""
        rows = list(zip(*(c[kept].tolist() for c in (self.aspect, *columns)), strict=True))
        starts = starts_of(np.bincount(self.owner[kept], minlength=owners)).tolist()
        return [rows[start:end] for start, end in pairwise(starts)]


class AspectProfiler:
    """A fault such as noise is left out on both sides, since it is never a reason to buy."""

    def __init__(self, aspects: Sequence[Aspect]) -> None:
        self._keys = np.array([aspect.key for aspect in aspects], np.uint64)
        self._is_fault = np.array([aspect.is_fault for aspect in aspects], bool)

    def items(self, remarks: Remarks, histories: Histories, authors: Authors) -> list[OwnAspects]:
        """Each item's aspects whose verdict is `praised`, those with the surest praise first."""
        cells = self._cells(remarks, histories)
        said, praises = cells.remarks, cells.remarks["tone"] > 0
        praise, complaints = cells.total(praises), cells.total(said["tone"] < 0)
        kept = np.flatnonzero(praise)
        verdicts = map(verdict, praise[kept].tolist(), complaints[kept].tolist())
        kept = kept[np.array([found == "praised" for found in verdicts], bool)]
        weights = np.bincount(cells.cell, said["weight"] * praises, len(praise))
        kept = kept[_best(cells.owner[kept], weights[kept], ITEM_ASPECTS)]

        # The second review stands in where the first may not be quoted.
        quoted = np.flatnonzero(praises)
        quoted = quoted[_best(cells.cell[quoted], said["merit"][quoted], 2)]
        users, cell = np.full((len(praise), 2), -1), cells.cell[quoted]
        users[cell, rank_in_run(cell)] = authors.numbers[histories.reviews[cells.entry[quoted]]]

        def own(rows: list[tuple[Any, ...]]) -> OwnAspects:
            praisers = list(dict.fromkeys(user for row in rows for user in row[3] if user >= 0))
            places = {user: place for place, user in enumerate(praisers)} | {-1: NOBODY}
            found = [
                Praise(a, p, c, places[best], places[second]) for a, p, c, (best, second) in rows
            ]
            return OwnAspects(found, [authors.ids[user] for user in praisers])

        return list(map(own, cells.by_owner(kept, len(histories), praise, complaints, users)))

    def users(self, remarks: Remarks, encoding: Encoding, keys: Array) -> list[OwnAspects]:
        """The aspects that each user mentions in most reviews. `keys` are the corpus's."""
        cells = self._cells(remarks, encoding.histories)
        reviews = np.bincount(cells.cell)
        scores = _node_scores(encoding, keys, cells.owner, self._keys[cells.aspect])
        kept = _best(cells.owner, reviews, USER_ASPECTS)
        theirs = cells.by_owner(kept, len(encoding.histories), reviews, scores)
        return [OwnAspects(list(starmap(Concern, rows))) for rows in theirs]

    def _cells(self, remarks: Remarks, histories: Histories) -> _Cells:
        said, entry = remarks.of(histories)
        wanted = ~self._is_fault[said["aspect"]]
        said, entry = said[wanted], entry[wanted]
        owners = histories.owner[entry].astype(np.int64)
        pairs, cell = np.unique(owners << 16 | said["aspect"], return_inverse=True)
        return _Cells(pairs >> 16, pairs & 0xFFFF, said, entry, cell)


def _best(group: Array, values: Array, most: int) -> Array:
    """The places of each group's highest values, by group and best first. Ties keep their order."""
    order = np.lexsort((-values, group))
    return np.asarray(order[rank_in_run(group[order]) < most])


def _node_scores(encoding: Encoding, keys: Array, owner: Array, wanted: Array) -> Array:
    """PGP's score for the node of each wanted key in its owner's graph, or NaN."""
    graphs, distinct = encoding.graphs, np.unique(wanted)
    node_keys = keys[graphs.nodes["word"]]
    nodes = np.flatnonzero(np.isin(node_keys, distinct))
    scores = np.full((len(graphs), len(distinct)), np.nan, np.float32)
    places = graphs.graph_of_node[nodes], distinct.searchsorted(node_keys[nodes])
    scores[places] = encoding.encoded.scores[nodes]
    return np.asarray(scores[owner, distinct.searchsorted(wanted)])
