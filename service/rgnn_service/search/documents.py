"""An item's document: how strongly its reviewers and its catalogue entry support each term."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from rgnn.arrays import Array, rank_in_run, starts_of
from rgnn.item import Item
from rgnn.model.runtime import Model
from rgnn.opinions.terms import look_up
from rgnn.text.language import likeliest_language
from rgnn.text.tokens import TokenTable
from rgnn_service.search.terms import DENIED, FAULTED, LISTED, Forms, Uses, title_term, tokenised

WINDOW = 255
"""How many of an item's newest reviews are read. A review's place and a count then fit a byte."""
MAX_STRENGTH = 127

ENTRY = np.dtype([("term", "<u4"), ("strength", "u1"), ("reviewers", "u1")])

_SOURCES = 4  # This many reviews are kept for each term, to quote from.
_MAX_TERMS = 10_000
_HEAD = struct.Struct("<II")  # These are the numbers of entries and of sources.

_DAMPING = 10  # A share is taken as if so many more reviewers had said nothing.
_HALF_SHARE = 0.1  # A term has half of the full strength at this share of the reviewers.
# Nobody confirms the first reviewer, so this much of one vote is taken off a word, or a pair.
_WORD_DISCOUNT, _PAIR_DISCOUNT = 0.5, 0.9
_COMPLAINT_VOTE = 0.5
_USUAL_WORDS = 100  # The votes of a review with more words than this count for less.
_FEW_REVIEWS = 4  # An item with more reviews keeps only the pairs that two of them share.
_LONG_SENTENCE, _SHORT_SENTENCE = 30, 4  # These are numbers of tokens.
_COMPLAINT_FLAW = 32
_TITLE, _LABEL, _ATTRIBUTE, _DESCRIPTION = MAX_STRENGTH, 115, 85, 60


@dataclass(frozen=True, slots=True)
class Document:
    entries: Array  # of ENTRY, sorted by term
    sources: Array  # For each entry in turn, the places of its most quotable reviews.
    users: bytes  # The author of the review at each place. No answer may name them.

    @classmethod
    def from_bytes(cls, blob: bytes | memoryview) -> Self:
        size, sources = _HEAD.unpack_from(blob)
        middle = _HEAD.size + size * ENTRY.itemsize
        entries = np.frombuffer(blob, ENTRY, size, _HEAD.size)
        return cls(
            entries, np.frombuffer(blob, np.uint8, sources, middle), bytes(blob[middle + sources :])
        )

    def to_bytes(self) -> bytes:
        head = _HEAD.pack(len(self.entries), len(self.sources))
        return b"".join([head, self.entries.tobytes(), self.sources.tobytes(), self.users])

    def find(self, terms: Sequence[int]) -> Array:
        """The entry of each term, or zeros."""
        return look_up(self.entries["term"], self.entries, np.array(terms, np.uint32))

    def quotable(self, term: int) -> list[str]:
        """The authors of the reviews that say one of its terms best."""
        place, users = self.entries["term"].searchsorted(term), self.users.decode().split("\0")
        lengths = self.entries["reviewers"][: place + 1].clip(max=_SOURCES)
        start = int(lengths[:-1].sum())
        return [users[review] for review in self.sources[start : start + int(lengths[-1])]]


EMPTY = Document(np.empty(0, ENTRY), np.empty(0, np.uint8), b"")


@dataclass(frozen=True, slots=True)
class Windows:
    """The newest reviews of fewer than 2¹⁶ items, one item after another."""

    tokens: TokenTable
    forms: Forms
    ratings: Array
    users: Sequence[str]
    lengths: Array  # [items]


def documents_of(model: Model, windows: Windows, entries: Sequence[Item | None]) -> list[Document]:
    """One for each item, from its window and its catalogue entry."""
    said, listed = _said(model, windows), _listed(model, entries)
    keys, strengths, reviewers = (np.append(a, b) for a, b in zip(said[:3], listed, strict=True))
    order = np.argsort(keys, kind="stable")
    table = np.empty(len(keys), ENTRY)
    table["term"], table["strength"], table["reviewers"] = keys, strengths, reviewers
    table = table[order]
    starts = keys[order].searchsorted(np.arange(len(entries) + 1, dtype=np.uint64) << 32)
    source_starts = starts_of(table["reviewers"].clip(max=_SOURCES))[starts]
    bounds = (pairwise(own.tolist()) for own in (starts, source_starts, starts_of(windows.lengths)))
    return [
        Document(table[slice(*e)], said[3][slice(*s)], "\0".join(windows.users[slice(*u)]).encode())
        for e, s, u in zip(*bounds, strict=True)
    ]


def _said(model: Model, windows: Windows) -> tuple[Array, Array, Array, Array]:
    """The sorted keys (item and term), their strengths and reviewers, and the sources of all."""
    uses = Uses.of(windows.tokens, windows.forms)
    item = np.repeat(np.arange(len(windows.lengths)), windows.lengths)
    review, complains = uses.text, uses.in_complaint(model.opinion_reader.polarity.of(uses.clauses))
    flaws = _flaws(uses, model.scale.share(windows.ratings)[review], complains)
    # A use becomes one number: its item, term, review, flaws, and whether it is a pair.
    owners = item.astype(np.uint64) << 48 | rank_in_run(item).astype(np.uint64) << 8
    packed = np.sort((owners[review] | uses.term << 16 | flaws << 1 | uses.is_pair)[uses.is_real])
    packed = packed[_is_first(packed >> 8)]  # A review has one vote on a term.

    firsts = np.flatnonzero(_is_first(packed >> 16))
    keys, reviewers = packed[firsts] >> 16, np.diff(firsts, append=len(packed))
    place, flaws = (packed >> 8).astype(np.uint8), packed.astype(np.uint8) >> 1
    words = np.bincount(review[~uses.is_pair], minlength=len(item)).clip(min=_USUAL_WORDS)
    votes = np.sqrt(_USUAL_WORDS / words)[starts_of(windows.lengths)[packed >> 48] + place]
    votes[complains := flaws >= _COMPLAINT_FLAW] *= _COMPLAINT_VOTE
    group = np.repeat(np.arange(len(keys)), reviewers)
    is_pair = np.bincount(group, packed & 1, len(keys)) == reviewers
    support = np.bincount(group, votes, len(keys)).astype(float)
    disputed = np.flatnonzero(keys[1:] == keys[:-1] ^ DENIED)
    margin = support[disputed] - support[disputed + 1]
    support[disputed], support[disputed + 1] = margin, -margin
    keys[(2 * np.bincount(group, complains, len(keys)) > reviewers) & (keys & DENIED == 0)] |= (
        FAULTED
    )

    reviews = windows.lengths[keys >> 32]
    share = support * (1 - np.where(is_pair, _PAIR_DISCOUNT, _WORD_DISCOUNT) / reviewers)
    share = share.clip(min=0) / (reviews + _DAMPING)
    strengths = np.ceil(MAX_STRENGTH * share / (share + _HALF_SHARE))
    kept = (strengths > 0) & (~is_pair | (reviewers > 1) | (reviews <= _FEW_REVIEWS))
    kept[kept] = _are_strongest(keys[kept] >> 32, strengths[kept])

    ranked = np.sort((group << 16 | flaws.astype(np.int64) << 8 | place)[kept[group]])
    sources = ranked[rank_in_run(ranked >> 16) < _SOURCES].astype(np.uint8)
    return keys[kept], strengths[kept], reviewers[kept], sources


def _flaws(uses: Uses, stars: Array, complains: Array) -> Array:
    """How poor a quote each use would make. Only a complaint reaches `_COMPLAINT_FLAW`."""
    sentence = uses.clauses.sentence
    length = np.bincount(sentence)[sentence[uses.first]]
    flaws = 10 * (1 - stars.clip(0, 1)) + 6 * (length / _LONG_SENTENCE - 0.5).clip(0, 1.5)
    flaws += 8 * uses.is_hedged(sentence)
    return np.asarray(
        flaws + 4 * (length < _SHORT_SENTENCE) + _COMPLAINT_FLAW * complains, np.uint64
    )


def _are_strongest(item: Array, strengths: Array) -> Array:
    """Whether each term is among those that its item has room for."""
    kept = np.ones(len(item), bool)
    for crowded in np.flatnonzero(np.bincount(item.astype(np.int64)) > _MAX_TERMS):
        own = np.flatnonzero(item == crowded)
        kept[own[np.argsort(-strengths[own], kind="stable")[_MAX_TERMS:]]] = False
    return kept


def _listed(model: Model, entries: Sequence[Item | None]) -> tuple[Array, Array, Array]:
    """The sorted keys (item and term) of the catalogue, their strengths, and no reviewers."""
    texts, owners, titles = [], [], []
    for item, entry in enumerate(entries):
        if entry and (fields := list(_fields(entry))):
            prose = entry.description or entry.title or ""
            lang = likeliest_language(prose, model.config.languages)
            texts += [(text, lang) for text, _ in fields]
            owners += [item << 40 | strength for _, strength in fields]
            titles += [item << 40 | title_term(entry.title) << 8 | _TITLE] if entry.title else []
    packed = np.array(titles, np.uint64)
    if texts:
        tokens = tokenised(model.analyser, texts)
        rows, parts = np.array(owners, np.uint64), [packed]
        # A short text's language is a guess, so its words are also kept as they are spelled.
        for forms in (Forms.of(tokens.distinct, as_spelled=so) for so in (False, True)):
            for first, block in tokens.blocks():
                uses = Uses.of(block, forms)
                parts.append(rows[first + uses.text] | (uses.term ^ LISTED) << 8)
        packed = np.concatenate(parts)
    packed = np.sort(packed)[::-1]
    packed = packed[_is_first(packed >> 8)][::-1]
    return packed >> 8, packed.astype(np.uint8), np.zeros(len(packed), np.int64)


def _fields(entry: Item) -> Iterator[tuple[str, int]]:
    labels = [*entry.categories, entry.brand]
    attributes = [
        text
        for name, value in entry.attributes.items()
        for text in (value if isinstance(value, tuple) else [name if value is True else value])
        if isinstance(text, str)
    ]
    for text, strength in (
        (entry.title, _TITLE),
        ("; ".join(filter(None, labels)).replace(">", ";"), _LABEL),
        ("; ".join(attributes), _ATTRIBUTE),
        (entry.description, _DESCRIPTION),
    ):
        if text:
            yield text, strength


def _is_first(values: Array) -> Array:
    """Whether each value differs from the one before it."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]
