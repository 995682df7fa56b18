"""Writing the catalogue."""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from rgnn.item import MAX_LABEL_LENGTH, MAX_URL_LENGTH, Item, ItemUpdate
from rgnn.review import MAX_TEXT_LENGTH, MAX_TITLE_LENGTH
from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import Batch, Body, Id, Number, UrlId, at_most, batch_of, example

router = api_router("Writing")

_TEXT = {"type": "string", "maxLength": MAX_LABEL_LENGTH}
_ATTRIBUTE = [_TEXT, {"type": "number"}, {"type": "boolean"}, {"type": "array", "items": _TEXT}]

Label = Annotated[str, at_most(MAX_LABEL_LENGTH)]
Url = Annotated[str, at_most(MAX_URL_LENGTH)]


class ItemFields(Body):
    """A field that is left out stays, and null clears one."""

    model_config = example(title="Swift kettle", categories=["Kitchen > Kettles"], price=29.5)

    available: bool | None = Field(None, description="An unavailable item leaves the lists")
    title: Annotated[str, at_most(MAX_TITLE_LENGTH)] | None = None
    description: Annotated[str, at_most(MAX_TEXT_LENGTH)] | None = None
    categories: list[Label] | None = Field(None, description="Each may be a path, as in A > B")
    brand: Label | None = None
    price: Number | None = None
    url: Url | None = None
    image: Url | None = None
    group: Id | None = Field(None, description="Variants of one product share it")
    attributes: dict[str, Annotated[Any, WithJsonSchema({"anyOf": _ATTRIBUTE})]] | None = Field(
        None, description="They replace all that the item had"
    )

    def changes(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"item"})


class ItemEntry(ItemFields):
    model_config = example(item="kettle-03", price=24)

    item: Id


class ItemEntries(Body):
    model_config = example(items=[{"item": "kettle-03", "available": True, "price": 24}])

    items: Batch[ItemEntry]


@router.put("/items/{item:id}")
@router.put("/items")
async def update_item(backend: BackendDep, body: ItemFields, item: UrlId) -> Item:
    """Sets fields of an item's entry, and gives the whole of it."""
    return await backend.changes.run(lambda r: r.update_item(item, **body.changes()))


@router.post("/items/batch", response_model_exclude_unset=True)
async def update_items(backend: BackendDep, body: ItemEntries) -> ItemEntries:
    """The same for many items, given without their empty fields. An invalid one refuses all."""
    updates = [ItemUpdate(entry.item, entry.changes()) for entry in body.items]
    with batch_of("items"):
        items = await backend.changes.run(lambda r: r.update_items(updates))
    return ItemEntries(items=list(map(_entry, items)))


def _entry(item: Item) -> ItemEntry:
    fields = {"item": item.item, "available": item.available, **item.given()}
    return ItemEntry.model_validate(fields, strict=False)
