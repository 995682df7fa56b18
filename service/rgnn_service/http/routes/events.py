"""Views, carts and purchases."""

from dataclasses import dataclass

from pydantic import Field

from rgnn.event import Event, EventType
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import Batch, Body, Date, Deleted, Id, Pair, UrlId, checked, example
from rgnn_service.results import EventResult

router = api_router("Writing")


class NewEvent(Pair):
    model_config = example(user="ann", item="kettle-03", type="purchase", order="1001")

    type: EventType
    time: Date | None = Field(None, description="When it happened; now, by default")
    order: Id | None = Field(None, description="Purchases of one order were bought together")

    def event(self) -> Event:
        return Event(self.user, self.item, self.type, self.time, self.order)


class NewEvents(Body):
    model_config = example(events=[{"user": "ann", "item": "kettle-01", "type": "view"}])

    events: Batch[NewEvent]


@dataclass(frozen=True, slots=True)
class EventReceipt:
    """What became of one event."""

    user: str
    item: str
    type: EventType
    result: EventResult


@dataclass(frozen=True, slots=True)
class EventReceipts:
    results: list[EventReceipt]


@router.post("/events")
async def add_event(backend: BackendDep, body: NewEvent) -> EventReceipt:
    """Answers once the event is stored, and the next list shows it. Safe to send again."""
    result = await backend.events.submit(body.event())
    return EventReceipt(body.user, body.item, body.type, result)


@router.post("/events/batch")
async def add_events(backend: BackendDep, body: NewEvents) -> EventReceipts:
    """The same for many events. An invalid one refuses them all."""
    events = checked("events", body.events, NewEvent.event)
    results = zip(events, await backend.add_events(events), strict=True)
    return EventReceipts([EventReceipt(e.user, e.item, e.type, result) for e, result in results])


@router.delete("/events")
async def delete_event(
    backend: BackendDep,
    user: UrlId,
    item: UrlId,
    type: EventType = "purchase",
    order: UrlId | None = None,
    time: Date | None = None,
) -> Deleted:
    """Takes an event back for good, as for a refund. With no order or time, all of its type go."""
    event = Event(user, item, type, time, order)
    return Deleted(await backend.changes.run(lambda r: r.delete_event(event)))
