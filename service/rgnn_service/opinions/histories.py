"""The reviews that pages run through: those that are shown, or those that the shop withholds."""

from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from rgnn.errors import InvalidInputError
from rgnn.review import Review, newest_first, other
from rgnn_service.stores import Store
from rgnn_service.stores.blocks import Block
from rgnn_service.stores.records import Owner, pair_of
from rgnn_service.stores.reviews import Position

Moderated = Literal["shown", "blocked", "hidden"]
"""A blocked review is among the shown ones too, since it still counts."""


class History(Protocol):
    def newest(self, limit: int) -> tuple[list[Review], int]:
        """The newest reviews, and the count of all."""

    def older(self, after: Position, limit: int) -> list[Review]: ...


def position(owner: Owner, review: Review) -> Position:
    return Position(review.written, review.owner(other(owner[0])))


def history_of(store: Store, owner: Owner, which: Moderated) -> History:
    if which not in get_args(Moderated):
        raise InvalidInputError("moderation", "must be shown, blocked or hidden")
    if which == "shown":
        return _Shown(store, owner)
    [links] = store.reviews.links([owner])
    others = links.hidden if which == "hidden" else links.shown
    pairs = [pair_of(owner, each) for each in others]
    if which == "blocked":
        blocks = store.blocks.all()
        pairs = [pair for pair in pairs if Block.of_review(pair) in blocks]
    return _Withheld(owner, newest_first(own.review for own in store.reviews.records(pairs)))


@dataclass(frozen=True, slots=True)
class _Shown:
    store: Store
    owner: Owner

    def newest(self, limit: int) -> tuple[list[Review], int]:
        [history] = self.store.reviews.histories([self.owner], limit)
        return history.reviews, history.count

    def older(self, after: Position, limit: int) -> list[Review]:
        return self.store.reviews.older(self.owner, after, limit)


@dataclass(frozen=True, slots=True)
class _Withheld:
    """No store keeps these in order, so all of them are read."""

    owner: Owner
    reviews: list[Review]

    def newest(self, limit: int) -> tuple[list[Review], int]:
        return self.reviews[:limit], len(self.reviews)

    def older(self, after: Position, limit: int) -> list[Review]:
        return [own for own in self.reviews if position(self.owner, own) < after][:limit]
