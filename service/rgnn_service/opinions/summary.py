"""Two or three sentences on what an item's reviewers say, from the templates of `summary.toml`."""

import tomllib
from collections import Counter
from importlib import resources
from math import ceil, sqrt
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rgnn.opinions.tally import Tally, verdict
from rgnn_service.opinions.descriptions import label_of
from rgnn_service.opinions.evidence import Evidence, OpinionQuoter
from rgnn_service.opinions.phrasing import language_for, listed, number, with_article
from rgnn_service.opinions.results import COMPLAINT, PRAISE

TEMPLATES = tomllib.loads(resources.files(__package__).joinpath("summary.toml").read_text("utf-8"))

_MOST_SENTENCES = 3
_ENOUGH_REVIEWS = 5
_MOST_NAMED = {"praise": 3, "mixed": 2, "complaints": 2}
_NOTABLE_SHARE = 0.02  # An aspect is worth a sentence if this share of the reviews agree on it.
_FEW_REVIEWS = 12  # Among more than these, a lone opinion is not.
# The first is the weight of one plain opinion of an aspect that is often judged. The second is
# enough where a reviewer states it outright, which is seldom misread.
_SURE_WEIGHT, _STATED_WEIGHT = 1.1, 0.75
# A lone opinion is in doubt if its stars say otherwise. These are shares of the scale.
_PRAISE_FROM, _COMPLAINT_UP_TO = 0.5, 0.75
_MANY_SHARE = 0.1
_PEER_SHARE = 0.4  # A sentence names no aspect with less than this of its first one's weight.
_QUOTES_TRIED = 5


class Summary(NamedTuple):
    text: str
    lang: str
    aspects: list[int]


class _Claim(NamedTuple):
    aspect: int
    reviewers: int
    weight: float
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
    judged_in = Counter(evidence.aspects[n].lang for n in evidence.votes.aspect.tolist())
    usual = [lang for lang, _ in judged_in.most_common()]
    lang = language_for(asked, [*usual, *evidence.model.config.languages])
    templates, read = TEMPLATES[lang], len(evidence.reviews)
    if rating is None:
        return Summary(templates["unreviewed"], lang, [])

    # Without an article, an aspect makes no sentence.
    own = {n for n in showable if evidence.aspects[n].lang == lang and evidence.aspects[n].article}
    sentences, named, speaker = [], list[int](), None
    for kind, found in _claims(evidence, tally, own, quoter).items():
        if claims := _distinct(_told_together(found, read), evidence)[: _MOST_NAMED[kind]]:
            subject = _subject(claims, reviews, read, speaker)
            speaker = claims[0].review if subject == "one" else None
            template = templates[kind] if kind == "mixed" else templates[kind][subject]
            aspects = [evidence.aspects[claim.aspect] for claim in claims]
            plain, governed = (
                listed([with_article(aspect, preposition) for aspect in aspects], lang)
                for preposition in ("", templates.get("preposition", ""))
            )
            sentences.append(template.format(aspects=plain, of_aspects=governed))
            named += [claim.aspect for claim in claims]
    if not sentences:
        is_foreign = bool(usual) and lang not in usual
        sentences.append(templates["foreign"] if is_foreign else _usual(evidence, reviews, lang))
    if len(sentences) < _MOST_SENTENCES:
        template = templates["rated_once" if reviews == 1 else "rated"]
        top = evidence.model.scale.high
        sentences.insert(0, _filled(template, lang, rating=rating, top=top, reviews=reviews))
    return Summary(" ".join(sentences), lang, named)


def _usual(evidence: Evidence, reviews: int, lang: str) -> str:
    """With nothing sure to say of any aspect, the ratings still say something."""
    read, counts = len(evidence.reviews), Counter(evidence.ratings.tolist())
    rating, count = max(counts.items(), key=itemgetter(1, 0), default=(0, 0))
    if reviews < _ENOUGH_REVIEWS or read < 2:
        return str(TEMPLATES[lang]["early"])
    if 2 * count <= read:
        template = TEMPLATES[lang]["spread"]["latest" if read < reviews else "all"]
        return _filled(template, lang, low=min(counts), high=max(counts), read=read)
    template = TEMPLATES[lang]["usual"][
        "latest" if read < reviews else "some" if count < read else "all"
    ]
    return _filled(template, lang, rating=rating, count=count, read=read)


