import io
import os
from datetime import UTC, datetime

from tests.core.files.shortcuts import opened, read

HEADER = "user,item,rating,date,text,status\n"
SOUND = "".join(f"u{n},i,5,,,ok\n" for n in range(20))


def test_each_pair_is_listed_by_its_best_row():
    rows = {
        "shown": ("shown", "5,,,ok", "5,soon,,ok", "5,,Other,spam"),
        "hidden": ("hidden", "5,,,pending"),
        "bad-date": ("skipped", "5,soon,,ok", "5,,,spam"),
        "off-scale": ("skipped", "55,,,ok"),
        "too-long": ("skipped", f"5,,{'x' * 100_001},ok"),
        "malformed": ("skipped", "5,,Good, cheap,ok"),
        "absent": (None,),
    }
    lines = [f"{user},i,{row}\n" for user, (_, *cells) in rows.items() for row in cells]
    with opened(HEADER + SOUND + "".join(lines)) as checked:
        assert checked.listed([(user, "i") for user in rows]) == [r[0] for r in rows.values()]
        assert checked.listed([("shown", "j")]) == [None]


def test_a_malformed_row_is_listed_with_ids_on_both_sides_of_its_text():
    with opened("user,text,item,rating\nu,Good,i,5\nv,Good, cheap,j,5\n") as checked:
        assert checked.listed([("v", "j"), ("v", "i")]) == ["skipped", None]


def test_a_guests_faulty_row_may_be_any_guests_of_that_item():
    guest = read(f"{HEADER},i,5,2024-03-13,Good,ok\n")[0].user
    with opened(f"{HEADER}{SOUND},i,5,soon,Good,ok\n") as checked:
        assert checked.listed([(guest, "i"), (guest, "j"), ("v", "i")]) == ["skipped", None, None]


def test_an_export_is_no_later_than_its_oldest_file_or_than_now(tmp_path):
    old, ahead = tmp_path / "old.csv", tmp_path / "ahead.csv"
    march = datetime(2024, 3, 13, tzinfo=UTC)
    for path, moment in ((old, march), (ahead, march.replace(year=2100))):
        path.write_text(HEADER)
        os.utime(path, (moment.timestamp(),) * 2)
    with opened([ahead, old]) as named, old.open("rb") as file, opened(file) as streamed:
        assert named.exported == streamed.exported == march
    before = datetime.now(UTC)
    with opened([ahead, io.StringIO(HEADER)]) as checked:
        assert before <= checked.exported <= datetime.now(UTC)
