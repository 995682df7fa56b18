"""The sample shop's views, carts and purchases. Most of its buyers write no review."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from random import Random

from rgnn.event import Event
from rgnn.item import Item
from rgnn.review import Review
from rgnn_cli.sample.catalogue import NEW_PRODUCT
from rgnn_cli.sample.shop import CLOSED, OPENED, kind_of

_GOES_WITH = {
    "grinder": {"coffeemaker": 0.3, "beans": 0.25},
    "coffeemaker": {"filters": 0.7},
    "kettle": {"descaler": 0.2},
    "toaster": {"rack": 0.2},
    "blender": {"cup": 0.2},
    "juicer": {"bottles": 0.2},
    "mixer": {"bowl": 0.2},
}
"""The chance that an order with one kind of product has another, unless its buyer owns that."""

_USED_UP = ("filters", "beans", "descaler")

_REORDER_CHANCE = 0.6
_BROWSING_CHANCE = 0.08
_SILENT_BUYERS = 1.5  # For each reviewer, so many people buy and write nothing.

Choice = tuple[str, str, datetime]
"""Who bought which appliance, and when."""


def sample_events(
    reviews: Sequence[Review], catalogue: Sequence[Item], seed: int = 0
) -> list[Event]:
    """Oldest first. Every review follows its purchase."""
    random = Random(seed)
    till = _Till(random, [item for item in catalogue if item.item != NEW_PRODUCT])
    choices = [*_reviewed(random, reviews), *_unreviewed(random, reviews, catalogue)]
    for choice in sorted(choices, key=lambda choice: choice[2]):
        till.sell(*choice)
    return sorted(till.events, key=lambda event: event.happened)


def _reviewed(random: Random, reviews: Sequence[Review]) -> Iterator[Choice]:
    for review in reviews:
        yield review.user, review.item, (review.time or OPENED) - _days(random, 3, 20)


def _unreviewed(
    random: Random, reviews: Sequence[Review], catalogue: Sequence[Item]
) -> Iterator[Choice]:
    """Each of these buyers has the taste of one reviewer, and buys a little of what they did."""
    bought, variants = defaultdict(list), defaultdict(list)
    for review in reviews:
        bought[review.user].append(review.item)
    for item in catalogue:
        variants[item.product].append(item.item)
    baskets = list(bought.values())
    for n in range(round(_SILENT_BUYERS * len(baskets))):
        basket = random.choice(baskets)
        for product in random.sample(basket, min(random.randint(1, 3), len(basket))):
            time = OPENED + _days(random, 0, (CLOSED - OPENED).days)
            yield f"buyer-{n + 1:03}", random.choice(variants[product]), time


class _Till:
    def __init__(self, random: Random, catalogue: Sequence[Item]) -> None:
        self.events: list[Event] = []
        self._random, self._orders = random, 0
        self._owned: set[tuple[str, str]] = set()
        self._shelves: dict[str, list[str]] = defaultdict(list)
        for item in catalogue:
            self._shelves[kind_of(item.item)].append(item.item)

    def sell(self, user: str, item: str, time: datetime) -> None:
        random = self._random
        if random.random() < _BROWSING_CHANCE:
            viewed = {item: 2, random.choice(self._shelves[kind_of(item)]): 4}
            for seen, minutes in viewed.items():
                self.events.append(Event(user, seen, "view", time - timedelta(minutes=minutes)))
            self.events.append(Event(user, item, "cart", time - timedelta(minutes=1)))
        basket = list(self._with_complements(user, item))
        self._order(user, basket, time)
        for supply in (own for own in basket if kind_of(own) in _USED_UP):
            again = time
            while random.random() < _REORDER_CHANCE:
                if (again := again + _days(random, 40, 90)) < CLOSED:
                    self._order(user, [supply], again)

    def _with_complements(self, user: str, item: str) -> Iterator[str]:
        yield item
        for kind, chance in _GOES_WITH.get(kind_of(item), {}).items():
            if self._random.random() < chance and (user, kind) not in self._owned:
                self._owned.add((user, kind))
                yield from self._with_complements(user, self._random.choice(self._shelves[kind]))

    def _order(self, user: str, items: Sequence[str], time: datetime) -> None:
        self._orders += 1
        self.events += [Event(user, i, "purchase", time, f"order-{self._orders:05}") for i in items]


def _days(random: Random, least: int, most: int) -> timedelta:
    return timedelta(seconds=random.randrange(least * 86_400, most * 86_400))
