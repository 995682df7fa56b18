import csv
import io
import json

import pytest

from rgnn.files import UnusableFileError
from tests.core.files.shortcuts import opened, read, refusal

WAY_ON = "If it is whole, end it with a line break"
LAST = {
    "user_id": "zoë@example.com",
    "sku": "cable/6m",
    "rating": "10",
    "title": "Solide",
    "text": 'Très bon, the "G"\nholds 音',
    "date": "2024-03-13 10:25:00+02:00",
    "updated": "1710500000",
    "review_id": "1234",
    "lang": "fr-CA",
    "status": "published",
}
FIRST = LAST | {"user_id": "ann@example.org", "sku": "mug", "rating": "8", "review_id": "77"}


def written(rows, last, separator=",", **dialect):
    file = io.StringIO()
    columns = [*(column for column in rows[0] if column != last), last]
    writer = csv.DictWriter(file, columns, delimiter=separator, lineterminator="\n", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue().encode()


def imported(content, store, **options):
    """The changes that would be stored, beside the reviews of `store`."""
    held = {(review.user, review.item): review for review in store}

    def counterparts(side, owner):
        return [r.item if side == "user" else r.user for r in store if r.owner(side) == owner]

    with opened(content, **options) as checked:
        checked.refuse_truncated(lambda pairs: [held.get(pair) for pair in pairs], counterparts)
        return list(checked.changes())


def assert_no_cut_stores_a_stump(content, start):
    options = {"encoding": "utf-8"}  # detecting it would take most of the time
    store = read(content, **options)
    assert imported(content.rstrip(b"\n"), store, **options) == store
    for end in range(start, len(content)):
        try:
            changes = imported(content[:end], store, **options)
        except UnusableFileError as error:
            assert "is truncated or damaged" in str(error), content[:end]
            assert "line" in str(error)
        else:
            assert all(change in store for change in changes), content[:end]


@pytest.mark.parametrize("last", LAST)
@pytest.mark.parametrize("separator", [",", "\t"], ids=["csv", "tsv"])
def test_no_cut_in_the_last_cell_stores_a_stump(last, separator):
    content = written([FIRST, LAST], last, separator)
    assert_no_cut_stores_a_stump(content, len(content) - len(LAST[last].encode()) - 8)


@pytest.mark.parametrize("last", ["text", "title", "rating", "date", "review_id"])
def test_no_cut_doubles_a_guests_review(last):
    guest = {k: v for k, v in LAST.items() if k != "review_id" or k == last} | {"user_id": ""}
    content = written([{key: FIRST[key] for key in guest}, guest], last)
    assert_no_cut_stores_a_stump(content, len(content) - len(LAST[last].encode()) - 8)


def test_no_cut_in_a_row_of_quoted_cells_stores_a_stump():
    content = written([FIRST, LAST], "text", quoting=csv.QUOTE_ALL)
    assert_no_cut_stores_a_stump(content, content.index(b'"zo'))


def test_no_cut_in_json_lines_passes():
    record = {"user": "u", "item": "i", "rating": 5, "meta": {}, "text": "Très :-} bon"}
    line = json.dumps(record, ensure_ascii=False).encode()
    for end in range(1, len(line)):
        assert "is truncated or damaged (line 2 " in refusal(line + b"\n" + line[:end])


@pytest.mark.parametrize(
    ("encoding", "above", "text"),
    [
        ("utf-8", "Good", "Très"[:3]),
        ("utf-8", "Très bon", "Très"[:3]),
        ("utf-8", "质量很好，非常满意", "质量很好"),
        ("utf-16", "Good", "Good"),
        ("cp932", "とても良い商品です", "とても良い"),
        ("gbk", "质量很好，非常满意", "质量很好"),
    ],
)
def test_a_cut_within_a_character_is_named(encoding, above, text):
    content = f"user,item,rating,text\nu,i,5,{above}\nv,i,5,{text}".encode(encoding)
    assert read(content)[1].text == text
    message = refusal(content[:-1])
    assert "line 3 stops in the middle of a character" in message
    assert WAY_ON in message


@pytest.mark.parametrize(
    ("last", "stump"),
    [
        ("text", ""),
        ("rating", "1"),
        ("rating", ""),
        ("sku", "cable/6"),
        ("user_id", "zoë@example.co"),
        ("date", "2024-03-1"),
        ("date", "2024-03-13 10:25:00"),
        ("date", ""),
        ("updated", "171050000"),
        ("status", "publ"),
        ("status", "t"),
        ("status", ""),
    ],
)
def test_the_rows_above_show_a_stump_without_a_store(last, stump):
    rows = [LAST | {"user_id": f"u{n}@example.com", "text": "Good"} for n in range(21)]
    content = written([*rows[:-1], rows[-1] | {last: stump}], last)
    assert "line 22 " in refusal(content[:-1])
    assert WAY_ON in refusal(content[:-1])
    assert len(read(content)) >= 20


@pytest.mark.parametrize(
    ("last", "edit"),
    [
        ("text", "Another text"),
        ("text", "Très bon,"),
        ("rating", "3"),
        ("date", "2024-03-12 10:25:00+02:00"),
        ("updated", "1710600000"),
        ("status", "pending"),
        ("status", "escalated"),
    ],
)
def test_an_edit_needs_no_final_line_break(last, edit):
    store = read(written([FIRST, LAST], last))
    content = written([FIRST, LAST | {last: edit}], last)
    assert imported(content[:-1], store) == imported(content, store) != store


def test_a_line_break_lets_a_shortened_text_in():
    store = read("user,item,rating,text\nu,i,5,Good but it broke\n")
    shortened = "user,item,rating,text\nu,i,5,Good"
    with pytest.raises(UnusableFileError, match=f"line 2 ends in 'Good'.*{WAY_ON}"):
        imported(shortened, store)
    assert imported(f"{shortened}\n", store)[0].text == "Good"


def test_a_stump_does_not_replace_a_row_of_the_same_import():
    whole = b"user,item,rating,text\nu,i,5,Good but it broke\n"
    assert "another row" in refusal([io.BytesIO(whole), io.BytesIO(whole[:-9])])


def test_tsv_without_quoting_needs_no_final_line_break():
    content = 'user\titem\trating\ttext\nu\ti\t5\t"Never closed\nv\ti\t5\tFine'
    assert [review.text for review in read(content)] == ['"Never closed', "Fine"]
