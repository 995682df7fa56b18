"""Files in the shapes of real exports that are easy to misread, and other files of each kind."""

import gzip
import io
import json
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pytest

from rgnn.errors import InvalidInputError
from rgnn.files import ReadOptions, parse_columns, read_pairs
from rgnn.review import Review
from rgnn.scale import Scale
from tests.core.files.shortcuts import SAMPLES, opened, read, refusal, skips

AWKWARD = SAMPLES.parent / "awkward"


def table(header, *rows):
    return "".join(f"{row}\n" for row in (header, *rows))


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def days(*dates, **options):
    content = table("user;item;rating;date", *(f"u;i;5;{date}" for date in dates))
    return [str(review.time.date()) for review in read(content, **options)]


def test_dotted_dates_that_start_with_the_year():
    path, columns = AWKWARD / "year-first-dots.json", {"user": "author"}
    assert "could start or end with the year" in refusal(path, columns=columns)
    reviews = read(path, columns=columns, dates="year-first")
    assert [str(r.time.date()) for r in reviews] == ["2015-02-04", "2014-11-29", "2014-06-08"]


@pytest.mark.parametrize("shape", ["{}.{}.{}", "{}/{}/{} 10:30", "{}-{}-{}", "{}. {}. {}."])
@pytest.mark.parametrize("year", ["14", "99", "09"])
def test_a_short_year_that_stands_first_is_never_read_as_a_day(shape, year):
    dates = [shape.format(year, *rest) for rest in (("11", "20"), ("06", "08"), ("09", "09"))]
    content = table("user;item;rating;date", *(f"u;i;5;{date}" for date in dates))
    assert "--dates year-first" in refusal(content)
    assert "--dates year-first" in refusal(f"{content}u;i;5;00.00.00\n")
    full = ("19" if year == "99" else "20") + year
    assert days(*dates, dates="year-first") == [f"{full}-11-20", f"{full}-06-08", f"{full}-09-09"]


def test_a_short_year_that_plainly_stands_last_needs_no_option():
    assert days("14.11.23", "02.01.24") == ["2023-11-14", "2024-01-02"]
    assert days("11-14-23", "01-02-24") == ["2023-11-14", "2024-01-02"]
    assert "end with the year" in refusal(
        "user,item,rating,date\nu,i,5,14.11.2023\n", dates="year-first"
    )


@pytest.mark.parametrize("dates", [("99.11.20", "98.01.21"), ("14-Nov-23", "15-Jan-69")])
def test_dates_that_cannot_end_with_the_year_ask_for_their_order(dates):
    content = table("user;item;rating;date", *(f"u;i;5;{date}" for date in dates))
    assert "--dates year-first" in refusal(content)
    assert days("14-Nov-23", "15-Jan-24") == ["2023-11-14", "2024-01-15"]


def test_other_dates_that_start_with_the_year():
    dates = "2014.11.29", "2014. 11. 29.", "2014年11月29日", "2014년 11월 29일", "14年11月29日"
    assert set(days(*dates) + days("14-Nov-29", dates="year-first")) == {"2014-11-29"}


def test_people_behind_one_mask_stay_apart():
    with opened(AWKWARD / "masked-users.csv", columns={"item": "category"}) as checked:
        assert (len(checked.latest()), checked.files[0].guests) == (4, 3)


SHARED = ["J***", "a**@example.com", "김*수", "王*", "b••••7", "j...n", "aXXXXb", "Anonymous User"]
SHARED += ["Amazon Customer", "A Google user", "Verified Buyer", "Cliente de Amazon", "匿名用户"]
SHARED += ["Amazon-Kunde", "Client d'Amazon", "[deleted]", "support+anonymous@judge.me"]
OWN = ["a*b", "demo-user", "Customer 17", "User A", "anonymous42", "xxxx_gamer_xxxx", "김민수"]
OWN += ["**star**", "~**Kim**~"]
SHARED += ["**a**", "****1234"]


@pytest.mark.parametrize("name", SHARED + OWN)
def test_a_masked_or_stock_name_is_a_guest(name):
    with opened(table("user_id,sku,rating", f"{name},i,5", f"{name},i,1")) as checked:
        shared = name in SHARED
        assert (len(checked.latest()), checked.files[0].replaced) == ((2, 0) if shared else (1, 1))


def test_a_mask_or_a_float_in_our_own_export_is_an_id():
    record = {"user": "b*****7", "item": "1.0", "rating": 5}
    assert read(json.dumps(record)) == [Review("b*****7", "1.0", 5)]
    [typed] = read(table("user,item,rating", "b*****7,1.0,5"))
    assert (typed.user[:6], typed.item) == ("guest-", "1")


def test_the_report_counts_rows_that_replace_each_other():
    with opened(table("user,item,rating", "u,i,5", "u,i,4", "u,i,3", "v,i,5")) as checked:
        assert "2 rows replaced by a later review" in checked.describe()[3]
        assert checked.as_dict()["files"][0]["replaced"] == 2


