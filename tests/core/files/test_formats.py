import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pytest

from rgnn.files import check, refusals
from rgnn.review import Review
from tests.core.files.shortcuts import SAMPLES, opened, read, refusal, skips

HEADER = "user,item,rating,text\n"
RECORD = '{"user": "u", "item": "i", "rating": 5, "text": "Good"}'
GOOD = Review("u", "i", 5, text="Good")
MARCH = datetime(2024, 3, 13, tzinfo=UTC)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("Reviews")
    for row in (["Spring"], [], ["User", "Item", "Rating", "Date"], [42, 1087, 5, MARCH.date()]):
        sheet.append(row)
    sheet["B4"].number_format = "000000"
    return saved(book.save)


@pytest.mark.parametrize(
    "content",
    [
        "user,item,rating,text\ru,i,5,Good\r",
        "user,item,rating,text\nu,i,5,Good",
        'user, item, rating, text\nu, i, 5, "Good"\n',
        "user,item,rating,text\n u ,i , 5,Good\n",
        "sep=;\nuser;item;rating;text;\nu;i;5;Good;\n;;;;\n\n",
        "Exported,today,by,the,shop\nUser:,admin\n\nuser,item,rating,text\nu,i,5,Good\n",
        ",user,item,rating,text\n0,u,i,5,Good\n",
        f"\ufeff{RECORD}\r\n\r\n",
        f"[{RECORD},]",
        f'{{"total": 1, "rating": 4.7, "data": [{RECORD}]}}',
    ],
)
def test_habits_of_saving_change_nothing(content):
    assert (read(content), skips(content)) == ([GOOD], {})


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It’s a café grinder"),
        ("cp1250", "Świetny produkt i działa dobrze"),
        ("cp1251", "Очень хороший товар"),
        ("cp932", "とても良い商品です"),
        ("gbk", "质量很好，非常满意"),
        ("utf-16-le", "Très bon"),
    ],
)
def test_usual_encodings_are_recognised(encoding, text):
    assert read(f"{HEADER}u,i,5,{text}\n".encode(encoding))[0].text == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    content = HEADER + f"u,i,5,{'plain ' * 500}\n" * 200 + "u,i,5,It’s a café grinder\n"
    assert read(content.encode(encoding))[-1].text == "It’s a café grinder"


def test_plain_ascii_is_called_utf_8():
    with opened(SAMPLES.parent / "awkward" / "okendo-mixed-ids.csv") as checked:
        assert checked.files[0].format == "CSV with commas, utf-8"


def test_a_wrong_or_mixed_encoding_is_refused():
    content = (HEADER + "u,i,5,Très bon câble\n" * 5).encode()
    assert "mixes UTF-8" in refusal(content + b"u,i,5,caf\xe9 noir\n")
    assert "not valid ascii" in refusal(content, encoding="ascii")
    assert "encoding" in refusal(content, encoding="utf-16")


@pytest.mark.parametrize(
    "texts", [['"Great" amp', "fine"], ['"Never closed', "fine"], ['"Opens here', 'cable of 6"']]
)
def test_tsv_without_quoting_keeps_its_quotes(texts):
    content = "user\titem\trating\ttext\n" + "".join(f"u\ti\t5\t{text}\n" for text in texts)
    assert [review.text for review in read(content)] == texts


def test_quotes_may_be_escaped_with_a_backslash():
    assert read(HEADER + 'u,i,5,"The \\"G\\", again"\n')[0].text == 'The "G", again'


def test_an_open_quote_does_not_swallow_rows():
    content = HEADER + 'u,i,5,"Open\nv,i,5,Lost\nw,i,5,"Quoted"\n'
    assert "quotes in the row at line 2" in refusal(content)


def test_a_bad_json_line_is_skipped_at_its_number():
    assert skips(f"{RECORD}\n{{oops\n\n7\n{RECORD}\n") == {"malformed row": [2, 4]}


def test_bad_json_is_refused_at_its_line():
    assert "not valid JSON at line 3" in refusal(f"[\n{RECORD},\n{{oops}},\n{RECORD}]")
    assert "not valid JSON at line 1, at '```json'" in refusal(f"```json\n{RECORD}\n```\n")
    assert "nesting too deep" in refusal('[{"a":' + "[" * 100_000)


def test_every_page_of_joined_api_answers_is_read():
    assert read(f'{{"reviews": [{RECORD}]}}\n' * 3) == [GOOD] * 3


TRUNCATED = {
    "in-quotes": HEADER + 'u,i,5,Good\nu,j,5,"Cut he',
    "tsv-in-quotes": 'user\titem\trating\ttext\nu\ti\t5\t"Cut he',
    "in-a-row": HEADER + "u,i,5,Good\nu,j",
    "in-a-date": "user,item,rating,time\nu,i,5,2024-03-13\nu,j,5,2024-0",
    "json-lines": f"{RECORD}\n{RECORD[:30]}",
    "array-in-a-value": f"[{RECORD}, {RECORD[:30]}",
    "array-between-values": f"[{RECORD},",
    "gzip": gzip.compress((HEADER + "u,i,5,Good\n" * 100).encode())[:-10],
    "zip": zipped({"a.csv": HEADER})[:-30],
    "parquet": saved(pl.DataFrame([json.loads(RECORD)]).write_parquet)[:-30],
    "xlsx": workbook()[:-100],
    "xls": (SAMPLES / "excel-97.xls").read_bytes()[:2000],
}


@pytest.mark.parametrize("content", TRUNCATED.values(), ids=TRUNCATED)
def test_a_truncated_file_is_refused(content):
    assert "is truncated or damaged" in refusal(content)


