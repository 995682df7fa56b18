"""PGP's words as keywords for people, in the order and with the scores that PGP gave them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn.ranking.shopper import SEVERAL
from rgnn.text.masking import without_masks
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.quotes import Quoter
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


def screened_keywords(
    mentions: Mentions, screen: Screen, lang: str | None
) -> Iterator[tuple[Term, Keyword]]:
    """An item's keywords, but for those that one reviewer could have planted."""
    quoter = Quoter(mentions, screen, lang)
    for term in terms(mentions):
        found = keyword(term, mentions, quoter)
        if found.quote or _is_harmless(term, found.word, mentions, screen):
            yield term, found


def _is_harmless(term: Term, word: str, mentions: Mentions, screen: Screen) -> bool:
    """Only its sentence shows what "smith" is in "Maria Smith is a thief".

    So a word needs several of the item's reviewers, or a sentence that shoppers may read.
    """

    def allows(mention: int, text: str) -> bool:
        k, window = mentions.review[mention], mentions.window
        return screen.allows_quote(window.reviews[k], text, window.analyses[k].lang)

    _, firsts = np.unique(mentions.review[term.mentions], return_index=True)
    allowed = [m for m in term.mentions[firsts[:_REVIEWS_TRIED]].tolist() if allows(m, word)]
    return len(allowed) >= SEVERAL or any(
        allows(m, without_masks(excerpt(*mentions.place(m)).text)) for m in allowed
    )


def is_printable(term: Term, found: Keyword, mentions: Mentions, screen: Screen) -> bool:
    """Whether it may stand without a quote, in the language of the newest review that has it."""
    lang = mentions.window.analyses[mentions.review[term.mentions[0]]].lang
    return screen.allows_word(found.word, lang)


def keyword(term: Term, mentions: Mentions, quoter: Quoter) -> Keyword:
    encoding = mentions.window.encoding
    word = encoding.words[term.node]
    negated = term.is_mostly(mentions.negated)
    alike = term.mentions[mentions.negated[term.mentions] == negated]
    reviews, rating = mentions.holders(alike if negated else term.mentions)
    tone = mentions.tone(rating)
    return Keyword(
        mentions.after_previous(alike, word) if negated else word,
        float(encoding.encoded.scores[term.node]),
        int(encoding.encoded.layers[term.node]),
        reviews,
        rating,
        tone,
        quoter.best(alike, word, tone, rating, with_previous=negated),
    )
