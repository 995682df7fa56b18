"""The part of a store that holds the words and the reviews that the shop will not have quoted."""

from collections import Counter
from collections.abc import Iterable
from secrets import token_bytes
from typing import Literal, NamedTuple, Self

from rgnn.errors import InvalidInputError
from rgnn_service.stores.entries import EntryStore, Key, Table
from rgnn_service.stores.records import Pair, folded, marker_name, pair_marker_name

MAX_BLOCKS = {"word": 1_000, "review": 10_000}

_STAMP = Key(Table.SINGLES, b"blocks:stamp")


class Block(NamedTuple):
    """A review is known by a hash of its pair, so that no block holds a user's id."""

    kind: Literal["word", "review"]
    digest: bytes
    subject: str
    """The word, or the review's item."""

    @classmethod
    def of_word(cls, word: str) -> Self:
        return cls("word", marker_name("word", word), word)

    @classmethod
    def of_review(cls, pair: Pair) -> Self:
        user, item = pair
        return cls("review", pair_marker_name(folded(user), item), item)


class BlockStore:
    def __init__(self, entries: EntryStore) -> None:
        self._entries = entries

    def stamp(self) -> bytes | None:
        """It changes with the blocks, in the same write. Read it before them."""
        return self._entries.get([_STAMP])[0]

    def all(self) -> set[Block]:
        return {
            Block("word" if name.startswith(b"w") else "review", name[1:], subject.decode())
            for name, subject in self._entries.scan(Table.BLOCKS)
        }

    def add(self, blocks: Iterable[Block]) -> int:
        """Count those that are new. If they do not all fit, none is added."""
        wanted = set(blocks)
        while True:
            stamp, stored = self.stamp(), self.all()
            if not (new := wanted - stored):
                return 0
            check_room(stored | new)
            entries = {_key(block): block.subject.encode() for block in new}
            if self._entries.write(entries | {_STAMP: token_bytes(8)}, expected={_STAMP: stamp}):
                return len(new)

    def remove(self, blocks: Iterable[Block]) -> int:
        """Count those that were there."""
        keys = [_key(block) for block in blocks]
        found = [key for key, value in zip(keys, self._entries.get(keys), strict=True) if value]
        if found:
            self._entries.write(dict.fromkeys(found) | {_STAMP: token_bytes(8)})
        return len(found)


def check_room(blocks: Iterable[Block]) -> None:
    for kind, count in Counter(block.kind for block in blocks).items():
        if count > MAX_BLOCKS[kind]:
            problem = f"would hold over {MAX_BLOCKS[kind]:,} {kind}s; lift some first"
            raise InvalidInputError("blocks", problem)


def _key(block: Block) -> Key:
    return Key(Table.BLOCKS, block.kind[0].encode() + block.digest)
