"""Naming an aspect as its reviewers do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

from rgnn.arrays import Array
from rgnn.opinions.aspects import Aspect, Mentions
from rgnn.text.cues import Cue, grammar
from rgnn.text.tokens import Token
from rgnn_training.opinions.sample import Sample


def name_aspect(sample: Sample, mentions: Mentions, judged: Array) -> Aspect:
    """An aspect in its commonest spelling where it is `judged`: "thin walls" are not "the wall"."""
    clauses, tokens = sample.clauses, sample.clauses.tokens
    spans = zip(mentions.first.tolist(), mentions.last.tolist(), strict=True)
    found = {a: [tokens.distinct[f] for f in tokens.forms[a : b + 1].tolist()] for a, b in spans}
    spelling = _commonest(map(_spelled, compress(found.values(), judged)))
    found = {first: words for first, words in found.items() if _spelled(words) == spelling}
    first, words = next(iter(found.items()))
    language = grammar(words[0].lang)

    name = _commonest(language.space.join(w.written for w in own) for own in found.values())
    if language.named_by_lemma and len(words) == 1:
        name = words[0].lemma
    elif not language.nouns_capitalised:  # "TV" and "WiFi" keep their capitals.
        name = " ".join(word.lower() if word[1:].islower() else word for word in name.split())
    articles = [
        start - 1
        for start in found
        if not tokens.opens[start] and clauses.cues[start - 1] & Cue.ARTICLE
    ]
    # An article that opens a sentence is in the nominative, unlike that of "mit der Qualität".
    articles = [place for place in articles if tokens.opens[place]] or articles
    article = _commonest(tokens.distinct[tokens.forms[place]].spelling for place in articles)
    is_head_first = clauses.cues[first] & Cue.HEAD_FIRST or len(words) > 2
    head = tokens.records[tokens.forms[first if is_head_first else first + len(words) - 1]]
    is_fault = bool(head["cues"] & Cue.FAULT)
    return Aspect(
        name, "l'" if article == "l" else article, words[0].lang, int(head["key"]), is_fault
    )


def _commonest(texts: Iterable[str]) -> str:
    return next((text for text, _ in Counter(texts).most_common(1)), "")


def _spelled(words: Sequence[Token]) -> str:
    return grammar(words[0].lang).space.join(word.spelling for word in words)
