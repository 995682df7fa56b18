import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime
from functools import partial

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rgnn.files import to_json_line
from rgnn.review import MAX_TEXT_LENGTH, Review
from rgnn.scale import Scale
from tests.core.files.shortcuts import read

FIELDS = [field.name for field in fields(Review)]
ANY_SCALE = Scale(-1e9, 1e9)
AWKWARD = ["NA", "None", "null", "007", "1e5", "0", '"', "\\", "a,b", "a\tb", "a\r\nb", "{x}:y"]
seeded = partial(settings, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def reviews(excluded=("Cs",), typed=False):
    """In a format that people type in, ids have no outer spaces and an empty cell is no value."""
    letters = st.characters(exclude_categories=excluded, exclude_characters="\0")
    text = st.text(letters, max_size=12) | st.sampled_from(AWKWARD)
    ids = (text.map(str.strip) if typed else text).filter(str.strip)
    bounds = datetime(1970, 1, 1, tzinfo=UTC), datetime(2199, 12, 31, tzinfo=UTC)
    dates = st.none() | st.datetimes(
        *(bound.replace(tzinfo=None) for bound in bounds), timezones=st.just(UTC)
    )
    optional = st.none() | (ids if typed else text)
    ratings = st.floats(-1e9, 1e9) | st.integers(1, 5)
    review = st.builds(Review, ids, ids, ratings, text, text, dates, dates, optional, optional)
    return st.lists(review, min_size=1, max_size=4)


def export(written):
    return b"".join(map(to_json_line, written))


def records(written):
    return [json.loads(to_json_line(review)) for review in written]


def delimited(written, encoding="utf-8", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, FIELDS, **dialect)
    writer.writeheader()
    writer.writerows(records(written))
    return text.getvalue().encode(encoding)


def polars_frame(written):
    types = {"rating": pl.Float64, "time": pl.Datetime("us", "UTC"), "updated": pl.Datetime("ns")}
    return pl.DataFrame(list(map(asdict, written)), schema=dict.fromkeys(FIELDS, pl.String) | types)


def parquet(written):
    file = io.BytesIO()
    polars_frame(written).write_parquet(file)
    return file.getvalue()


def zipped(written):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("reviews.parquet", parquet(written))
    return file.getvalue()


def tarred(written):
    file, content, entry = io.BytesIO(), export(written), tarfile.TarInfo("reviews.json")
    entry.size = len(content)
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


EXACT = {
    "array": lambda written: json.dumps(records(written)),
    "indented": lambda written: json.dumps(records(written), indent=2, ensure_ascii=False),
    "wrapped": lambda written: json.dumps({"page": 1, "reviews": records(written), "more": {}}),
    "objects": lambda written: "\n".join(json.dumps(r, indent=1) for r in records(written)),
    "utf-16": lambda written: export(written).decode().encode("utf-16"),
    "gzip": lambda written: gzip.compress(export(written)),
    "bzip2": lambda written: bz2.compress(export(written)),
    "xz": lambda written: lzma.compress(export(written), preset=0),
    "tar": tarred,
    "zip": zipped,
    "parquet": parquet,
    "polars": polars_frame,
    "pandas": lambda written: pd.DataFrame(list(map(asdict, written))),
}
DIALECTS = {
    "commas": {},
    "semicolons": {"delimiter": ";", "encoding": "utf-8-sig"},
    "tabs": {"delimiter": "\t", "encoding": "utf-16"},
    "bars": {"delimiter": "|", "quoting": csv.QUOTE_ALL, "lineterminator": "\n"},
}


@seeded(max_examples=80)
@given(reviews())
def test_our_export_comes_back_exactly(written):
    assert read(export(written), scale=ANY_SCALE) == written


@pytest.mark.parametrize("write", EXACT.values(), ids=EXACT)
@seeded(max_examples=12)
@given(reviews())
def test_structured_formats_come_back_exactly(write, written):
    assert read(write(written), scale=ANY_SCALE) == written


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@seeded(max_examples=25)
@given(reviews(typed=True))
def test_delimited_text_comes_back_the_same(dialect, written):
    assert read(delimited(written, **dialect), scale=ANY_SCALE) == written


@seeded(max_examples=15)
@given(reviews(excluded=("Cs", "Cc", "Cn"), typed=True))
def test_a_workbook_comes_back_the_same(written):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(FIELDS)
    for number, record in enumerate(records(written), 2):
        for column, field in enumerate(FIELDS, 1):
            cell = book.active.cell(number, column)
            cell.value = str(record.get(field, "")).replace("\r", "_x000D_")
            cell.data_type = "s"
    book.save(file)
    assert read(file.getvalue(), scale=ANY_SCALE) == written


def test_the_longest_review_fits_the_row_limit_even_fully_escaped():
    written = [Review("u", "i", 5, text="😀" * MAX_TEXT_LENGTH)] * 4
    assert read(json.dumps(records(written))) == read(delimited(written)) == written


def test_a_field_that_first_appears_late_is_read():
    plain = Review("u", "i", 5)
    written = [plain] * 2_000 + [replace(plain, lang="de", id="r1")]
    assert read(export(written)) == written


def test_the_export_is_in_utc_and_leaves_out_what_is_absent():
    review = Review("u", "i", 5, time=datetime.fromisoformat("2024-03-13T02:00:00+02:00"))
    assert to_json_line(review) == (
        b'{"user":"u","item":"i","rating":5.0,"title":"","text":"","time":"2024-03-13T00:00:00Z"}\n'
    )
