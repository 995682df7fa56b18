"""rgnn block, rgnn unblock, rgnn blocks"""

from typing import Annotated

from typer import Argument, BadParameter, Option

from rgnn_cli import options, output, stores

_Word = Annotated[
    str | None, Argument(metavar="[WORD]", help="A word, or a phrase in quotation marks.")
]
_Review = Annotated[
    tuple[str, str] | None,
    Option("--review", metavar="USER ITEM", help="This user's review of this item."),
]


def block(word: _Word = None, review: _Review = None, store: options.Store = None) -> None:
    """Keep a word, a phrase or a review from being quoted to shoppers.

    A word is blocked in all its forms. A blocked review still counts in ratings and tallies.

    \b
    Examples:
      rgnn block Rivalmart
      rgnn block "Dana Kowalczyk"
      rgnn block --review shopper-017 kettle-03
    """
    _check_one(word, review)
    with stores.connect(store) as shop:
        is_new = shop.block_review(*review) if review else shop.block_word(word or "")
    output.say("Blocked" if is_new else "It was already blocked")


def unblock(word: _Word = None, review: _Review = None, store: options.Store = None) -> None:
    """Lift a block.

    \b
    Examples:
      rgnn unblock Rivalmart
      rgnn unblock --review shopper-017 kettle-03
    """
    _check_one(word, review)
    with stores.connect(store) as shop:
        lifted = shop.unblock_review(*review) if review else shop.unblock_word(word or "")
    output.say("Unblocked" if lifted else "There is no such block; `rgnn blocks` lists them")


def blocks(store: options.Store = None, json: options.Json = False) -> None:
    """List the blocked words and reviews.

    \b
    Examples:
      rgnn blocks
      rgnn blocks --json
    """
    with stores.connect(store) as shop:
        found = shop.blocks()
    if json:
        output.emit(found)
    elif found.words or found.reviews:
        output.say(*(f"word    {word}" for word in found.words))
        output.table(("review", review.user, review.item) for review in found.reviews)
    else:
        output.say("Nothing is blocked")


def _check_one(word: str | None, review: tuple[str, str] | None) -> None:
    if (word is None) == (review is None):
        raise BadParameter("give either a WORD or --review USER ITEM")
