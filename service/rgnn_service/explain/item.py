"""All that an item's page shows of its reviews."""

from itertools import islice

from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.results import ItemSummary, Keyword, Tone
from rgnn_service.explain.terms import is_printable, screened_keywords
from rgnn_service.opinions.evidence import Evidence
from rgnn_service.opinions.item_opinions import ItemOpinions
from rgnn_service.opinions.results import Opinion
from rgnn_service.screening import Screen


def item_summary(
    item: str,
    mentions: Mentions,
    screen: Screen,
    reviews: int,
    rating: float | None,
    k: int,
    lang: str | None,
) -> ItemSummary:
    """It lacks the item's entry, which may change while the rest is remembered."""
    model = mentions.model
    said = ItemOpinions.of(
        Evidence.of(model, mentions.reviews.all()), screen, reviews, rating, k, lang
    )
    screened = screened_keywords(mentions, screen, lang, k)
    found = (word for term, word in screened if is_printable(term, word, mentions, screen))
    if model.opinion_reader.aspects:
        keywords, praise, complaints = tuple(islice(found, k)), said.praise, said.complaints
    else:
        keywords = tuple(found)
        praise, complaints = _plain(keywords, "praise")[:k], _plain(keywords, "complaint")[:k]
    return ItemSummary(
        *(item, model.version, True, reviews, rating, len(mentions.ratings), keywords[:k]),
        *(praise, complaints, said.summary, said.summary_lang, said.aspects),
    )


def unread_summary(item: str, reviews: int, rating: float | None) -> ItemSummary:
    """What can be said before there is a model to read the reviews."""
    return ItemSummary(item, None, True, reviews, rating, 0, (), (), (), "", "en", ())


def _plain(keywords: tuple[Keyword, ...], tone: Tone) -> tuple[Opinion, ...]:
    """A model that knows no aspects has only its keywords, and their reviews' ratings."""
    return tuple(
        Opinion(found.word, found.reviews, found.rating, found.quote, None)
        for found in keywords
        if found.tone == tone and found.quote
    )
