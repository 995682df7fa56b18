"""A trained model's lists in memory, with the arithmetic that serves them."""

from collections.abc import Mapping

import numpy as np

from rgnn.arrays import Array, rows_of, starts_of
from rgnn.model.profile import Learned, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.grounds import Candidate
from rgnn.ranking.history import Relation
from rgnn.ranking.items import describe_profiles
from rgnn.ranking.learned import product_buyers
from rgnn.ranking.scoring import Stock, list_scores
from rgnn.ranking.shopper import OwnItems, Shopper
from rgnn.ranking.signals import Ranker
from rgnn.review import Side
from rgnn_training.ranking.activity import Activity


class Storefront:
    """Users, items and products have their numbers in the activity that the model learned from."""

    def __init__(
        self,
        model: Model,
        learned: Mapping[str, Learned],
        profiles: Mapping[Side, Mapping[str, Profile]],
        activity: Activity,
    ) -> None:
        self.model, self.ranker, self.activity = model, Ranker.of(model.bundle), activity
        ids, ratings = activity.items, activity.reviews.ratings
        self._users = profiles["user"]
        self._profiles = [profiles["item"].get(item) or model.cold("item") for item in ids]
        self._learned = list(map(learned.get, ids))
        reviews = np.bincount(ratings.index["item"], minlength=len(ids))
        sums = np.bincount(ratings.index["item"], ratings.values, len(ids))
        self._means = np.where(reviews > 0, sums / np.maximum(reviews, 1), model.average)
        self._buyers = product_buyers(activity.buyers, self._learned)
        entries = list(map(activity.entry, ids))
        described = describe_profiles(
            model, self._profiles, self._means, activity.buyers, self._learned, entries
        )
        # What is out of stock now may have been on offer when the held-out choices were made.
        barred = np.zeros(len(ids), bool)
        products = activity.fingerprints[activity.product_of]
        self._stock = Stock(described, products, barred, self._locate)
        self._numbers = {key: k for k, key in enumerate(activity.fingerprints.tolist())}
        self._members = np.argsort(activity.product_of, kind="stable")
        self._starts = starts_of(np.bincount(activity.product_of))
        self._histories = activity.pairs.histories("user", len(activity.pairs))

    def shopper(self, user: int) -> Shopper:
        """A product's first variant stands for the one that they chose."""
        activity = self.activity
        rows, history = activity.history(self._histories.of(user))
        own = self._members[self._starts[activity.products[rows]]]
        items = OwnItems(
            [activity.items[k] for k in own],
            history,
            self._stock.products[own],
            self._stock.described.take(own),
            [self._learned[k] for k in own],
        )
        profile = self._users.get(activity.pairs.ids["user"][user]) or self.model.cold("user")
        return Shopper(self.model, profile, items)

    def scores(self, user: int) -> Array:
        """[products]: as `recommend` orders them, with -inf for those that it leaves out."""
        shopper, rows = self.shopper(user), self._histories.of(user)
        scores = list_scores("recommend", shopper, self.ranker, self._stock)
        scores = np.maximum.reduceat(scores[self._members], self._starts[:-1])
        owned = self.activity.products[rows[self.activity.relations[rows] >= Relation.PURCHASE]]
        again = np.isin(self.activity.fingerprints[owned], np.fromiter(shopper.again, np.uint64))
        scores[owned[~again]] = -np.inf
        return scores

    def candidate(self, item: int) -> Candidate:
        return Candidate(
            self.activity.items[item],
            self._profiles[item],
            int(self._stock.products[item]),
            self._means[item],
            self._buyers[item],
            self._stock.described.take([item]),
        )

    def _locate(self, products: Array) -> tuple[Array, Array]:
        numbers = np.array([self._numbers[key] for key in products.tolist()], np.int64)
        places, which = rows_of(self._starts, numbers)
        return self._members[places], which
