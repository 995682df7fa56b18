import json
import shlex
from dataclasses import asdict, replace
from pathlib import Path

import orjson
import pytest

from rgnn.model.bundle import Bundle
from rgnn_cli import bundles
from rgnn_cli.commands.demo import curl_line
from rgnn_cli.sample import NOTICE
from rgnn_service.recommender import Recommender
from tests.production.processes import successor


def test_train_imports_publishes_and_writes_the_bundle(rgnn, trainings, shop_file, trained):
    status, out, err = rgnn("train", shop_file)
    figures = trained.bundle.manifest.validation
    assert status == 0
    assert f"{figures.mse:.4f} (bias baseline {figures.bias_mse:.4f}" in out
    assert "Reviews: 400 created" in err
    (written,) = Path("artifacts").glob("model-*")
    live = rgnn("status", "--json").json()["model"]["version"]
    assert Bundle.from_bytes(written.read_bytes()).manifest.version == live


def test_train_names_its_device_and_keeps_json_clean(rgnn, stocked, trainings):
    ran = rgnn("train", "--device", "cpu", "--json")
    assert ran.err.splitlines().count("Training on the CPU") == 1
    assert ran.json()["version"] == stocked.store.models.live()


def test_flags_and_variables_reach_the_settings(rgnn, stocked, trainings, monkeypatch):
    monkeypatch.setenv("RGNN_SEED", "7")
    flags = "--preset paper --validation random --device cpu --set batch-size=9 --set taste=true"
    assert rgnn("train", *flags.split()).status == 0
    (s,) = trainings
    assert (s.preset, s.validation, s.seed, s.device) == ("paper", "random", 7, "cpu")
    assert (s.batch_size, s.taste, s.id_embeddings) == (9, True, True)


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--set epochs", "as in epochs=10"),
        ("--set epoch=3", "epoch is no setting"),
        ("--set epochs=many", "epochs cannot be used"),
        ("--every 24", "such as 30m"),
        ("--every 0h", "such as 30m"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_stored(rgnn, shop_file, flag, cause):
    status, _, err = rgnn("train", shop_file, *flag.split())
    assert status == 1
    assert cause in err
    assert not Path("artifacts").exists()


def test_too_few_reviews_are_kept_and_get_a_plain_message(rgnn):
    Path("few.csv").write_text("user,item,rating\nann,kettle,4\n")
    status, _, err = rgnn("train", "few.csv")
    assert status == 1
    assert err.splitlines()[-1].startswith("Error: training needs at least")
    assert rgnn("status", "--json").json()["reviews"] == 1


def test_an_unwritable_folder_is_found_before_training(rgnn, stocked, trainings):
    Path("taken").touch()
    assert "--artifacts" in rgnn("train", "--artifacts", "taken").err
    assert trainings == []


def test_a_worse_model_needs_force_and_can_be_rolled_back(rgnn, stocked, trained, monkeypatch):
    good, worse = trained.bundle.manifest, successor(trained)
    failed = good.validation.model_copy(update={"clearly_worse": True})
    manifest = worse.bundle.manifest.model_copy(update={"validation": failed})
    worse = replace(worse, bundle=replace(worse.bundle, manifest=manifest))
    monkeypatch.setattr("rgnn_training.train.train", lambda *_, **__: worse)

    def live():
        return [model["version"] for model in rgnn("models", "--json").json() if model["live"]]

    assert "--force" in rgnn("train").err
    assert live() == [good.version]
    assert "clearly worse" in rgnn("train", "--force").out
    assert live() == [manifest.version]
    assert rgnn("publish", good.version).status == 0
    (marked,) = [line for line in rgnn("models").out.splitlines() if line.endswith("live")]
    assert marked.startswith(good.version)
    assert "rgnn models" in rgnn("publish", "typo").err


def test_only_the_newest_bundles_are_kept_and_other_files_are_left(tmp_path, trained):
    old = [tmp_path / f"model-2020010{day}-120000-abcdef.zip" for day in range(1, 9)]
    mine = tmp_path / "model-2019-best.zip"
    for path in [*old, mine]:
        path.touch()
    new = bundles.save(trained.bundle, tmp_path)
    assert set(tmp_path.iterdir()) == {new, mine, *old[1 - bundles.KEPT :]}


@pytest.fixture
def served(monkeypatch):
    """The stores that were served. The real server would not return."""
    stores = []

    def serve(settings, on_listening):
        stores.append(settings.store)
        on_listening("http://127.0.0.1:8000")

    monkeypatch.setattr("rgnn_service.http.server.serve", serve)
    monkeypatch.setenv("RGNN_PORT", "0")
    return stores


def test_the_demo_has_its_own_store_and_trains_once(rgnn, trainings, served, monkeypatch):
    monkeypatch.setenv("RGNN_STORE", "real.db")
    out = rgnn("demo").out
    assert NOTICE in out
    assert "http://127.0.0.1:8000/docs" in out
    assert rgnn("demo").status == 0
    assert (len(trainings), served) == (1, ["artifacts/demo.db"] * 2)
    assert not Path("real.db").exists()
    (curl,) = [line for line in out.splitlines() if "curl" in line]
    with Recommender(served[0]) as demo:
        status = demo.status()
        assert status.sample
        assert status.purchases > status.reviews > status.catalogue > status.items
        assert demo.predict(**json.loads(shlex.split(curl)[-1])).user_reviews


def test_the_demo_refuses_a_real_store(rgnn, stocked, served):
    assert "holds a real shop" in rgnn("demo", "--store", "artifacts/rgnn.db").err
    assert stocked.status().reviews == 400


def test_files_of_one_name_get_a_demo_store_each(rgnn, trainings, served, shop_file):
    Path(shop_file.name).write_bytes(shop_file.read_bytes())
    assert NOTICE not in rgnn("demo", shop_file).out
    rgnn("demo", shop_file.name)
    assert len(set(served)) == 2


def test_the_curl_line_keeps_ids_as_text():
    *_, header, _, _, _, body = shlex.split(curl_line("http://x", "o'$(id)", "é\x1b", True))
    assert json.loads(body) == {"user": "o'$(id)", "item": "é\x1b"}
    assert header == "Authorization: Bearer YOUR_KEY"


@pytest.fixture
def exports(rgnn, shop_items, shop_events):
    """The options that name a catalogue and the first orders of buyers who write no review."""
    items = [{"item": item.item, **item.given()} for item in shop_items]
    events = [asdict(event) for event in shop_events if event.user.startswith("buyer")][:400]
    for name, rows in (("items", items), ("events", events)):
        Path(f"{name}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    return "--items", "items.jsonl", "--events", "events.jsonl"


def test_a_shop_without_reviews_trains_on_its_files_and_says_what_it_got(rgnn, exports):
    status, out, err = rgnn("train", *exports)
    assert status == 0, err
    assert "0 reviews; 111 items in the catalogue, 400 events" in out
    assert "damped biases around 4.0" in out
    shown = rgnn("status").out
    assert "on 0 reviews and 400 events" in shown
    assert "until a review or an import settles it" in shown
    assert "MSE" not in shown
    assert rgnn("models").out.split()[-2:] == ["none", "live"]
    assert "Predictions stay" not in rgnn("scale", "1-10").err
    assert rgnn("predict", "ann", "kettle-01", "--json").json()["rating"] == 7.75


def test_options_for_the_reviews_leave_the_other_files_alone(rgnn, trainings, exports):
    Path("few.csv").write_text("who;item;marks\nann;kettle-01;8\n")
    options = "--column user=who --column rating=marks --scale 1-10 --separator ;"
    assert rgnn("train", "few.csv", *options.split(), *exports).status == 0
    found = rgnn("status", "--json").json()
    assert (found["reviews"], found["catalogue"], found["events"]) == (1, 111, 400)


def test_one_unusable_file_keeps_the_others_out(rgnn, shop_file, exports):
    Path("events.jsonl").write_text('{"colour": "red"}')
    assert rgnn("train", shop_file, *exports).status == 1
    assert not Path("artifacts").exists()


def test_orders_alone_are_evaluated_on_their_lists(rgnn, exports):
    ran = rgnn("evaluate", *exports, "--seeds", 1, "--device", "cpu", "--json")
    assert "Training on the CPU" in ran.err.splitlines()
    report = ran.json()
    assert (report["reviews"], report["events"], report["splits"]) == (0, 400, {})
    assert report["ranking"]["rgnn"] > report["ranking"]["popularity"] > 0
    assert set(report["ranking_by_time"]) == {"rgnn", "popularity", "ease"}
    assert report["verdict"]["ratings"] is None
    assert report["verdict"]["text"] in Path("artifacts/evaluation.html").read_text()
    assert not list(Path().rglob("*.db"))
