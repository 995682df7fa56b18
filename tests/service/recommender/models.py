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


def profiles_of_the_store(recommender):
    model = recommender.model()
    table = ReviewTable.of(newest_first(recommender.export()), model.analyser)
    return list(all_profiles(model, table, {}))


def assert_settled(recommender):
    """As `assert_fresh`, and no id's bias or taste has a trace of any other review."""
    for side, id_, profile in profiles_of_the_store(recommender):
        served = recommender.lookup(**{f"{side}s": [id_]}).profile((side, id_))
        assert (served.reviews, served.keywords) == (profile.reviews, profile.keywords)
        assert served.offset == pytest.approx(profile.offset, abs=1e-5)
        assert np.allclose(served.vector, profile.vector, atol=1e-4)


def assert_fresh(recommender):
    """Every id is served a profile of just the reviews now in the store."""
    expected = profiles_of_the_store(recommender)
    for side in SIDES:
        ids = [id_ for own, id_, _ in expected if own == side]
        found = recommender.lookup(**{f"{side}s": ids})
        bulk = [profile for own, _, profile in expected if own == side]
        for served, profile in zip(found.users + found.items, bulk, strict=True):
            assert (served.reviews, served.keywords) == (profile.reviews, profile.keywords)
            if side == "item":
                assert served.topic == pytest.approx(profile.topic, abs=1e-4)
