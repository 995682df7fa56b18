"""The terms of the shop's own catalogue entries. A term is as strong as its best field."""

from collections.abc import Iterator, Sequence

import numpy as np

from rgnn.arrays import Array, is_first
from rgnn.batches import batched
from rgnn.item import Item
from rgnn.model.runtime import Model
from rgnn.opinions.clauses import Clauses
from rgnn.text.language import Chances
from rgnn_service.search.terms import LISTED, MAX_STRENGTH, Forms, Uses, title_term, tokenised

_TITLE, _LABEL, _ATTRIBUTE, _DESCRIPTION = MAX_STRENGTH, 115, 85, 60
_ENTRIES_A_BATCH = 1_000


def listed_terms(model: Model, entries: Sequence[Item | None]) -> tuple[Array, Array]:
    """The sorted keys, which have the item above the term's 32 bits, and their strengths."""
    texts, owners, titles = [], [], []
    listed = ((item, e, own) for item, e in enumerate(entries) if e and (own := list(_fields(e))))
    for batch in batched(listed, _ENTRIES_A_BATCH):
        chances = Chances([entry.description or entry.title or "" for _, entry, _ in batch])
        for k, (item, entry, fields) in enumerate(batch):
            lang = chances.likeliest(k, model.config.languages)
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
                uses = Uses.of(Clauses(block), forms)
                parts.append(rows[first + uses.text] | (uses.term ^ LISTED) << 8)
        packed = np.concatenate(parts)
    packed = np.sort(packed)[::-1]
    packed = packed[is_first(packed >> 8)][::-1]
    return packed >> 8, packed.astype(np.uint8)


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
