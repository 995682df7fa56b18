import io
import zipfile

import numpy as np
import orjson
import pytest

from rgnn.errors import BundleError
from rgnn.item import Item
from rgnn.model import encoding, feature_set, statistics
from rgnn.model.bundle import Bundle, Manifest
from rgnn.model.feature_set import CURRENT, FORMAT_1
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model, Window
from rgnn.model.shop_profiles import all_profiles
from rgnn.review import newest_first

# As the release of format 1 wrote it, but for the settings, which are never read.
RELEASED_MANIFEST = b"""{
  "format": 1, "version": "20260101-120000-abcdef", "created": "2026-01-01T12:00:00Z",
  "preset": "default", "scale": {"low": 1.0, "high": 5.0}, "reviews": 900, "users": 80, "items": 30,
  "validation": {"method": "time", "reviews": 90, "mse": 0.8, "bias_mse": 0.85, "mean_mse": 0.9,
                 "clearly_worse": false},
  "recipe": {
    "graph": {"window": 300, "nodes": 96, "omega": 3, "by_idf": true, "titles": true,
              "negators": true, "forward_edges": true, "backward_edges": true, "self_loops": true},
    "languages": ["en"],
    "norms": {"mean": 4.25, "spread": 0.9, "residual": 0.8, "top": 5.0, "top_share": 0.6,
              "log_length": 3.5},
    "damping": {"user": 7.0, "item": 12.0}, "taste": {"damping": 8.0, "decay": 1.0},
    "recency": true, "gist": true, "id_embeddings": false},
  "settings": {}
}"""


def rewritten(bundle, **changes):
    """The bundle's bytes, with these fields of its manifest changed; None drops one."""
    fields = bundle.manifest.model_dump(mode="json") | changes
    manifest = orjson.dumps({name: value for name, value in fields.items() if value is not None})
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(bundle.to_bytes())) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, manifest if name == "manifest.json" else old.read(name))
    return buffer.getvalue()


def predictions(model, reviews):
    table = ReviewTable.of(newest_first(reviews), model.analyser)
    profiles = {(side, id_): profile for side, id_, profile in all_profiles(model, table, {})}
    users, items = ([profiles[s, r.owner(s)] for r in reviews] for s in ("user", "item"))
    return model.predict_many(users, items)


def test_a_new_bundle_declares_todays_features_and_needs_no_advice(trained):
    manifest = Bundle.from_bytes(trained.bundle.to_bytes()).manifest
    assert (manifest.format, manifest.features, manifest.advice) == (2, CURRENT, None)


def test_a_manifest_of_format_1_is_upgraded_as_it_is_read():
    manifest = Manifest.model_validate_json(RELEASED_MANIFEST)
    assert (manifest.format, manifest.features, manifest.mean_rating) == (2, FORMAT_1, 4.25)
    assert "20260101-120000-abcdef" in manifest.advice
    assert "rgnn train" in manifest.advice
    assert Manifest.model_validate_json(manifest.model_dump_json()) == manifest


def test_a_bundle_of_format_1_predicts_the_same_and_its_parts_still_sum(trained, shop):
    released = {"format": 1, "recipe": trained.bundle.manifest.config.model_dump(mode="json")}
    blob = rewritten(trained.bundle, **released, config=None, features=None, mean_rating=None)
    old, reviews = Model(Bundle.from_bytes(blob)), shop[:200]
    assert np.array_equal(predictions(old, reviews), predictions(Model(trained.bundle), reviews))
    parts = old.parts(old.cold("user"), old.cold("item"))
    assert parts["mean"] == old.config.norms.mean
    described = Window([], [], 0, entry=Item("new", title="A quiet kettle"))
    assert old.rebuild("item", [described]) == [old.cold("item")]
    assert sum(parts.values()) == pytest.approx(old.predict(old.cold("user"), old.cold("item")))


@pytest.mark.parametrize(
    ("kind", "function"),
    [("nodes", "node_features"), ("summaries", "summarise"), ("leanings", "leanings")],
)
def test_a_bundle_is_fed_its_own_features_once_there_are_more(
    trained, shop, monkeypatch, kind, function
):
    module = statistics if kind == "leanings" else encoding
    before, compute = (
        predictions(Model(trained.bundle), shop[:200]),
        getattr(module, function),
    )
    more = CURRENT.model_copy(update={kind: ("new", *getattr(CURRENT, kind))})
    monkeypatch.setattr(feature_set, "CURRENT", more)
    monkeypatch.setattr(module, function, lambda *given: np.insert(compute(*given), 0, 9, 1))
    after = predictions(Model(Bundle.from_bytes(trained.bundle.to_bytes())), shop[:200])
    assert np.array_equal(after, before)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"text": CURRENT.text + 1}, f"text handling {CURRENT.text + 1}"),
        ({"nodes": ["idf", "colour"]}, r"\(nodes.colour\)"),
        ({"summaries": ["age"]}, "summaries.age"),
        ({"leanings": ["mood"]}, "leanings.mood"),
        ({"ranking": ["approval", "price"]}, "price"),
    ],
)
def test_features_that_this_release_lacks_are_refused_by_name(trained, change, name):
    with pytest.raises(BundleError, match=name):
        Bundle.from_bytes(rewritten(trained.bundle, features=CURRENT.model_dump() | change))


def test_a_later_format_is_refused_by_name_whatever_its_fields(trained):
    with pytest.raises(BundleError, match=r"format 3.*upgrade rgnn"):
        Bundle.from_bytes(rewritten(trained.bundle, format=3, config=None, layers={}))
    with pytest.raises(BundleError, match="format 3"):
        Manifest.model_validate_json(b'{"format": 3}')


def test_a_damaged_bundle_is_refused_as_corrupt(trained):
    blob = trained.bundle.to_bytes()
    middle = len(blob) // 2
    for damaged in (
        b"",
        blob[:middle],
        blob[:middle] + bytes(64) + blob[middle + 64 :],
        rewritten(trained.bundle, features=None),
        rewritten(trained.bundle, format=1, config=None),
    ):
        with pytest.raises(BundleError, match="corrupt"):
            Bundle.from_bytes(damaged)


def test_a_bundle_holds_no_ids_and_no_paths(trained, shop, request):
    with zipfile.ZipFile(io.BytesIO(trained.bundle.to_bytes())) as archive:
        content = b"".join(archive.read(name) for name in archive.namelist())
    for secret in (shop[0].user, shop[0].item, str(request.config.rootpath), "site-packages"):
        assert secret.encode() not in content
