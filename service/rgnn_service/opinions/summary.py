"""Two or three sentences on what an item's reviewers say, from the templates of `summary.toml`."""

import tomllib
from collections import Counter
from importlib import resources
from math import ceil
from typing import NamedTuple

import numpy as np

from rgnn.opinions.tally import Tally, verdict
from rgnn_service.opinions.evidence import Evidence, OpinionQuoter
from rgnn_service.opinions.phrasing import language_for, listed, number, with_article
from rgnn_service.opinions.results import COMPLAINT, PRAISE

TEMPLATES = tomllib.loads(resources.files(__package__).joinpath("summary.toml").read_text("utf-8"))

_MOST_SENTENCES = 3
_ENOUGH_REVIEWS = 5
_MOST_NAMED = {"praise": 3, "mixed": 2, "complaints": 2}
_NOTABLE_SHARE = 0.02  # An aspect is worth a sentence if this share of the reviews agree on it.
_MANY_SHARE = 0.1
_QUOTES_TRIED = 5


class Summary(NamedTuple):
    text: str
    lang: str
    aspects: list[int]


class _Claim(NamedTuple):
    aspect: int
    reviewers: int
    review: int  # It is the one that says it best.


def summarise(
    evidence: Evidence,
    tally: Tally,
    showable: set[int],
    quoter: OpinionQuoter,
    reviews: int,
    rating: float | None,
    asked: str | None,
) -> Summary:
    """`reviews` and `rating` are of all the item's reviews, and not only of the evidence."""
    written_in = Counter(analysis.lang for analysis in evidence.analyses if analysis.tokens)
    usual = [lang for lang, _ in written_in.most_common()]
    lang = language_for(asked, [*usual, *evidence.model.config.languages])
    templates = TEMPLATES[lang]
    if rating is None:
        return Summary(templates["unreviewed"], lang, [])

    own = {aspect for aspect in showable if evidence.aspects[aspect].lang == lang}
    sentences, named = [], []
    for kind, found in _claims(evidence, tally, own, quoter).items():
        if claims := _told_together(found)[: _MOST_NAMED[kind]]:
            template = templates[kind]
            if kind != "mixed":
                template = template[_how_many(claims, reviews, len(evidence.reviews))]
            aspects = [evidence.aspects[claim.aspect] for claim in claims]
            plain, governed = (
                listed([with_article(aspect, preposition) for aspect in aspects], lang)
                for preposition in ("", templates.get("preposition", ""))
            )
            sentences.append(template.format(aspects=plain, of_aspects=governed))
            named += [claim.aspect for claim in claims]
    if not sentences and reviews < _ENOUGH_REVIEWS:
        sentences.append(templates["early"])
    elif not sentences and evidence.aspects:
        is_foreign = any(evidence.aspects[n].lang != lang for n in tally.aspect.tolist())
        sentences.append(templates["foreign" if is_foreign else "nothing"])
    if len(sentences) < _MOST_SENTENCES:
        numbers = {"rating": rating, "top": evidence.model.scale.high, "reviews": reviews}
        template = templates["rated_once" if reviews == 1 else "rated"]
        sentences.insert(0, template.format_map({k: number(v, lang) for k, v in numbers.items()}))
    return Summary(" ".join(sentences), lang, named)


def _claims(
    evidence: Evidence, tally: Tally, among: set[int], quoter: OpinionQuoter
) -> dict[str, list[_Claim]]:
    """For each sentence, what it could say, the chief first. Each claim has a quote to show."""
    least = ceil(_NOTABLE_SHARE * len(evidence.reviews))

    def claim(place: int, tone: int) -> _Claim | None:
        aspect = int(tally.aspect[place])
        reviewers = int((tally.praise if tone == PRAISE else tally.complaints)[place])
        if reviewers < least or aspect not in among:
            return None
        row = next(filter(quoter.allowed, evidence.rows(aspect, tone)[:_QUOTES_TRIED]), None)
        # A lone opinion must be plain to be repeated in the shop's own voice.
        if row is None or (reviewers == 1 and evidence.opinions.judged[row, 0] < 0):
            return None
        return _Claim(aspect, reviewers, int(evidence.opinions.review[row]))

    claims: dict[str, list[_Claim]] = {kind: [] for kind in _MOST_NAMED}
    verdicts = list(map(verdict, tally.praise.tolist(), tally.complaints.tolist()))
    is_fault = np.array([evidence.aspects[a].is_fault for a in tally.aspect.tolist()], bool)
    for place in tally.ranked(PRAISE).tolist():
        if verdicts[place] == "praised" and not is_fault[place] and (found := claim(place, PRAISE)):
            claims["praise"].append(found)
    for place in tally.ranked(COMPLAINT).tolist():
        if verdicts[place] == "praised" or not (found := claim(place, COMPLAINT)):
            continue
        if verdicts[place] == "criticised":
            claims["complaints"].append(found)
        elif other := claim(place, PRAISE):
            claims["mixed"].append(found._replace(reviewers=found.reviewers + other.reviewers))
    return claims


def _told_together(claims: list[_Claim]) -> list[_Claim]:
    """Those that several reviewers make, or else one reviewer's, so that one subject fits all."""
    shared = [claim for claim in claims if claim.reviewers > 1]
    return shared or [claim for claim in claims if claim.review == claims[0].review]


def _how_many(claims: list[_Claim], reviews: int, read: int) -> str:
    fewest = min(claim.reviewers for claim in claims)
    if fewest == 1:
        return "only" if reviews == 1 else "one"
    return "many" if fewest >= _MANY_SHARE * read else "some"
