"""Marking a Redis store with its format, and bringing an older one up to this release's."""

from rgnn.batches import batched
from rgnn.review import SIDES
from rgnn_service.errors import StoreError
from rgnn_service.stores.base import FORMAT, check_format, report_migration
from rgnn_service.stores.catalogue import UNAVAILABLE
from rgnn_service.stores.records import name_of
from rgnn_service.stores.redis.shards import META, Shards
from rgnn_service.stores.sharding import SHARDS

_SIGNATURE = "rgnn store "


def migrate(shards: Shards, location: str) -> None:
    """The number is raised last, so whoever opens the store next finishes what a kill cut short."""
    if (found := _format(shards, location)) != FORMAT:
        check_format(location, found)
        _to_format_2(shards)
        verb = "raise_format", f"{_SIGNATURE}{found}", f"{_SIGNATURE}{FORMAT}"
        shards.call("tidy", verb, [META], durable=True)
        report_migration(location)


def _format(shards: Shards, location: str) -> int:
    if not shards.one(META, "EXISTS", "format"):
        shards.one(META, "SETNX", "format", f"{_SIGNATURE}{FORMAT}")
    found = shards.one(META, "MGET", "format")[0] or b""  # MGET gives None for a non-string.
    number = found.removeprefix(_SIGNATURE.encode())
    if number == found or not number.isdigit():
        raise StoreError(
            f"the key {shards.prefixes[META]}format in {location} is not rgnn's; "
            "choose another key prefix"
        )
    return int(number)


def _to_format_2(shards: Shards) -> None:
    for shard in SHARDS:
        for names in batched(shards.one(shard, "HKEYS", "markers"), 1_000):
            shards.call("tidy", ("lift_spam_markers", *names), [shard], durable=True)
    for side in SIDES:
        for page in shards.ids(side[0]):
            rows = [(shard, (name_of((side, id_)),)) for shard, id_ in page]
            shards.map("tidy", ("outdate_profiles",), rows, durable=True)
    # This comes last, since old replicas are ready, and change these keys, until the format rises.
    shards.call("tidy", ("copy_to_entries", UNAVAILABLE), [*SHARDS, META], durable=True)
