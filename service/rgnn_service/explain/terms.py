"""PGP's words as keywords for people, in the order and with the scores that PGP gave them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from rgnn.arrays import Array, is_first
from rgnn.batches import batched
from rgnn.ranking.shopper import SEVERAL
from rgnn.text.masking import without_masks
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.quotes import Quoter, Wanted
from rgnn_service.explain.results import Keyword
from rgnn_service.opinions.excerpts import excerpt
from rgnn_service.screening import Screen

_REVIEWS_TRIED = 10


@dataclass(frozen=True, slots=True)
class Term:
    """A node of the graph, with the mentions of its word."""

    node: int
    key: int
    mentions: Array

    def is_mostly(self, marked: Array) -> bool:
        """`marked` has an entry for each mention of the window."""
        return bool(2 * np.count_nonzero(marked[self.mentions]) > len(self.mentions))


def terms(mentions: Mentions) -> list[Term]:
    """The graph's words but its negators, by first-layer score."""
    encoding = mentions.window.encoding
    nodes = encoding.graphs.nodes
    order = np.argsort(-encoding.encoded.scores, kind="stable")
    words, keys = nodes["word"].tolist(), mentions.corpus.keys[nodes["word"]].tolist()
    kept = order[~nodes["negator"][order]].tolist()
    return [Term(n, keys[n], mentions.of(words[n])) for n in kept]


def keywords(found: Sequence[Term], mentions: Mentions, quoter: Quoter) -> list[Keyword]:
    unquoted = [_keyword(term, mentions, quoter) for term in found]
    quotes = quoter.best([wanted for _, wanted in unquoted])
    return [replace(word, quote=q) for (word, _), q in zip(unquoted, quotes, strict=True)]


def screened_keywords(
    mentions: Mentions, screen: Screen, lang: str | None, at_once: int
) -> Iterator[tuple[Term, Keyword]]:
    """An item's keywords, but for those that one reviewer could have planted."""
    quoter = Quoter(mentions, screen, lang)
    for batch in batched(terms(mentions), at_once):
        for term, found in zip(batch, keywords(batch, mentions, quoter), strict=True):
            if found.quote or is_harmless(term, found.word, mentions, screen):
                yield term, found


def is_harmless(term: Term, word: str, mentions: Mentions, screen: Screen) -> bool:
    """Only its sentence shows what "smith" is in "Maria Smith is a thief".

    So a word needs several of the item's reviewers, or a sentence that shoppers may read.
    """

    def allows(mention: int, text: str) -> bool:
        k, reviews = int(mentions.review[mention]), mentions.reviews
        return screen.allows_quote(reviews.without_text(k), text, reviews.langs[k])

    firsts = term.mentions[is_first(mentions.review[term.mentions])][:_REVIEWS_TRIED]
    allowed = list(islice((m for m in firsts.tolist() if allows(m, word)), SEVERAL))
    return len(allowed) == SEVERAL or any(
        allows(m, without_masks(excerpt(*mentions.place(m)).text)) for m in allowed
    )


def is_printable(term: Term, found: Keyword, mentions: Mentions, screen: Screen) -> bool:
    """Whether it may stand without a quote, in the language of the newest review that has it."""
    return screen.allows_word(found.word, mentions.reviews.langs[mentions.review[term.mentions[0]]])


def _keyword(term: Term, mentions: Mentions, quoter: Quoter) -> tuple[Keyword, Wanted]:
    encoding = mentions.window.encoding
    word = encoding.words[term.node]
    negated = term.is_mostly(mentions.negated)
    alike = term.mentions[mentions.negated[term.mentions] == negated]
    reviews, rating = mentions.holders(alike if negated else term.mentions)
    tone = mentions.tone(rating)
    unquoted = Keyword(
        mentions.after_previous(alike, word) if negated else word,
        float(encoding.encoded.scores[term.node]),
        int(encoding.encoded.layers[term.node]),
        reviews,
        rating,
        tone,
        None,
    )
    return unquoted, quoter.wanted(alike, word, tone, rating, with_previous=negated)
