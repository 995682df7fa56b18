"""Blocking words and reviews from being quoted. It needs a key that writes."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, Field

from rgnn_service.http.routing import BackendDep, api_router
from rgnn_service.http.schemas import Body, Pair, UrlId
from rgnn_service.screening.blocked import MAX_BLOCK_LENGTH
from rgnn_service.screening.blocks import Blocks

router = api_router("Writing")


class BlockedWord(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"word": "Rivalmart"}]})

    word: Annotated[str, Field(max_length=MAX_BLOCK_LENGTH, description="A word or a phrase")]


@dataclass(frozen=True, slots=True)
class Changed:
    """False if it already was as you asked."""

    changed: bool


@router.get("/blocks")
async def list_blocks(backend: BackendDep) -> Blocks:
    """The words and the reviews that are blocked."""
    return await backend.changes.run(lambda r: r.blocks())


@router.put("/blocks/words")
async def block_word(backend: BackendDep, body: BlockedWord) -> Changed:
    """Keeps a word or a phrase, in all its forms, out of what is meant for shoppers."""
    return Changed(await backend.changes.run(lambda r: r.block_word(body.word)))


@router.delete("/blocks/words")
async def unblock_word(backend: BackendDep, word: str) -> Changed:
    """Lifts a word's block."""
    return Changed(await backend.changes.run(lambda r: r.unblock_word(word)))


@router.put("/blocks/reviews")
async def block_review(backend: BackendDep, body: Pair) -> Changed:
    """Keeps a review from being quoted, also after an edit. It still counts."""
    return Changed(await backend.changes.run(lambda r: r.block_review(body.user, body.item)))


@router.delete("/blocks/reviews")
async def unblock_review(backend: BackendDep, user: UrlId, item: UrlId) -> Changed:
    """Lifts a review's block."""
    return Changed(await backend.changes.run(lambda r: r.unblock_review(user, item)))
