"""Finding aspects: the nouns, and names of two words, that several reviewers judge."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rgnn.arrays import Array, starts_of
from rgnn.opinions.aspects import Aspect, AspectIndex, Mentions, word_pairs
from rgnn.opinions.attachment import attach
from rgnn.opinions.clauses import FUNCTION
from rgnn.opinions.polarity import Polarity
from rgnn.opinions.terms import paired
from rgnn.text.cues import MILD, Cue, grammar
from rgnn.text.tokens import Token
from rgnn_training.opinions.grammar import stands_as_noun
from rgnn_training.opinions.sample import SEVERAL, Sample, count_reviewers

_NOUN_SHARE = 0.3
_ITEM_SHARE = 0.1  # A noun that follows "this" so often is the item itself.
_NAME_SHARE = 0.5
_COHESION = 0.25  # A pair must hold this share of the uses of one of its words.
_JUDGED_SHARE, _JUDGES = 0.1, 2
_DAMPING = 5
_NAMED_FROM = 200  # So many mentions are enough to tell an aspect's usual spelling.


def learn_aspects(sample: Sample, polarity: Polarity) -> tuple[list[Aspect], AspectIndex]:
    clauses = sample.clauses
    adjective = polarity.describes(clauses)
    terms = _candidates(sample, adjective)
    mentions = AspectIndex(terms, np.zeros(len(terms))).find(clauses)

    words, strength = attach(clauses, mentions), np.abs(polarity.of(clauses))
    judges = (words.distance <= 1) & (adjective & (strength >= MILD))[words.token]
    judged = np.bincount(words.mention, judges, len(mentions.last)) > 0
    judged |= clauses.tokens.column("polarity")[mentions.last, 0] <= -2 * MILD
    uses = np.bincount(mentions.aspect, minlength=len(terms))
    salience = np.bincount(mentions.aspect, judged, len(terms)) / (uses + _DAMPING)
    authors = sample.author[mentions.last]
    kept = np.flatnonzero(
        (salience >= _JUDGED_SHARE)
        & (count_reviewers(mentions.aspect, authors, len(terms)) >= SEVERAL)
        & (count_reviewers(mentions.aspect[judged], authors[judged], len(terms)) >= _JUDGES)
    )

    order, starts = np.argsort(mentions.aspect, kind="stable"), starts_of(uses)
    rows = (order[starts[k] : starts[k + 1]][:_NAMED_FROM] for k in kept)
    aspects = [_describe(sample, Mentions(*(column[r] for column in mentions))) for r in rows]
    return aspects, AspectIndex(terms[kept], salience[kept].astype(np.float32))


def _candidates(sample: Sample, adjective: Array) -> Array:
    """The sorted terms of the nouns, and of the pairs of words that make one name."""
    clauses, tokens = sample.clauses, sample.clauses.tokens
    as_noun = stands_as_noun(sample, adjective)
    praises = tokens.column("polarity")[:, 0] > 0
    unfit = adjective | clauses.has(Cue.NO_NOUN | FUNCTION) | praises
    is_noun = (sample.share(as_noun) >= _NOUN_SHARE) & (sample.share(unfit, 0.1) < 0.5)
    is_item = sample.share(clauses.follows(clauses.has(Cue.DEMONSTRATIVE))) >= _ITEM_SHARE
    is_vague = sample.share(clauses.has(Cue.VAGUE)) > 0
    is_name = _is_name(sample)
    singles = is_noun & ~is_item & ~is_vague & ~is_name & (sample.reviewers >= SEVERAL)

    left, right = word_pairs(clauses)
    head = np.where(clauses.has(Cue.HEAD_FIRST)[left] | (right - left > 1), left, right)
    judges = tokens.column("polarity")[:, 0] != 0
    plain = ~clauses.has(FUNCTION) & ~judges & ~(is_name | is_item)[sample.term]
    fits = is_noun[sample.term[head]] & plain[left] & plain[right]
    fits &= ~adjective[left] & (clauses.has(Cue.KEYWORD)[left] | as_noun[right])
    left, right = left[fits], right[fits]
    a, b = sample.term[left], sample.term[right]
    pairs, first, pair, uses = np.unique(paired(sample.terms[a], sample.terms[b]), True, True, True)
    rarer = np.minimum(sample.uses[a], sample.uses[b])[first]
    is_phrase = np.bincount(pair, as_noun[right] | as_noun[left], len(pairs)) >= _NOUN_SHARE * uses
    cohesive = (uses >= _COHESION * (rarer + _DAMPING)) & is_phrase
    cohesive &= count_reviewers(pair, sample.author[left], len(pairs)) >= SEVERAL
    return np.union1d(sample.terms[singles], pairs[cohesive])


def _is_name(sample: Sample) -> Array:
    """[terms]: it has a capital in mid-sentence, and is no abbreviation such as "TV"."""
    tokens = sample.clauses.tokens
    titled = np.array([_is_titled(token) for token in tokens.distinct], bool)[tokens.forms]
    within = sample.clauses.follows(~sample.clauses.has(Cue.CAPITALISED | Cue.MARK))
    return np.asarray(sample.share(titled & within) > _NAME_SHARE * sample.share(within))


def _is_titled(token: Token) -> bool:
    return token.written.istitle() and not grammar(token.lang).nouns_capitalised


def _describe(sample: Sample, mentions: Mentions) -> Aspect:
    """An aspect in the spelling, and with the article, that most of its mentions have."""
    clauses, tokens = sample.clauses, sample.clauses.tokens
    spans = zip(mentions.first.tolist(), mentions.last.tolist(), strict=True)
    found = [(a, [tokens.distinct[f] for f in tokens.forms[a : b + 1].tolist()]) for a, b in spans]
    spelling = Counter(_spelled(words) for _, words in found).most_common(1)[0][0]
    found = [(first, words) for first, words in found if _spelled(words) == spelling]
    first, words = found[0]
    language = grammar(words[0].lang)

    written = Counter(language.space.join(word.written for word in own) for _, own in found)
    name = written.most_common(1)[0][0]
    if not language.nouns_capitalised and name[1:] == name[1:].lower():
        name = spelling
    articles = Counter(
        tokens.distinct[tokens.forms[first - 1]].spelling
        for first, _ in found
        if not tokens.opens[first] and clauses.cues[first - 1] & Cue.ARTICLE
    )
    article = articles.most_common(1)[0][0] if articles else ""
    is_elided = article == "l"
    head = (
        first if clauses.cues[first] & Cue.HEAD_FIRST or len(words) > 2 else first + len(words) - 1
    )
    record = tokens.records[tokens.forms[head]]
    is_fault = bool(record["polarity"][0] < 0)
    return Aspect(name, article + "'" * is_elided, words[0].lang, int(record["key"]), is_fault)


def _spelled(words: Sequence[Token]) -> str:
    return grammar(words[0].lang).space.join(word.spelling for word in words)
