"""The event: a user viewed an item, put it in a cart, or bought it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from rgnn.errors import InvalidInputError
from rgnn.review import as_id, check_date, microseconds

EventType = Literal["view", "cart", "purchase"]
EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)


@dataclass(frozen=True, slots=True)
class Event:
    """An instance is always valid."""

    user: str
    item: str
    type: EventType
    time: datetime | None = None
    order: str | None = None
    """Purchases of one order were bought together."""

    def __post_init__(self) -> None:
        for field in ("user", "item") if self.order is None else ("user", "item", "order"):
            object.__setattr__(self, field, as_id(field, getattr(self, field)))
        if self.type not in EVENT_TYPES:
            raise InvalidInputError("type", "must be view, cart or purchase")
        check_date("time", self.time)

    @property
    def happened(self) -> int:
        """Its place in a history, in microseconds, on the clock of `Review.written`."""
        return microseconds(self.time)


def order_number(order: str) -> str:
    """Shopify's webhooks number an order 1001, and its exports #1001."""
    return order.lstrip("#")
