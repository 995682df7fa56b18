"""A place in a history, as text that a storefront can hand to a browser.

The place names a review's author, so it is encrypted with a key that the store holds.
"""

import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from rgnn.errors import InvalidInputError
from rgnn_service.stores import Store
from rgnn_service.stores.entries import Key, Table
from rgnn_service.stores.records import Owner, name_of
from rgnn_service.stores.reviews import Position

MAX_CURSOR_LENGTH = 5_000

_KEY = Key(Table.SINGLES, b"cursor_key")
_KEY_BYTES = 32
_BLOCK = 48  # Padding to this many bytes hides the length of an id.
_SPARE = 2  # With the cipher's 16 bytes, these spare base64 its "=", which a URL must escape.


class Cursors:
    """The cursors of one id's history. Those of another id or store are refused."""

    def __init__(self, store: Store, owner: Owner) -> None:
        while (key := store.entries.get([_KEY])[0]) is None:
            store.entries.write({_KEY: secrets.token_bytes(_KEY_BYTES)}, expected={_KEY: None})
        self._cipher, self._owner = AESSIV(key), [name_of(owner).encode()]

    def seal(self, position: Position) -> str:
        plain = orjson.dumps(list(position))
        plain += b" " * (-len(plain) % _BLOCK + _SPARE)
        return urlsafe_b64encode(self._cipher.encrypt(plain, self._owner)).decode()

    def open(self, cursor: str) -> Position:
        try:
            plain = self._cipher.decrypt(urlsafe_b64decode(cursor), self._owner)
        except (ValueError, InvalidTag):
            problem = "is not the `next` of a page of these reviews"
            raise InvalidInputError("cursor", problem) from None
        return Position(*orjson.loads(plain))