def test_several_columns_make_one_text():
    named = ["user=", "item=Hotel_Name"]
    texts = ["text=Positive_Review", "text=Negative_Review"]
    path = AWKWARD / "positive-negative.csv"
    assert read(path, columns=parse_columns(named + texts))[0].text == "Soft beds\n\nThin walls"
    assert read(path, columns=parse_columns(named))[0].text == "Thin walls\n\nSoft beds"
    with pytest.raises(InvalidInputError, match="gives title twice"):
        ReadOptions(columns=parse_columns(["title=a", "title=b"]))


def test_pros_and_cons_join_the_text_and_leave_a_guests_id_alone():
    content = table("email,sku,rating,Pros,Cons,positives,text", ",i,5,Light,,3,Good")
    [joined], [alone] = read(content), read(content, columns={"text": "text"})
    assert (joined.text, joined.user) == ("Light\n\nGood", alone.user)


@pytest.mark.parametrize("given", [{"scale": Scale(1, 10)}, {"known_scale": Scale(1, 10)}, {}])
@pytest.mark.parametrize("unrated", [b'"0"\n', b'"-1"\n'])
def test_zero_may_mean_unrated(given, unrated):
    content = (AWKWARD / "zero-means-unrated.csv").read_bytes().replace(b'"0"\n', unrated)
    if not given and b"-1" in unrated:
        assert "fit no usual scale" in refusal(content)
        return
    assert [review.rating for review in read(content, **given)] == [8, 10, 7]
    assert skips(content, **given) == {"rating outside the scale": [2, 3, 5, 7, 9]}


def test_the_advice_is_never_the_scale_that_was_given():
    content = table("user,item,rating", "u,i,60", "u,j,80", "u,k,100")
    assert "as in --scale 0-100" in refusal(content, scale=Scale(1, 10))


def float_ids():
    frame = pd.read_csv(AWKWARD / "float-ids.csv")
    book = openpyxl.Workbook()
    for row in (["user_id", "item_id", "rating"], ["1.0", 10.0, 5], [None, 10, 4], ["2.0", 11, 3]):
        book.active.append(row)
    decimals = [Decimal("1.0"), None, Decimal("2.0")]
    return {
        "csv": AWKWARD / "float-ids.csv",
        "decimal-comma": frame.astype(float).to_csv(sep=";", decimal=",", na_rep="nan"),
        "json": frame.to_json(orient="records"),
        "frame": frame,
        "frame-of-text": frame.map(str),
        "parquet": saved(frame.to_parquet),
        "decimals": saved(frame.assign(user_id=decimals).to_parquet),
        "excel": saved(book.save),
    }


FLOAT_IDS = float_ids()


@pytest.mark.parametrize("source", FLOAT_IDS.values(), ids=FLOAT_IDS)
def test_ids_that_were_floats_are_whole_numbers(source):
    pairs = [(review.user[:6], review.item) for review in read(source)]
    assert pairs == [("1", "10"), ("guest-", "10"), ("2", "11")]


@pytest.mark.parametrize(
    "ids",
    [
        ["1.0", "1.10"],
        ["1.0", "1"],
        ["1.0", "1.00"],
        ["2.0", "mug"],
        ["0108775015.0"],
        ["1.000"],
        ["nan"],
    ],
)
def test_other_ids_with_a_point_are_text(ids):
    content = table("user_id,sku,rating", *(f"u,{item},5" for item in ids))
    assert [review.item for review in read(content)] == ids


@pytest.mark.parametrize("gap", ["nan", "NA", "<NA>", "None", "NULL", "guest"])
def test_a_word_may_fill_the_gaps_between_floats(gap):
    content = table("user_id,sku,rating", "1.0,i,5", f"{gap},i,5", "2.0,i,5")
    assert [review.user[:6] for review in read(content)] == ["1", "guest-", "2"]


def test_pairs_lose_their_floats_too():
    assert list(read_pairs(io.StringIO("user,item\n1.0,10.0\n"))) == [("1", "10")]


def test_rows_without_an_item_name_the_columns_that_they_fill():
    with opened(AWKWARD / "okendo-mixed-ids.csv") as checked:
        values = checked.as_dict()["files"][0]["skipped"][0]["values"]
        assert {column: rows.total() for column, rows in values.items()} == {"handle": 1, "sku": 1}
        assert [line.split()[0] for line in checked.describe()[3:5]] == ["'handle'", "'sku'"]


def test_olists_title_and_text():
    first, *_ = read(AWKWARD / "olist.csv", columns={"user": "", "item": "order_id"})
    assert (first.title, first.text) == ("Gostei", "Caneca bem embalada.")


@pytest.mark.parametrize(
    "prose", ["fits my desk", "NOT WORTH THE MONEY", "Sturdy.", "质量很好", "음악이 오래 남는다"]
)
def test_prose_under_an_unknown_name_is_never_left_out(prose):
    content = table("user,item,rating,Mielipide", "u,i,5,", "v,i,5,", f"w,i,5,{prose}")
    assert "--column text='Mielipide'" in refusal(content)
    assert read(content, columns={"text": "Mielipide"})[2].text == prose
    assert read(content, columns={"text": ""})[2].text == ""


