"""The traits of an item that a user's taste reads, and of a user that an item's appeal reads.

Both are ridge regressions under one damping, so each trait is scaled by how much it may matter.
"""

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.model.config import TasteConfig
from rgnn.model.descriptions import Descriptions
from rgnn.model.statistics import Residuals, SettledRatings
from rgnn.model.taste_basis import TasteBasis
from rgnn.review import UNDATED, Side

APPEAL = TasteConfig(damping=8)

GENERAL_TRAITS = 3
"""An item's first traits do not say what it is, so a user's slopes on them weigh differently."""

OWN_USER_TRAITS = 2
INTERESTS = 16
"""A user's traits end with their interest in so many topics. The first are the strongest."""

_INTEREST_DAMPING = 3.0
_FARTHEST_ERA = 3.0
_ITEM_SCALES = 0.85, 0.75, 0.5  # These multiply an item's constant, bias and era.
_USER_SCALES = 0.35, 0.4, 1.25  # These multiply a user's bias, era and interests.


def shop_traits(
    settled: SettledRatings,
    written: Array,
    said: Descriptions,
    word_topics: Array,
    basis: TasteBasis,
) -> dict[Side, Array]:
    """Every user's traits and every item's. `word_topics` are those of the items' reviews."""
    items = item_traits(settled.residuals("item"), written, said, word_topics, basis)
    topics = items[:, -word_topics.shape[1] :]
    return {"user": user_traits(settled.residuals("user"), written, topics), "item": items}


def item_traits(
    items: Residuals, written: Array, said: Descriptions, word_topics: Array, basis: TasteBasis
) -> Array:
    """[items, traits], which end with the topic. `written` has each review's date.

    The constant lets a taste correct its user's bias, which has taken up some of their liking
    for the topics that they happened to rate.
    """
    topics = said.blend(word_topics, items.histories.lengths)
    own = np.column_stack([np.ones(len(topics)), *_bias_and_era(items, written)]) * _ITEM_SCALES
    return np.hstack([own, said.traits, basis.curves(topics), topics], dtype=np.float32)


def user_traits(users: Residuals, written: Array, item_topics: Array) -> Array:
    """[users, traits]. Their interests are the mean topic of the items that they have rated."""
    histories = users.histories
    weights = 1 / (histories.lengths + _INTEREST_DAMPING)[histories.owner]
    shape = len(histories), len(item_topics)
    rated = sp.csr_array((weights, users.neighbour, histories.starts), shape=shape)
    columns = *_bias_and_era(users, written), rated @ item_topics[:, :INTERESTS]
    scaled = [column * scale for column, scale in zip(columns, _USER_SCALES, strict=True)]
    return np.column_stack(scaled).astype(np.float32)


def _bias_and_era(owners: Residuals, written: Array) -> tuple[Array, Array]:
    """The era is the mean date of the reviews: raters grow sterner, and products date."""
    histories, norms = owners.histories, owners.norms
    dates = written[histories.reviews]
    eras = np.zeros(len(dates))
    if norms.written_spread:
        eras = ((dates - norms.written) / norms.written_spread).clip(-_FARTHEST_ERA, _FARTHEST_ERA)
    summed = histories.total(eras * (dates != UNDATED))
    return owners.biases / norms.spread, summed / np.maximum(histories.lengths, 1)
