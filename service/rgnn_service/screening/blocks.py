"""Blocking words and reviews from being quoted, and listing those blocks."""

from collections.abc import Iterator
from dataclasses import dataclass

from rgnn.errors import InvalidInputError
from rgnn.review import check_text
from rgnn_service.records.addresses import stored_spellings
from rgnn_service.screening.blocked import MAX_BLOCK_LENGTH
from rgnn_service.screening.phrases import plain
from rgnn_service.stores import Store
from rgnn_service.stores.blocks import Block


@dataclass(frozen=True, slots=True)
class BlockedReview:
    user: str
    item: str


@dataclass(frozen=True, slots=True)
class Blocks:
    words: list[str]
    """They are in lower case, without punctuation."""
    reviews: list[BlockedReview]


def word_block(word: str) -> Block:
    check_text("word", word, MAX_BLOCK_LENGTH)
    if not (phrase := plain(word)):
        raise InvalidInputError("word", "has no letter or digit; give a word or a phrase")
    check_text("word", phrase, MAX_BLOCK_LENGTH)  # It is listed so, and may have grown.
    return Block.of_word(phrase)


def block_review(store: Store, user: str, item: str) -> bool:
    if not any(store.reviews.get([(id_, item) for id_ in stored_spellings(store, user)])):
        raise InvalidInputError("user", "has no review of this item; check both ids")
    block = Block.of_review((user, item))
    try:
        return bool(store.blocks.add([block]))
    except InvalidInputError:
        lift_spent(store)
        return bool(store.blocks.add([block]))


def lift_spent(store: Store) -> None:
    """Lift the blocks whose review is gone. A sync leaves them, in case the review comes back."""
    blocks = {block for block in store.blocks.all() if block.kind == "review"}
    store.blocks.remove(blocks - {block for block, _ in _reviews(store, blocks)})


def listing(store: Store) -> Blocks:
    blocks = store.blocks.all()
    words = sorted(block.subject for block in blocks if block.kind == "word")
    return Blocks(words, [review for _, review in _reviews(store, blocks)])


def _reviews(store: Store, blocks: set[Block]) -> Iterator[tuple[Block, BlockedReview]]:
    """A block holds no user, so each is sought among its item's reviewers."""
    for item in sorted({block.subject for block in blocks if block.kind == "review"}):
        for user in sorted(store.reviews.counterparts(("item", item))):
            if (block := Block.of_review((user, item))) in blocks:
                yield block, BlockedReview(user, item)
