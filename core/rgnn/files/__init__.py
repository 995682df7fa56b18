"""Reading reviews, items and events from the files that users have, and writing our own export."""

from rgnn.files.events.checking import CheckedEvents, check_events
from rgnn.files.items.checking import CheckedItems, check_items
from rgnn.files.options import ReadOptions, parse_columns, parse_scale
from rgnn.files.refusals import UnusableFileError
from rgnn.files.report import FileReport
from rgnn.files.reviews.checking import CheckedReviews, check
from rgnn.files.reviews.export import to_json_line
from rgnn.files.reviews.pairs import read_pairs
from rgnn.files.reviews.retraction import Retraction
from rgnn.files.tables.sources import Source

__all__ = [
    "CheckedEvents",
    "CheckedItems",
    "CheckedReviews",
    "FileReport",
    "ReadOptions",
    "Retraction",
    "Source",
    "UnusableFileError",
    "check",
    "check_events",
    "check_items",
    "parse_columns",
    "parse_scale",
    "read_pairs",
    "to_json_line",
]
