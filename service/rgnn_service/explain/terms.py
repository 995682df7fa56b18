"""PGP's words, tidied for people. Tidying merges and drops, and never reorders or rescores."""

from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn_service.explain.fillers import FUNCTION_WORDS
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.plurals import singulars, unaccented
from rgnn_service.explain.quotes import Quoter
from rgnn_service.explain.results import Keyword

_NO_STRESS = str.maketrans("áéíóú", "aeiou")  # "pelicula" is "película" in a hurry


@dataclass(frozen=True, slots=True)
class Term:
    """One word in all its forms. The first of its nodes has the best score, and names it."""

    nodes: list[int]
    mentions: Array

    def is_mostly(self, marked: Array) -> bool:
        """`marked` has an entry for each mention of the window."""
        return bool(2 * np.count_nonzero(marked[self.mentions]) > len(self.mentions))


def terms(mentions: Mentions) -> list[Term]:
    """The graph's words but its negators and function words, by first-layer score."""
    encoding = mentions.reading.encoding
    nodes = encoding.graphs.nodes
    order = np.argsort(-encoding.encoded.scores, kind="stable")
    order = order[~nodes["negator"][order]]
    words = nodes["word"].tolist()
    langs = [mentions.language(mentions.of([words[node]])) for node in order.tolist()]
    groups = [order[group].tolist() for group in _forms(encoding.words[order].tolist(), langs)]
    found = (Term(group, mentions.of([words[node] for node in group])) for group in groups)
    grammar = mentions.listed(FUNCTION_WORDS)
    return [term for term in found if not term.is_mostly(grammar)]


def _forms(words: list[str], langs: list[str]) -> list[list[int]]:
    """The words' places, with each word's plural and spellings together, in order of appearance."""
    places = {unaccented(word): place for place, word in reversed(list(enumerate(words)))}
    groups: dict[str, list[int]] = {}
    for place, (word, lang) in enumerate(zip(words, langs, strict=True)):
        singular = next((places[s] for s in singulars(word, lang) if s in places), place)
        spelling = words[singular].translate(_NO_STRESS if langs[singular] == "es" else {})
        groups.setdefault(spelling, []).append(place)
    return list(groups.values())


def keyword(term: Term, mentions: Mentions, quoter: Quoter) -> Keyword:
    encoding, node = mentions.reading.encoding, term.nodes[0]
    word = shown = _best_spelling([encoding.words[n] for n in term.nodes])
    negated = term.is_mostly(mentions.negated)
    alike = term.mentions[mentions.negated[term.mentions] == negated]
    if negated:
        shown = f"{mentions.usual_negator(alike)} {word}"
    reviews, rating = mentions.holders(alike if negated else term.mentions)
    tone = mentions.tone(rating)
    return Keyword(
        shown,
        float(encoding.encoded.scores[node]),
        int(max(encoding.encoded.layers[n] for n in term.nodes)),
        reviews,
        rating,
        tone,
        quoter.best(alike, word, tone, rating, with_previous=negated),
    )


def _best_spelling(forms: list[str]) -> str:
    """The first form, with its accents if any reviewer wrote them."""
    return next((w for w in forms[1:] if w.translate(_NO_STRESS) == forms[0]), forms[0])
