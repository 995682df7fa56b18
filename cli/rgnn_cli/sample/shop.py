"""A shop of kitchen appliances whose reviews follow known tastes and traits."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from random import Random
from statistics import fmean
from typing import Self

from rgnn.review import Review
from rgnn_cli.sample import phrases
from rgnn_cli.sample.phrases import ASPECTS, KINDS

NOTICE = "This sample shop is generated: its shoppers, products and reviews are not real."

_OPEN_SECONDS = 2 * 365 * 86_400
OPENED = datetime(2023, 1, 1, tzinfo=UTC)
CLOSED = OPENED + timedelta(seconds=_OPEN_SECONDS)

# A product that is perfect in all that a shopper cares about gains this many stars, and this much
# in the log odds of being chosen. The shopper's favourite kind of product gains log odds too.
_TASTE_IN_RATING = 1.7
_TASTE_IN_CHOICE = 2.2
_FAVOURITE_IN_CHOICE = 1.5

# In the shop's last weeks, this share of the shoppers buy a kettle from a faulty batch.
_FAULT_SHARE = 0.03
_FAULT_SECONDS = 25 * 86_400


@dataclass(frozen=True)
class SampleShop:
    """Generated reviews, with the truth that was planted in them."""

    tastes: dict[str, dict[str, float]]
    """For each user, the weight of the two aspects that they care about; the weights sum to 1."""
    favourites: dict[str, str]
    """For each user, the kind of product that they buy most."""
    traits: dict[str, dict[str, float]]
    """For each item, how good it is in each aspect, from -1 to 1."""
    reviews: list[Review] = field(default_factory=list)

    @classmethod
    def generate(cls, seed: int = 0, users: int = 300, items: int = 90) -> Self:
        random = Random(seed)
        shoppers = [f"shopper-{n + 1:03}" for n in range(users)]
        products = [f"{KINDS[n % len(KINDS)]}-{n // len(KINDS) + 1:02}" for n in range(items)]
        shop = cls(
            tastes={user: _draw_taste(random) for user in shoppers},
            favourites={user: random.choice(KINDS) for user in shoppers},
            traits={item: _draw_traits(random) for item in products},
        )
        fame = {item: random.gauss(0, 0.5) for item in products}
        for user in shoppers:
            generosity = random.gauss(0, 0.3)
            for item in shop._choose(random, user, fame):
                shop.reviews.append(shop._review(random, user, item, generosity))
        shop.reviews.extend(shop._faulty_batch(random))
        shop.reviews.sort(key=lambda review: review.written)
        return shop

    def affinity(self, user: str, item: str) -> float:
        """How well the item suits the user, from -1 to 1. It drives both choice and rating."""
        return sum(weight * self.traits[item][a] for a, weight in self.tastes[user].items())

    def _choose(self, random: Random, user: str, fame: dict[str, float]) -> list[str]:
        def appeal(item: str) -> float:
            # With Gumbel noise, the best k are a weighted draw without replacement.
            luck = -math.log(random.expovariate(1))
            favourite = kind_of(item) == self.favourites[user]
            taste = _TASTE_IN_CHOICE * self.affinity(user, item)
            return fame[item] + taste + _FAVOURITE_IN_CHOICE * favourite + luck

        wanted = 3 + round(random.gammavariate(2, 3.5))
        return sorted(fame, key=appeal, reverse=True)[: min(wanted, max(1, len(fame) // 2))]

    def _review(self, random: Random, user: str, item: str, generosity: float) -> Review:
        quality = fmean(self.traits[item].values())
        stars = 3.0 + generosity + quality + _TASTE_IN_RATING * self.affinity(user, item)
        rating = min(5, max(1, round(stars + random.gauss(0, 0.45))))
        title, text = _write(random, rating, self._remarks(random, user, item, rating))
        return Review(
            user=user,
            item=item,
            rating=float(rating),
            title=title.format(kind=kind_of(item)),
            text=text.format(kind=kind_of(item)),
            time=OPENED + timedelta(seconds=random.randrange(_OPEN_SECONDS)),
        )

    def _faulty_batch(self, random: Random) -> list[Review]:
        """Late reviews of the most reviewed kettle, which all make one new complaint."""
        kettles = Counter(
            review.item for review in self.reviews if kind_of(review.item) == "kettle"
        )
        [(item, _)] = kettles.most_common(1)
        owners = {review.user for review in self.reviews if review.item == item}
        others = [user for user in self.tastes if user not in owners]
        reviews = []
        for user in random.sample(others, round(_FAULT_SHARE * len(others))):
            review = self._review(random, user, item, generosity=-1.5)
            fault = random.choice(phrases.NEW_FAULT.clauses)
            written = _OPEN_SECONDS - random.randrange(_FAULT_SECONDS)
            text, time = f"{fault.capitalize()}. {review.text}", OPENED + timedelta(0, written)
            title = random.choice(phrases.NEW_FAULT.titles)
            reviews.append(replace(review, title=title, text=text, time=time))
        return reviews

    def _remarks(self, random: Random, user: str, item: str, rating: int) -> dict[str, bool]:
        """Aspects worth a mention, each with whether it is praised.

        People write about what they care about, what stands out, and what explains their rating.
        """
        mood = (rating - 3) / 2
        felt = {a: t + 0.15 * mood + random.gauss(0, 0.15) for a, t in self.traits[item].items()}
        weights = [
            (0.08 + self.tastes[user].get(aspect, 0)) * abs(feeling) * math.exp(mood * feeling)
            for aspect, feeling in felt.items()
        ]
        mentioned = random.choices(ASPECTS, weights, k=random.randint(2, 5))
        return {aspect: felt[aspect] > 0 for aspect in mentioned}


def sample_shop(seed: int = 0, users: int = 300, items: int = 90) -> list[Review]:
    """Generated reviews on a scale of 1-5, oldest first: about ten for each user."""
    return SampleShop.generate(seed, users, items).reviews


def kind_of(item: str) -> str:
    return item.partition("-")[0]


def _draw_taste(random: Random) -> dict[str, float]:
    first, second = random.sample(ASPECTS, 2)
    weight = random.uniform(0.55, 0.8)
    return {first: weight, second: 1 - weight}


def _draw_traits(random: Random) -> dict[str, float]:
    return {aspect: math.tanh(random.gauss(0.1, 1)) for aspect in ASPECTS}


def _write(random: Random, rating: int, remarks: dict[str, bool]) -> tuple[str, str]:
    """A title and a text that make the remarks and fit the rating."""
    said = [
        (liked, (phrases.PRAISE if liked else phrases.COMPLAINTS)[aspect])
        for aspect, liked in remarks.items()
    ]
    said.sort(key=lambda remark: remark[0] != (rating >= 3))
    body = random.choice(said[0][1].clauses)
    for (before, _), (liked, wording) in pairwise(said):
        joints = phrases.AGREEING if liked == before else phrases.CONTRASTING
        body += random.choice(joints) + random.choice(wording.clauses)

    verdict = phrases.VERDICTS[rating]
    sentences = body.split(". ")
    if random.random() < 0.4:
        sentences.insert(0, random.choice(phrases.OPENINGS))
    if random.random() < 0.7:
        sentences.append(random.choice(verdict.clauses))
    fits_rating = rating != 3 and said[0][0] == (rating > 3)
    headline = said[0][1] if fits_rating and random.random() < 0.6 else verdict
    text = " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)
    return random.choice(headline.titles), text
