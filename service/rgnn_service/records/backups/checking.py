"""Reading a backup to its end, before any of it is restored."""

import os
import shutil
from array import array
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar

import numpy as np
from xxhash import xxh3_64_intdigest

from rgnn_service.records.backups import archive
from rgnn_service.records.backups.archive import BackupError, File, Header
from rgnn_service.stores.blocks import Block
from rgnn_service.stores.catalogue import Handle, ItemRecord
from rgnn_service.stores.events import ActivityRecord
from rgnn_service.stores.records import Record

Kind = TypeVar("Kind")


class CheckedBackup:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.reviews = self.items = self.activities = 0
        self.blocks: set[Block] = set()
        self.handles: dict[str, str] = {}
        hashes = array("Q")
        for entry in archive.read(file, name):
            match entry:
                case Header():
                    self.header = entry
                case Record(review):
                    hashes.append(_hash((review.user, review.item)))
                    self.reviews += 1
                case ItemRecord(item):
                    hashes.append(_hash((item.item,)))
                    self.items += 1
                case ActivityRecord(activity):
                    hashes.append(_hash(activity))
                    self.activities += 1
                case Handle(id_, handle):
                    self.handles[id_] = handle
                case Block():
                    self.blocks.add(entry)
        self._hashes = np.sort(hashes)

    def entries(self, kind: type[Kind]) -> Iterator[Kind]:
        return (entry for entry in archive.read(self._file, self._name) if isinstance(entry, kind))

    def holds(self, subject: tuple[str, ...]) -> bool:
        """Whether it has the entry of an item, the review of a pair, or events of an activity."""
        key = np.uint64(_hash(subject))
        place = self._hashes.searchsorted(key)
        return bool(place < len(self._hashes) and self._hashes[place] == key)


@contextmanager
def check(file: File) -> Iterator[CheckedBackup]:
    """Raises BackupError unless the backup is whole. A stream is copied, to be read again."""
    with ExitStack() as stack:
        if not isinstance(file, str | os.PathLike):
            shutil.copyfileobj(file, copy := stack.enter_context(TemporaryFile()))
            yield CheckedBackup(copy, "the input")
        elif Path(file).is_file():
            yield CheckedBackup(stack.enter_context(Path(file).open("rb")), os.fspath(file))
        else:
            raise BackupError(f"there is no file {os.fspath(file)}")


def _hash(subject: tuple[str, ...]) -> int:
    return xxh3_64_intdigest("\0".join(subject).encode())
