"""Unpacking gzip, bzip2, xz, zip and tar, within the limits."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from rgnn.files.refusals import (
    MAX_ARCHIVE_DEPTH,
    MAX_ARCHIVE_FILES,
    UnusableFileError,
    check_expansion,
    truncated,
)

ZIP_MAGIC = b"PK\x03\x04"

_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, OSError)


@contextmanager
def on_disk(stream: IO[Any], on_bytes: Callable[[int], None] | None = None) -> Iterator[Path]:
    """A private copy of a stream, since every file is read more than once."""
    with TemporaryDirectory(prefix="rgnn-") as folder:
        path = Path(folder, "content")
        with path.open("wb") as copy:
            while block := stream.read(2**20):
                if on_bytes:
                    on_bytes(len(block))
                copy.write(block.encode() if isinstance(block, str) else block)
        yield path


class Unpacker:
    """Finds the plain files in one source. The limits hold for all its archives together."""

    def __init__(self, name: str, path: Path) -> None:
        self._name = name
        self._packed = path.stat().st_size
        self._unpacked = 0
        self._files = 0

    def files(self, name: str, path: Path, depth: int = 0) -> Iterator[tuple[str, Path]]:
        """Each file's name and path. A path is valid only until the next is asked for."""
        try:
            members = self._members(name, path)
            if members is None:
                yield name, path
                return
            if depth == MAX_ARCHIVE_DEPTH:
                raise UnusableFileError(name, f"is packed more than {depth} times; unpack it first")
            for member, stream in members:
                with stream, on_disk(stream, self._add_bytes) as copy:
                    yield from self.files(member, copy, depth + 1)
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno:  # The disk failed, not the file.
                raise
            raise truncated(name, str(error)) from error

    def _members(self, name: str, path: Path) -> Iterator[tuple[str, IO[bytes]]] | None:
        with path.open("rb") as file:
            head = file.read(265)
        for magic, decompress in _DECOMPRESSORS.items():
            if head.startswith(magic):
                return iter([(name, decompress(path))])
        if head[257:] in (b"ustar\x0000", b"ustar  \0"):
            return self._tar_members(name, path)
        if not head.startswith(ZIP_MAGIC):
            return None
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
        self._add_files(len(entries))
        # zipfile never gives more than an entry declares, so a bomb is known before unpacking.
        declared = sum(entry.file_size for entry in entries)
        check_expansion(self._name, self._packed, self._unpacked + declared)
        names = {entry.filename for entry in entries}
        if "META-INF/manifest.xml" in names:
            raise UnusableFileError(name, "is an OpenDocument file; save it as .xlsx or CSV")
        return None if "[Content_Types].xml" in names else self._zip_members(name, path)

    def _zip_members(self, name: str, path: Path) -> Iterator[tuple[str, IO[bytes]]]:
        with zipfile.ZipFile(path) as archive:
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                if entry.is_dir() or _is_hidden(entry.filename):
                    continue
                try:
                    stream = archive.open(entry)
                except RuntimeError as error:
                    problem = "has a password or an unusual compression; unpack it first"
                    raise UnusableFileError(name, problem) from error
                yield f"{name}/{entry.filename}", stream

    def _tar_members(self, name: str, path: Path) -> Iterator[tuple[str, IO[bytes]]]:
        with tarfile.open(path, "r:") as archive:
            for entry in archive:
                self._add_files(1)
                stream = archive.extractfile(entry) if entry.isfile() else None
                if stream and not _is_hidden(entry.name):
                    yield f"{name}/{entry.name}", stream
            end = archive.offset
        # tarfile takes a missing or damaged header for the end, and says nothing.
        with path.open("rb") as file:
            file.seek(end)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise truncated(name, "the tar archive has no end mark")

    def _add_files(self, files: int) -> None:
        self._files += files
        if self._files > MAX_ARCHIVE_FILES:
            problem = f"holds over {MAX_ARCHIVE_FILES:,} files, the limit; unpack it first"
            raise UnusableFileError(self._name, problem)

    def _add_bytes(self, size: int) -> None:
        self._unpacked += size
        check_expansion(self._name, self._packed, self._unpacked)


def _is_hidden(member: str) -> bool:
    return member.startswith("__MACOSX/") or PurePosixPath(member).name.startswith(".")
