"""PGP's words as keywords for people, in the order and with the scores that PGP gave them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.quotes import Quoter
from rgnn_service.explain.results import Keyword
from rgnn_service.screening import Screen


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


def showable(found: list[Term], mentions: Mentions, screen: Screen) -> Iterator[Term]:
    """Those that shoppers may see, judged in the language of the newest review that has them."""
    window = mentions.window
    for term in found:
        lang = window.analyses[mentions.review[term.mentions[0]]].lang
        if screen.allows_word(window.encoding.words[term.node], lang):
            yield term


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
