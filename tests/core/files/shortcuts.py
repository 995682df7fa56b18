"""Short ways for these tests to read a file."""

import io
from pathlib import Path

import pytest

from rgnn.files import ReadOptions, UnusableFileError, check

SAMPLES = Path(__file__).parent / "samples"
SHOPS = Path(__file__).parent / "shops"


def opened(content, check=check, **options):
    """A text or bytes is a file's content; anything else is a source as it is."""
    if isinstance(content, str):
        content = content.encode()
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    return check(source, ReadOptions(**options))


def read(content, **options):
    with opened(content, **options) as checked:
        return list(checked.reviews())


def skips(content, **options):
    with opened(content, **options) as checked:
        return {str(cause): skipped.lines for cause, skipped in checked.files[0].skipped.items()}


def refusal(content, **options):
    with pytest.raises(UnusableFileError) as raised:
        opened(content, **options)
    return str(raised.value)
