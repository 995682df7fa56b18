"""One answer, from the mentions that the store holds now. A process keeps nothing between two."""

import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

from rgnn.errors import InvalidInputError
from rgnn.filters import ItemFilter
from rgnn.item import MAX_LABEL_LENGTH
from rgnn.model.runtime import Model
from rgnn.progress import Progress
from rgnn.review import check_count, check_day, check_text
from rgnn_service.insights.bursts import bursts, overlaps
from rgnn_service.insights.cache import MentionCache
from rgnn_service.insights.catalogue import passing, titles
from rgnn_service.insights.counts import VoteCounts, complaint_periods
from rgnn_service.insights.days import LAST_DAY, NO_DAY, date_of, last_credible_day, number_of
from rgnn_service.insights.evidence import EvidenceFinder, topic_of
from rgnn_service.insights.mentions import (
    FIRST_WORD,
    Mentions,
    aspect_of,
    reads_opinions,
    vote_term,
)
from rgnn_service.insights.results import (
    AspectComplaints,
    AspectInsight,
    CriticisedItem,
    Insights,
    ItemCounts,
    PeriodComplaints,
    RisingComplaint,
)
from rgnn_service.insights.rising import Rise, rising
from rgnn_service.models.derived import ModelReplaced
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.screening import Screen, Screens
from rgnn_service.stores import Store

MAX_LISTED = 100
WITHHELD = "[withheld]"


@dataclass(frozen=True, slots=True)
class Scope:
    """Which reviews to count, both days included, and how many entries a list has."""

    since: date | None
    until: date | None
    item: str | None
    category: str | None
    k: int
    screened: bool
    """Whether names and topics must be fit for shoppers, as quotes always are."""

    def __post_init__(self) -> None:
        check_count("k", self.k, 1, MAX_LISTED)
        check_day("since", self.since)
        check_day("until", self.until)
        if self.since and self.until and self.since > self.until:
            raise InvalidInputError("since", "is after until; give the earlier day first")

    def items(self, store: Store) -> list[str]:
        items = store.reviews.search("item", "", sys.maxsize) if self.item is None else [self.item]
        if self.category is None:
            return items
        return list(passing(store, items, _in_category(self.category)))


def _in_category(category: str) -> ItemFilter:
    check_text("category", category, MAX_LABEL_LENGTH)
    try:
        return ItemFilter.of({"category": category})
    except InvalidInputError:
        raise InvalidInputError("category", "is empty; give a name, or leave it out") from None


class Analyst:
    def __init__(self, store: Store, profiles: ProfileCache, screens: Screens) -> None:
        self._store, self._profiles, self._screens = store, profiles, screens

    def insights(self, scope: Scope, progress: Progress) -> Insights:
        while True:
            with suppress(ModelReplaced):
                return self._answer(self._profiles.model(), scope, progress)

    def _answer(self, model: Model, scope: Scope, progress: Progress) -> Insights:
        answer = Insights(model.version, scope.item, scope.category, scope.since, scope.until)
        if not reads_opinions(model):
            advice = f"Model {model.version} predates insights, so they need a new training"
            return replace(answer, advice=f"{advice}: run `rgnn train`.")
        items = scope.items(self._store)
        mentions = Mentions.of(MentionCache(self._store, model).read(items, progress))
        votes = mentions.where(mentions.terms < FIRST_WORD)

        tomorrow = last_credible_day(self._store.now())
        first = max(number_of(scope.since) if scope.since else NO_DAY, NO_DAY + 1)
        last = min(number_of(scope.until) if scope.until else LAST_DAY, tomorrow)
        counted = votes.between(first, last) if scope.since or scope.until else votes
        counts = VoteCounts(counted, len(model.opinion_reader.aspects), tomorrow)
        mentions, votes = (own.between(NO_DAY + 1, last) for own in (mentions, votes))
        latest, rises = rising(mentions, votes, model.vocabulary)

        def periods(rise: Rise) -> list[PeriodComplaints]:
            place = None if rise.item is None else mentions.items.index(rise.item)
            among = votes if place is None else mentions.of_item(place)
            return complaint_periods(among, rise.terms[0], last)

        writer = _EntryWriter(self._store, model, self._screens.current(model), scope.screened)
        found = bursts(self._store, self._profiles, model, items)
        answer = replace(
            answer,
            reviews=counts.reviews,
            undated=counts.undated,
            latest=date_of(latest) if latest else None,
            aspects=[writer.aspect(own, counts) for own in counts.leading(scope.k)],
            rising=list(filter(None, (writer.complaint(r, periods(r)) for r in rises[: scope.k]))),
            attention=[writer.item(*own) for own in counts.criticised_items(scope.k)],
            bursts=list(
                islice((b for b in found if overlaps(b, scope.since, scope.until)), scope.k)
            ),
        )
        return replace(answer, titles=titles(self._store, answer))


class _EntryWriter:
    """Gives counts their names and their quotes."""

    def __init__(self, store: Store, model: Model, screen: Screen, screened: bool) -> None:
        self._finder = EvidenceFinder(store, model, screen)
        self._aspects, self._screen, self._screened = model.opinion_reader.aspects, screen, screened

    def aspect(self, number: int, counts: VoteCounts) -> AspectInsight:
        terms = [int(vote_term(number, tone)) for tone in (1, -1)]
        praise, complaints = map(counts.of_term, terms)
        most_praised, most_criticised = counts.items(praise, complaints)
        return AspectInsight(
            self._name(number),
            len(praise),
            len(complaints),
            counts.periods(*terms),
            most_praised,
            most_criticised,
            self._finder.quotes(self._finder.remarks(praise, terms[0])),
            self._finder.quotes(self._finder.remarks(complaints, terms[1])),
        )

    def item(self, counts: ItemCounts, aspects: dict[int, int]) -> CriticisedItem:
        named = [AspectComplaints(self._name(number), n) for number, n in aspects.items()]
        return CriticisedItem(counts.item, counts.reviews, counts.praise, counts.complaints, named)

    def complaint(self, rise: Rise, periods: list[PeriodComplaints]) -> RisingComplaint | None:
        """None if its reviews were deleted a moment ago."""
        if not (remarks := list(self._finder.remarks(rise.mentions, rise.terms[0]))):
            return None
        topic = self._finder.screened_topic(remarks) if self._screened else topic_of(remarks)
        votes = [term for term in rise.terms if term < FIRST_WORD]
        return RisingComplaint(
            rise.item,
            topic or WITHHELD,
            self._name(int(aspect_of(votes[0]))) if votes else None,
            date_of(rise.first_day),
            rise.complaints,
            rise.reviews,
            rise.earlier_complaints,
            rise.earlier_reviews,
            rise.p_value,
            self._finder.quotes(remarks),
            periods,
        )

    def _name(self, number: int) -> str:
        aspect = self._aspects[number]
        is_unfit = self._screened and not self._screen.allows_word(aspect.name, aspect.lang)
        return WITHHELD if is_unfit else aspect.name
