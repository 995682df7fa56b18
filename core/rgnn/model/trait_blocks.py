"""The end of a profile's vector, where each side's traits meet the other's regression on them.

    user:  the FM's cross term | user traits | taste
    item:  the FM's cross term | appeal      | item traits, which end with the curves and the topic

A model without traits keeps none of a user's, and only the topic of an item's.
"""

import numpy as np

from rgnn.arrays import Array
from rgnn.model.bundle import Bundle
from rgnn.model.descriptions import Descriptions
from rgnn.model.statistics import Residuals
from rgnn.model.taste_basis import TasteBasis
from rgnn.model.traits import APPEAL, GENERAL_TRAITS, INTERESTS, OWN_USER_TRAITS
from rgnn.review import Side


class TraitBlocks:
    def __init__(self, bundle: Bundle, basis: TasteBasis, entry_traits: int) -> None:
        self._basis, topics, curves = basis, basis.landmarks.shape[1], basis.mixing.shape[1]
        self._config = config = bundle.manifest.config
        self._users = OWN_USER_TRAITS + min(topics, INTERESTS) if config.traits else 0
        general, particular = (
            (GENERAL_TRAITS, entry_traits + curves + topics) if config.traits else (0, topics)
        )
        self._items = general + particular
        self.particular = particular
        """So many numbers at the end say what an item is, or what a user makes of that."""
        self.size = self._users + self._items
        slopes, taste, self._appeal_weight, self._entry_weight = (
            float(bundle.arrays.get(f"fm.{term}_weight", 0))
            for term in ("slopes", "taste", "appeal", "entry")
        )
        self._taste_weights = np.repeat([slopes, taste], [general, particular]).astype(np.float32)

    def __call__(self, side: Side, residuals: Residuals, own: Array, neighbours: Array) -> Array:
        """[owners, size], from their own traits and those of `residuals.neighbour`'s rows."""
        if side == "user":
            taste = self._basis.tastes(residuals, neighbours[:, -self._items :], self._config.taste)
            return np.hstack([own[:, : self._users], self._taste_weights * taste])
        appeal = residuals.tastes(neighbours[:, : self._users], APPEAL)
        return np.hstack([self._appeal_weight * appeal, own[:, -self._items :]])

    def traits_in(self, side: Side, vectors: Array) -> Array:
        """The traits that this side's profiles hold."""
        blocks = vectors[:, -self.size :]
        return blocks[:, : self._users] if side == "user" else blocks[:, self._users :]

    def shifts(self, items: Residuals, said: Descriptions) -> Array:
        """[items]: what each one's entry adds to its ratings."""
        dampings = self._config.damping["item"], self._config.entry_damping
        return self._entry_weight * said.shifts(items.biases, items.histories.lengths, *dampings)
