"""Every user's list, as a stream."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from rgnn.errors import RgnnError
from rgnn.progress import Progress
from rgnn_service.recommend.lists import Lists, Ranking
from rgnn_service.recommend.selection import Selection
from rgnn_service.stores import Store


class ModelChangedError(RgnnError):
    def __str__(self) -> str:
        return "another model went live before every user had a list; start again"


def every_list(
    store: Store, lists: Lists, selection: Selection, lang: str | None, progress: Progress
) -> Iterator[tuple[str, Ranking]]:
    """Each user who has reviews or events at the start, once, in code point order."""
    version = lists.load().model.version
    reviewers = (user for user, _ in store.reviews.revisions("user"))
    # A database without a name is a temporary file, so the users need not fit in memory.
    with closing(sqlite3.connect("", check_same_thread=False)) as users:
        users.execute("CREATE TABLE users (id TEXT PRIMARY KEY) WITHOUT ROWID")
        found = zip(chain(reviewers, store.events.users()))
        total = users.executemany("INSERT OR IGNORE INTO users VALUES (?)", found).rowcount
        for done, (user,) in enumerate(users.execute("SELECT id FROM users ORDER BY id"), 1):
            lists.load()  # Nobody waits for an answer, so none need come from a shortlist.
            if (ranking := lists.recommend(user, (), selection, lang)).model != version:
                raise ModelChangedError
            yield user, ranking
            progress("Making lists", done, total)
