"""Files of (user, item) pairs to score."""

from collections.abc import Iterator
from functools import partial

from rgnn.errors import InvalidInputError
from rgnn.files.cells import IdReader
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import UnusableFileError
from rgnn.files.reviews.columns import map_columns, review_schema
from rgnn.files.tables.sources import Source, mapped_tables
from rgnn.files.tables.table import SkippedRowError
from rgnn.review import SIDES, as_id


def read_pairs(source: Source, options: ReadOptions | None = None) -> Iterator[tuple[str, str]]:
    """One pair for each row, in order. A bad row is refused, so that answers line up with rows."""
    options = options or ReadOptions()
    options.check_use("reviews")
    mapper = partial(map_columns, options=options, fields=SIDES)
    tables = mapped_tables(source, options, review_schema(options), mapper, [])
    for table, columns in tables:
        if "user" not in columns.fields:
            raise UnusableFileError(table.name, "pairs need a user; add --column user=NAME")
        ids = {side: IdReader(table, p, columns.verbatim) for side, p in columns.fields.items()}
        for line, cells in table.rows(list(columns.fields.values())):
            try:
                if isinstance(cells, SkippedRowError):
                    raise cells
                user = as_id("user", ids["user"].read(cells[0]))
                item = as_id("item", options.item or ids["item"].read(cells[1]))
            except (SkippedRowError, InvalidInputError) as error:
                raise UnusableFileError(table.name, f"{table.unit} {line:,}: {error}") from None
            yield user, item