def _filled(template: str, lang: str, **numbers: float) -> str:
    return template.format_map({name: number(value, lang) for name, value in numbers.items()})


def _claims(
    evidence: Evidence, tally: Tally, among: set[int], quoter: OpinionQuoter
) -> dict[str, list[_Claim]]:
    """For each sentence, what it could say, the chief first. Each claim has a quote to show."""
    read = len(evidence.reviews)
    least = max(ceil(_NOTABLE_SHARE * read), 1 if read <= _FEW_REVIEWS else 2)

    def claim(place: int, tone: int) -> _Claim | None:
        """The summary speaks in the shop's own voice, so it wants more than a list does."""
        aspect, side = int(tally.aspect[place]), int(tone == COMPLAINT)
        reviewers = int((tally.praise, tally.complaints)[side][place])
        weight = float(tally.weights[place, side])
        if reviewers < least or aspect not in among:
            return None
        rows = evidence.rows(aspect, tone)[:_QUOTES_TRIED]
        labels = [label for r in rows if (label := label_of(evidence, r))]
        needed = _STATED_WEIGHT if any(label.is_stated for label in labels) else _SURE_WEIGHT
        is_plain = labels or evidence.aspects[aspect].is_fault
        if not is_plain or weight < needed * sqrt(reviewers):
            return None
        if (row := next(filter(quoter.allowed, rows), None)) is None:
            return None
        review = int(evidence.opinions.review[row])
        liking = evidence.model.scale.share(float(evidence.ratings[review]))
        is_at_odds = liking < _PRAISE_FROM if tone == PRAISE else liking > _COMPLAINT_UP_TO
        return None if reviewers == 1 and is_at_odds else _Claim(aspect, reviewers, weight, review)

    claims: dict[str, list[_Claim]] = {kind: [] for kind in _MOST_NAMED}
    verdicts = list(map(verdict, tally.praise.tolist(), tally.complaints.tolist()))
    is_fault = np.array([evidence.aspects[a].is_fault for a in tally.aspect.tolist()], bool)
    for place in tally.ranked(PRAISE).tolist():
        if verdicts[place] == "praised" and not is_fault[place] and (found := claim(place, PRAISE)):
            claims["praise"].append(found)
    for place in tally.ranked(COMPLAINT).tolist():
        if verdicts[place] == "praised" or not (found := claim(place, COMPLAINT)):
            continue
        if verdicts[place] == "criticised" or is_fault[place]:  # No opinion favours noise.
            claims["complaints"].append(found)
        elif other := claim(place, PRAISE):
            claims["mixed"].append(found._replace(reviewers=found.reviewers + other.reviewers))
    return claims


def _told_together(claims: list[_Claim], read: int) -> list[_Claim]:
    """Those of many reviewers, or else of several, or else of one, so that one subject fits all."""
    claims = [claim for claim in claims if claim.weight >= _PEER_SHARE * claims[0].weight]
    shared = [claim for claim in claims if claim.reviewers > 1]
    common = [claim for claim in shared if claim.reviewers >= _MANY_SHARE * read]
    return common or shared or [claim for claim in claims if claim.review == claims[0].review]


def _distinct(claims: list[_Claim], evidence: Evidence) -> list[_Claim]:
    """One sentence does not name both "the breakfast" and "the breakfast buffet"."""
    names = [set(evidence.aspects[claim.aspect].name.split()) for claim in claims]
    return [
        claim
        for n, claim in enumerate(claims)
        if not any(names[n] <= earlier or earlier <= names[n] for earlier in names[:n])
    ]


def _subject(claims: list[_Claim], reviews: int, read: int, speaker: int | None) -> str:
    """`speaker` is the review of the sentence before, if that was one reviewer's."""
    fewest = min(claim.reviewers for claim in claims)
    if fewest > 1:
        return "many" if fewest >= _MANY_SHARE * read else "some"
    if reviews == 1:
        return "only"
    return "one" if speaker is None else "same" if speaker == claims[0].review else "another"