def test_a_tar_archive_cut_between_its_files_is_refused():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name in ("a.json", "b.json"):
            entry = tarfile.TarInfo(name)
            entry.size = len(RECORD)
            archive.addfile(entry, io.BytesIO(RECORD.encode()))
    assert read(file.getvalue()) == [GOOD, GOOD]
    assert "is truncated or damaged" in refusal(file.getvalue()[:1024])
    assert "is truncated or damaged" in refusal(file.getvalue()[:1100])


@pytest.mark.parametrize(
    "second",
    [
        "item,user,rating,text\ni,v,5,Good\n",
        "user,item,rating,title,text\nv,i,5,Fine,Good\n",
        "user,item,text,rating\nv,i,Good,5\n",
    ],
)
def test_joined_exports_with_other_columns_are_refused(second):
    first = HEADER + "u,i,5,Good\n" * 3
    assert "line 5 is another header" in refusal(first + second)
    assert read(first + first) == [GOOD] * 6


def test_what_is_no_file_of_reviews_is_named(tmp_path):
    assert "is empty" in refusal("")
    assert "is not CSV, JSON, Parquet or Excel" in refusal(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0")
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "is a folder" in refusal(tmp_path)
    assert read(HEADER) == []


def test_a_workbook_is_read_as_it_shows():
    with opened(workbook()) as checked:
        assert list(checked.reviews()) == [Review("42", "001087", 5, time=MARCH)]
        assert [other.name for other in checked.passed_over] == ["stream[Sheet]"]


def test_an_archive_may_hold_other_files_beside_reviews():
    files = {
        "README.md": "About this set",
        "__MACOSX/._a.csv": b"\0\5",
        "a.csv": HEADER + "u,i,5,Good\n",
        "b.json.gz": gzip.compress(RECORD.encode()),
        "products.csv": "product_id,rating\ni,4.2\n",
    }
    with opened(zipped(files)) as checked:
        assert list(checked.reviews()) == [GOOD, GOOD]
        assert [r.name for r in checked.passed_over] == ["stream/README.md", "stream/products.csv"]
    assert "holds no reviews" in refusal(zipped({"a.txt": "One", "b.txt": "Two"}))


@pytest.mark.parametrize(
    "time", [pl.Date, pl.Datetime("ms"), pl.Datetime("ns", "Asia/Tokyo")], ids=str
)
@pytest.mark.parametrize("user", [pl.Categorical, pl.Binary, pl.UInt64], ids=str)
def test_parquet_columns_of_any_type(user, time):
    frame = pl.DataFrame({"user": ["7"], "item": [8], "rating": [Decimal("4.5")], "time": [MARCH]})
    content = saved(frame.cast({"user": user, "time": time}).write_parquet)
    assert read(content) == [Review("7", "8", 4.5, time=MARCH)]


def test_a_pandas_frame_may_have_gaps_and_an_index():
    columns = {"user": [1, None, 3], "item": "i", "stars": pd.array([5, 4, None], dtype="Int64")}
    frame = pd.DataFrame(columns | {"date": pd.to_datetime([date(2024, 3, 13), None, None])})
    member, guest = read(frame.set_index("item"))
    assert member == Review("1", "i", 5, time=MARCH)
    assert (guest.user[:6], guest.time) == ("guest-", None)
    assert skips(frame) == {"no rating": [3]}


def test_standard_input_is_read_without_the_heavy_libraries(tmp_path):
    script = (
        "import sys; from rgnn.files import check; print(check('-').count, "
        "{'pyarrow', 'openpyxl', 'pandas', 'polars', 'numpy'} & set(sys.modules))"
    )
    content = (SAMPLES / "amazon-2018.json.gz").read_bytes()
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=content, env=environment
    )
    assert printed == b"5 set()\n"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (HEADER + "u,i,5,", "\n"),
        (HEADER + 'u,i,5,"', '"\n'),
        (RECORD + '\n{"text": "', '"}\n'),
        ('[\n{"text": "', '"}]'),
        ('{"reviews": [\n{"text": "', '"}]}'),
    ],
)
@pytest.mark.parametrize("times", [1, 3])
def test_a_row_over_the_limit_is_refused(before, after, times):
    content = before + "x" * times * refusals.MAX_ROW_LENGTH + after
    assert "the row at line 2 is over the limit" in refusal(content)


def test_archives_over_the_limits_are_refused(monkeypatch):
    monkeypatch.setattr(refusals, "FREE_EXPANSION", 2**20)
    blank = b"\n" * 2**22
    for bomb in (
        gzip.compress(blank),
        zipped({"a": blank}),
        zipped({"[Content_Types].xml": blank}),
    ):
        assert "unpacks to over 1 MiB" in refusal(bomb)
    repeated = pl.DataFrame([json.loads(RECORD) | {"text": "x" * 4096}] * 1024)
    assert "unpacks to over 1 MiB" in refusal(saved(repeated.write_parquet))
    assert "over 1,000 files" in refusal(zipped({str(n): "" for n in range(1_001)}))
    assert "more than 2 times" in refusal(gzip.compress(gzip.compress(gzip.compress(b"x"))))


def test_progress_knows_the_total():
    calls = []
    content = io.StringIO(HEADER + "u,i,5,Good\n" * 2_500)
    check(content, progress=lambda *call: calls.append(call[1:])).close()
    assert calls == [(2_000, 2_500), (2_500, 2_500)]


def test_memory_stays_flat_as_a_file_grows_tenfold(tmp_path):
    def peak(rows):
        path = tmp_path / "guests.csv"
        path.write_text(HEADER + "".join(f",i{n},4.{n},{'word ' * 100}\n" for n in range(rows)))
        tracemalloc.start()
        try:
            with check(path) as checked:
                assert sum(1 for _ in checked.changes()) == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # imports are not counted
    assert peak(5_000) < 1.2 * peak(500)
