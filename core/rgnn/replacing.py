"""Writing a file whole or not at all."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, which takes the path once it is whole and on disk."""
    path = path.resolve()
    prefix = f".{path.name}.partial-"
    for left in path.parent.glob(f"{glob.escape(prefix)}*"):  # A run that was killed left it.
        left.unlink(missing_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=prefix, delete=False) as partial:
        try:
            yield partial
            partial.flush()
            os.fsync(partial.fileno())
            Path(partial.name).replace(path)
        finally:
            Path(partial.name).unlink(missing_ok=True)
