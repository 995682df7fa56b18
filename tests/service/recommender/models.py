"""More versions of the one trained model, and a check of what a store has cached."""

from dataclasses import replace

import numpy as np
import pytest

from rgnn.model.review_table import ReviewTable
from rgnn.model.shop_profiles import all_profiles
from rgnn.review import SIDES, newest_first


def variant(trained, version, *, worse=False, learned=None):
    """Its profiles differ from those of every other version."""
    bundle = trained.bundle
    validation = bundle.manifest.validation.model_copy(update={"clearly_worse": worse})
    manifest = bundle.manifest.model_copy(update={"version": version, "validation": validation})
    rng = np.random.default_rng(list(version.encode()))
    arrays = dict(bundle.arrays)
    for name in ("fm.user.weights", "fm.item.weights"):
        noise = rng.normal(0, 0.02, arrays[name].shape)
        arrays[name] = (arrays[name] + noise).astype(arrays[name].dtype)
    bundle = replace(bundle, manifest=manifest, arrays=arrays)
    return replace(trained, bundle=bundle, learned=learned or trained.learned)


def assert_fresh(recommender):
    """Every id is served a profile of just the reviews now in the store."""
    model = recommender.model()
    table = ReviewTable.of(newest_first(recommender.export()), model.analyser)
    expected = list(all_profiles(model, table, {}))
    for side in SIDES:
        ids = [id_ for own, id_, _ in expected if own == side]
        found = recommender.lookup(**{f"{side}s": ids})
        bulk = [profile for own, _, profile in expected if own == side]
        for served, profile in zip(found.users + found.items, bulk, strict=True):
            assert (served.reviews, served.keywords) == (profile.reviews, profile.keywords)
            if side == "item":
                assert served.topic == pytest.approx(profile.topic, abs=1e-4)
