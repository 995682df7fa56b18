"""The copies of trained bundles that are kept on disk."""

import tempfile
from pathlib import Path

from rgnn.errors import RgnnError
from rgnn.model.bundle import Bundle

KEPT = 5
_OURS = f"model-{'[0-9]' * 8}-{'[0-9]' * 6}-{'[0-9a-f]' * 6}.zip"


def prepare(folder: Path) -> None:
    """Find out before a long training that its result cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise RgnnError(
            f"cannot write to {folder} ({error.strerror}); name another folder with --artifacts"
        ) from error


def save(bundle: Bundle, folder: Path) -> Path:
    """Write the bundle whole or not at all, and remove all but the newest few."""
    path = folder / f"model-{bundle.manifest.version}.zip"
    partial = path.with_suffix(".partial")
    try:
        partial.write_bytes(bundle.to_bytes())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    for old in sorted(set(folder.glob(_OURS)) - {path}, reverse=True)[KEPT - 1 :]:
        old.unlink(missing_ok=True)
    return path
