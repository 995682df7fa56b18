import io
import subprocess
import sys
from pathlib import Path

from rgnn.review import EPOCH, Review
from rgnn_cli import progress
from rgnn_service.recommender import Recommender


def test_import_prints_the_mapping_and_twice_changes_nothing(rgnn):
    Path("a.csv").write_text("Who,Product ID,Stars,Review\nann,kettle,9,Good\nbo,kettle,2,Leaks\n")
    arguments = "import", "a.csv", "--column", "user=Who", "--scale", "1-10"
    first = rgnn(*arguments)
    assert "user = Who" in first.out
    assert first.out.endswith("Reviews: 2 created\n")
    assert rgnn(*arguments, "--json").json()["stored"]["unchanged"] == 2
    status = rgnn("status", "--json").json()
    assert (status["reviews"], status["scale"]["high"], status["model"]) == (2, 10, None)
    assert "rgnn train" in rgnn("status").out
    assert "rgnn train" in rgnn("predict", "ann", "kettle").err


def test_a_file_without_a_header_or_an_item_column_is_imported(rgnn):
    Path("a.txt").write_text("ann\t5\tLight\tLoud\t14.11.29\n")
    layout = "--separator", "tab", "--header", "user,rating,plus,minus,date", "--item", "kettle"
    texts = "--column", "text=plus", "--column", "text=minus"
    assert (
        "text = plus + minus"
        in rgnn("import", "a.txt", *layout, *texts, "--dates", "year-first").out
    )
    stored = rgnn("export").json()
    assert (stored["item"], stored["text"]) == ("kettle", "Light\n\nLoud")
    assert stored["time"] == "2014-11-29T00:00:00Z"


def test_a_backup_is_sent_to_restore(rgnn, stocked):
    rgnn("backup", "shop.backup")
    status, _, err = rgnn("import", "shop.backup")
    assert status == 1 and "load it with `rgnn restore`" in err


def test_a_dry_run_or_a_refused_file_leaves_no_store(rgnn, shop_file, tmp_path):
    assert "400 reviews" in rgnn("import", shop_file, "--dry-run").out
    status, _, err = rgnn("import", shop_file, "missing.csv")
    assert status == 1
    assert "missing.csv" in err
    assert "not a file that `rgnn backup` wrote" in rgnn("restore", shop_file).err
    assert list(tmp_path.iterdir()) == []


def test_a_dry_run_says_that_it_would_hide_reviews(rgnn, tmp_path):
    (tmp_path / "later.csv").write_text("user,item,rating,status\nu,i,5,ok\nv,i,5,spam\n")
    out = rgnn("import", tmp_path / "later.csv", "--dry-run").out
    assert "Would hide in the store, if there: 1 review\n" in out


def test_a_status_word_of_the_shops_own_can_be_published(rgnn):
    Path("a.csv").write_text("user,item,rating,status\nu,i,5,approved\nv,i,5,starred\n")
    first = rgnn("import", "a.csv").out
    assert "starred" in first and first.endswith("Reviews: 1 created\n")
    assert rgnn("import", "a.csv", "--published", "starred").out.endswith(
        "1 created, 1 unchanged\n"
    )


def test_a_sync_is_rehearsed_refused_and_forced(rgnn, shop_file):
    rgnn("import", shop_file)
    lines = shop_file.read_text().splitlines(keepends=True)
    Path("most.jsonl").write_text("".join(lines[5:]))
    Path("half.jsonl").write_text("".join(lines[200:]))
    assert "Would remove 5 reviews" in rgnn("import", "--sync", "most.jsonl", "--dry-run").out
    assert rgnn("import", "--sync", "most.jsonl").out.endswith("395 unchanged, 5 removed\n")
    for rehearsal in ([], ["--dry-run"]):
        status, _, err = rgnn("import", "--sync", "half.jsonl", *rehearsal)
        assert status == 1 and "remove 195 of the store's 395 reviews" in err
    assert rgnn("import", "--force", "half.jsonl").status == 2
    assert rgnn("import", "--sync", "--force", "half.jsonl").out.endswith("195 removed\n")


def test_only_the_scale_command_changes_a_shops_scale(rgnn, stocked, shop_file, trainings):
    for command in (("import", shop_file), ("train", shop_file), ("train",)):
        status, _, err = rgnn(*command, "--scale", "1-50")
        assert status == 1 and "reviews are on 1-5" in err
    assert (rgnn("scale").out, trainings) == ("1-5\n", [])
    assert rgnn("scale", "1-50") == (
        0,
        "1-50\n",
        "Predictions stay on 1-5 until you run `rgnn train`\n",
    )
    assert "holds a rating of 5" in rgnn("scale", "1-4").err
    assert rgnn("scale", "1-5").out == "1-5\n"


def test_backup_and_restore_move_a_shop_by_file_or_by_pipe(rgnn, stocked, redis_url, shop):
    erased = stocked.delete_user(shop[0].user)
    assert rgnn("backup", "shop.backup").out.startswith(f"Backed up {400 - erased} reviews")
    _, out, err = rgnn("restore", "shop.backup", "--store", redis_url)
    assert out == f"Reviews: {400 - erased} restored\n" and "rgnn train" in err

    command = sys.executable, "-m", "rgnn_cli"
    piped = subprocess.check_output([*command, "backup", "-", "--store", redis_url])
    subprocess.run([*command, "restore", "-", "--store", "new.db"], input=piped, check=True)
    with Recommender("new.db") as moved:
        assert set(moved.export()) == set(stocked.export())
        assert moved.add_review(shop[0]).result == "stale"


def test_export_into_import_moves_a_shop_to_redis(rgnn, stocked, redis_url, monkeypatch):
    exported = rgnn("export").out
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(exported.encode())))
    monkeypatch.setenv("RGNN_STORE", redis_url)
    assert rgnn("import", "-").out.endswith("Reviews: 400 created\n")
    assert sorted(rgnn("export").out.splitlines()) == sorted(exported.splitlines())


def test_after_ctrl_c_the_same_import_completes(rgnn, shop, shop_file, location, monkeypatch):
    def interrupt(self, stage, done, total):
        if stage == "Storing reviews":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("rgnn_service.records.importing.reviews.BATCH_ROWS", 150)
        patch.setattr(progress.Lines, "__call__", interrupt)
        assert rgnn("import", shop_file, "--store", location).status == 130
    again = rgnn("import", shop_file, "--store", location)
    assert again.out.endswith("Reviews: 250 created, 150 unchanged\n")
    with Recommender(location) as recommender:
        assert set(recommender.export()) == set(shop[:400])
        assert recommender.backlog() == 0


def test_reviews_stored_under_floats_or_masks_are_not_doubled(rgnn):
    rows = [("1.0", "10.0"), ("2.0", "10.0"), ("3.0", "11.0")], [("a**", "mug"), ("b**", "mug")]
    for store, pairs in zip(("floats.db", "masks.db"), rows, strict=True):
        with Recommender(store) as recommender:
            recommender.add_reviews([Review(*pair, 5, time=EPOCH) for pair in pairs])
        Path("a.csv").write_text("user_id,sku,rating\n" + "".join(f"{u},{i},5\n" for u, i in pairs))
        arguments = "import", "a.csv", "--store", store, "--json"
        status, _, err = rgnn(*arguments)
        assert status == 1 and "would double" in err and "--sync" in err
        assert rgnn(*arguments, "--sync", "--force").json()["stored"]["removed"] == len(pairs)
        assert rgnn(*arguments).json()["stored"]["unchanged"] == len(pairs)
