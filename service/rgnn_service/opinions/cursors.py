"""A place in a history, as text that a storefront can hand to a browser.

The place names a review's author, so it is encrypted with a key that the store holds. The cipher
is the SIV construction: a keyed hash of the place both authenticates it and seeds its key stream.
"""

import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import shake_256
from hmac import compare_digest, digest

import orjson

from rgnn.errors import InvalidInputError
from rgnn_service.stores import Store
from rgnn_service.stores.entries import Key, Table
from rgnn_service.stores.records import Owner, name_of
from rgnn_service.stores.reviews import Position

MAX_CURSOR_LENGTH = 5_000

_KEY = Key(Table.SINGLES, b"cursor_key")
_TAG_SIZE = 18
_BLOCK = 48  # Padding to this many bytes hides the length of an id.


class Cursors:
    """The cursors of one id's history. Those of another id or store are refused."""

    def __init__(self, store: Store, owner: Owner) -> None:
        while (key := store.entries.get([_KEY])[0]) is None:
            store.entries.write({_KEY: secrets.token_bytes()}, expected={_KEY: None})
        self._key = digest(key, name_of(owner).encode(), "sha256")

    def seal(self, position: Position) -> str:
        plain = orjson.dumps(list(position))
        plain += b" " * (-len(plain) % _BLOCK)
        tag = self._tag(plain)
        return urlsafe_b64encode(tag + self._crypt(tag, plain)).decode()

    def open(self, cursor: str) -> Position:
        try:
            sealed = urlsafe_b64decode(cursor)
        except ValueError:
            sealed = b""
        tag = sealed[:_TAG_SIZE]
        plain = self._crypt(tag, sealed[_TAG_SIZE:])
        if not compare_digest(tag, self._tag(plain)):
            raise InvalidInputError("cursor", "is not the `next` of a page of these reviews")
        return Position(*orjson.loads(plain))

    def _tag(self, plain: bytes) -> bytes:
        return digest(self._key, plain, "sha256")[:_TAG_SIZE]

    def _crypt(self, tag: bytes, text: bytes) -> bytes:
        stream = shake_256(self._key + tag).digest(len(text))
        return bytes(a ^ b for a, b in zip(text, stream, strict=True))