def test_prose_is_found_in_repeated_rows_and_beside_an_empty_text():
    rows = ["u,i,5,,fits my desk", "v,j,2,,far too loud"] * 2
    assert "--column text='Mielipide'" in refusal(table("user,item,rating,text,Mielipide", *rows))


def test_facts_about_an_item_are_not_taken_for_a_review():
    header = "user,item,rating,about,product_name,film,reply"
    rows = [f"{user},i,5,A mug for tea.,Mug for {user},Toy Story,Thank you {user}" for user in "uv"]
    assert len(read(table(header, *rows))) == 2


def test_names_of_things_are_not_taken_for_a_review():
    rows = ["u,i,5,Gone with the Wind,Acme Inc.,extra large", "v,j,4,Up,Bank of Ulm,small"]
    assert len(read(table("user,item,rating,movie,company,size", *rows))) == 2


def test_thumbs_are_one_and_zero():
    with opened(AWKWARD / "thumbs.csv", columns={"rating": "voted_up"}) as checked:
        assert [review.rating for review in checked.reviews()] == [1, 0, 1]
        assert checked.scale == Scale(0, 1)


@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("Yes", "no"),
        (True, False),
        ("Recommended", "Not Recommended"),
        ("👍", "👎"),
        ("ja", "nein"),
    ],
)
def test_any_yes_and_no_are_on_a_scale_of_their_own(up, down):
    def rated(*ratings):
        return json.dumps([{"user": "u", "item": "i", "rating": rating} for rating in ratings])

    assert [review.rating for review in read(rated(up, down))] == [1, 0]
    assert "look like 0-1, but the store is on 1-5" in refusal(rated(up), known_scale=Scale())
    assert "on 0-1, not on 1-5" in refusal(rated(up), scale=Scale())


def test_a_stray_no_among_stars_is_no_rating():
    content = table("user,item,rating", "u,i,5", "v,i,no", "w,i,4")
    assert skips(content) == {"rating is not a number": [3]}


def test_an_option_names_the_item_of_a_whole_file():
    path, columns = AWKWARD / "one-item-per-file_13.json", {"user": "username"}
    assert "add --item ID" in refusal(path, columns=columns)
    assert [review.item for review in read(path, columns=columns, item="13")] == ["13"] * 3


def test_a_rare_separator_is_named():
    path = AWKWARD / "dollar-separated.csv"
    assert "'show_id', 'user_rate'" in refusal(path)
    assert "split at '$'; --separator" in refusal(path)
    columns = {"user": "username", "item": "show_id", "rating": "user_rate"}
    assert read(path, columns=columns)[1].text == "Długi, głośny, pusty, męczący, zbędny."


@pytest.mark.parametrize("separator", ["^", "~", "::", ":", "#@#", "\x01", " ", "||"])
def test_other_separators_are_found_or_given(separator):
    content = table("user,item,rating,text", 'u,i,5,"a,b"').replace(",", separator)
    expected = [Review("u", "i", 5, text=f"a{separator}b")]
    assert read(content) == read(content, separator=separator) == expected


def test_a_file_without_a_header_can_be_given_one():
    path = AWKWARD / "double-colon.dat"
    assert "split at '::'" in refusal(path)
    assert "--header" in refusal(path)
    reviews = read(path, header=["user", "item", "rating", "time"])
    assert [(r.user, r.item, r.rating) for r in reviews][::2] == [("1", "10", 5), ("2", "11", 4)]


def test_an_unknown_header_is_still_the_one_that_is_listed():
    assert "are 'urlDrugName', 'rating', " in refusal(AWKWARD / "tabs-unknown-headers.tsv")
    content = table("Spring, summer and autumn", "a;b;c", "1;2;x, y, z, w", "3;4;v")
    assert "are 'a', 'b', 'c' (split at ';'" in refusal(content)


@pytest.mark.parametrize("rows", [3, 1_500, 3_000], ids=["small", "many-keys", "over-a-row"])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "values", "list"])
def test_other_pandas_layouts_get_advice(orient, rows):
    text = "x" * 1000 if rows == 3_000 else "Good"
    frame = pd.DataFrame({"user_id": range(rows), "sku": "i", "rating": 5, "text": text})
    content = (
        json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    )
    assert 'orient="records"' in refusal(content)


def test_the_pandas_layouts_that_hold_records_are_read():
    frame = pd.read_json(AWKWARD / "pandas-default.json")
    assert len(read(frame.to_json(orient="table"))) == 3
    assert len(read(frame.to_json(orient="records"))) == 3


def test_python_literals_are_told_from_json():
    for content in (
        AWKWARD / "python-literals.json",
        "[{u'a': 1}]",
        gzip.compress(b"[\n {'a': 1}]"),
    ):
        assert "single quotes, which are not JSON" in refusal(content)


def test_structs_are_columns_as_nested_keys_are():
    frame = pl.DataFrame([{"reviewer": {"id": 7}, "product": {"sku": "i"}, "rating": 5}])
    assert read(frame) == read(saved(frame.write_parquet)) == [Review("7", "i", 5)]
