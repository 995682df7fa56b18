"""Why a search found an item: what its reviews or its listing say, and a quote."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from importlib import resources
from typing import NamedTuple

from rgnn.model.runtime import Model
from rgnn.ranking.grounds import SearchKind
from rgnn_service.models.stamped_cache import StampedCache
from rgnn_service.opinions.phrasing import language_for, listed, number
from rgnn_service.opinions.quotes import Quote
from rgnn_service.recommend.reasons import MAX_QUOTED, Reason
from rgnn_service.screening import Screen
from rgnn_service.search.documents import Document
from rgnn_service.search.query import Query
from rgnn_service.search.quoting import Wanted, find_quotes
from rgnn_service.search.terms import FAULTED, LISTED
from rgnn_service.stores import Store

_TEMPLATES = tomllib.loads(
    resources.files(__package__).joinpath("sentences.toml").read_text("utf-8")
)
_MAX_NAMED = 3
_LEAST_SHARE = 0.15  # A word that weighs less than this beside the weightiest is not named.
_PHRASE = 3  # A pair is a phrase if one in so many of its rarer word's reviewers use it.
_CACHE_BYTES, _BYTES_A_QUOTE = 16_000_000, 1_200


class Match(NamedTuple):
    """A word or a pair of the query that an item's reviews, or its listing, have."""

    weight: float
    term: int
    name: str
    denied: bool
    reviewers: int
    words: frozenset[int]  # These are its places in the query.


class SearchReasons:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._quotes: StampedCache[tuple[Quote | None]] = StampedCache(_CACHE_BYTES)

    def __call__(
        self,
        model: Model,
        screen: Screen,
        query: Query,
        weights: Sequence[float],
        found: dict[str, tuple[int, Document]],
        asked: str | None,
    ) -> list[Reason]:
        """`found` has each pick's revision and document, and `weights` one for each wish."""
        lang = language_for(asked, [query.lang, *model.config.languages])
        grounds = {item: _ground(query, weights, document) for item, (_, document) in found.items()}
        asking = query.lang, *(term for wish in query.wishes for term in wish.terms)
        quotes, missing, stamps = {}, [], {}
        for item, (kind, matches) in list(grounds.items())[:MAX_QUOTED]:
            revision, document = found[item]
            stamps[item] = model.version, screen.stamp, revision
            if cached := self._quotes.get((item, asking), stamps[item]):
                [quotes[item]] = cached
            elif kind == "mentioned" and matches:
                missing.append(_wanted(item, document, matches))
        read = find_quotes(self._store, model, screen, query, missing)
        for item, *_ in missing:
            quotes[item] = read.get(item)
            self._quotes.put((item, asking), stamps[item], (quotes[item],), _BYTES_A_QUOTE)

        def reason(item: str, kind: SearchKind, matches: list[Match]) -> Reason:
            fit = [
                m for m in matches if kind == "catalogue" or screen.allows_word(m.name, query.lang)
            ]
            text = _sentence(kind, _named(fit), lang)
            return Reason(text, kind, lang, None, None, None, None, None, quotes.get(item))

        return [reason(item, *ground) for item, ground in grounds.items()]


def _ground(
    query: Query, weights: Sequence[float], document: Document
) -> tuple[SearchKind, list[Match]]:
    """Reviews are cited unless the listing answers more of the query than they do."""
    asked = [
        (wish, Match(weight, term, name, wish.denied, 0, frozenset(wish.words)))
        for wish, weight in zip(query.wishes, weights, strict=True)
        for term, name in wish.terms.items()
    ]
    terms = [match.term for _, match in asked]
    title, *entries = document.find([query.title, *terms, *(t ^ LISTED for t in terms)]).tolist()
    if title[1]:
        return "title", []
    said = [
        match._replace(reviewers=reviewers)
        for (wish, match), (_, _, reviewers) in zip(asked, entries, strict=False)
        if reviewers and not wish.banned
    ]
    in_listing = [match for (_, match), e in zip(asked, entries[len(asked) :], strict=True) if e[1]]

    def answered(matches: list[Match]) -> float:
        return sum(weights[word] for word in sorted({w for match in matches for w in match.words}))

    if answered(in_listing) > answered(said):
        return "catalogue", in_listing
    return "mentioned", said


def _wanted(item: str, document: Document, matches: Sequence[Match]) -> Wanted:
    # A denial weighs little in the ranking, but "no noise" is what its asker wants to read.
    most = max(match.weight for match in matches)
    matches = [m._replace(weight=2 * most) if m.denied else m for m in matches]
    promise: Counter[str] = Counter()
    for match in matches:
        for rank, user in enumerate(document.quotable(match.term)):
            promise[user] += round(1_000 * match.weight) - rank
    users = [user for user, _ in promise.most_common()]
    return Wanted(item, {match.term & ~FAULTED: match.weight for match in matches}, users)


def _named(matches: Sequence[Match]) -> list[Match]:
    """The weightiest that share no word, in the order of the query."""

    def precedence(match: Match) -> tuple[bool, float, int]:
        # A pair stands for its words where it is how they are often used, as in "mic stand".
        alone = [other.reviewers for other in matches if other.words < match.words]
        is_phrase = len(match.words) > 1 and _PHRASE * match.reviewers >= min(alone, default=0)
        return is_phrase, match.weight * (is_phrase or not alone), match.reviewers

    named: list[Match] = []
    least = _LEAST_SHARE * max((match.weight for match in matches), default=0)
    for match in sorted(matches, key=precedence, reverse=True):
        if match.weight >= least and not any(match.words & other.words for other in named):
            named.append(match)
    return sorted(named[:_MAX_NAMED], key=lambda match: min(match.words))


def _sentence(kind: SearchKind, named: Sequence[Match], lang: str) -> str:
    templates = _TEMPLATES[lang]
    words = [
        templates["quoted"].format(match.name)
        + (f" ({number(match.reviewers, lang)})" if match.reviewers else "")
        for match in named
    ]
    return str(templates[kind].format(words=listed(words, lang) if words else templates["unnamed"]))
