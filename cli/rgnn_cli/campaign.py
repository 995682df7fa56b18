"""Every user's list as a table, with one row for each pick."""

import csv
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from rgnn.batches import batched
from rgnn.replacing import replacing
from rgnn_cli import output
from rgnn_service.recommend import ModelChangedError, Ranking

Lists = Iterable[tuple[str, Ranking]]

ROWS_AT_ONCE = 20_000

_COLUMNS = {
    "user": pa.string(),
    "rank": pa.int32(),
    "item": pa.string(),
    "score": pa.float64(),
    "rating": pa.float64(),
    "title": pa.string(),
    "price": pa.float64(),
    "url": pa.string(),
    "image": pa.string(),
    "reason": pa.string(),
    "reason_kind": pa.string(),
    "reason_item": pa.string(),
    "quote": pa.string(),
    "model": pa.string(),
}


def write(make_lists: Callable[[], Lists], path: Path | None) -> None:
    """To standard output, or to a file that takes its name only once it is whole."""
    if path is None:
        _write_csv(make_lists(), sys.stdout)
        sys.stdout.flush()
        return
    try:
        _write_file(make_lists(), path)
    except ModelChangedError:
        output.note("Another model went live, so the lists start again")
        _write_file(make_lists(), path)


def _write_file(lists: Lists, path: Path) -> None:
    with replacing(path) as file:
        if path.suffix.lower() == ".parquet":
            _write_parquet(lists, file)
        else:
            text = io.TextIOWrapper(file, "utf-8", newline="")
            _write_csv(lists, text)
            text.detach()


def _write_csv(lists: Lists, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_COLUMNS)
    writer.writerows(map(_cell, row) for row in _rows(lists))


def _cell(value: object) -> object:
    return output.cell(value) if isinstance(value, str) else value


def _write_parquet(lists: Lists, file: IO[bytes]) -> None:
    schema = pa.schema(_COLUMNS)
    with pq.ParquetWriter(file, schema) as writer:
        for rows in batched(_rows(lists), ROWS_AT_ONCE):
            writer.write_table(pa.table(list(zip(*rows, strict=True)), schema=schema))


def _rows(lists: Lists) -> Iterator[tuple[object, ...]]:
    for user, ranking in lists:
        for rank, pick in enumerate(ranking.items, 1):
            reason = pick.reason
            quote = " ".join(reason.quote.text.split()) if reason.quote else None
            yield (
                *(user, rank, pick.item, round(pick.score, 4), round(pick.rating, 2)),
                *(pick.title, pick.price, pick.url, pick.image),
                *(reason.text, reason.kind, reason.item, quote, ranking.model),
            )
