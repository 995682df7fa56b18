"""Checked rows waiting on disk, so that nothing is stored before every file has passed."""

import sqlite3
from datetime import datetime, timedelta
from typing import ClassVar

from rgnn.review import EPOCH, UNDATED


class Spool:
    """A temporary SQLite file: its memory is bounded, and it is gone even after a kill."""

    schema: ClassVar[str]

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE;{self.schema}")

    def close(self) -> None:
        self._db.close()


def moment(stamp: int) -> datetime | None:
    return None if stamp == UNDATED else EPOCH + timedelta(0, 0, stamp)
