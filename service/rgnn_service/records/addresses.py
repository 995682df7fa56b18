"""Finding a user by an e-mail address in any letter case."""

from collections.abc import Iterator
from functools import cache

from rgnn_service.stores import Store
from rgnn_service.stores.records import folded, is_address
from rgnn_service.stores.reviews import Listing

_READ_AT_ONCE = 16
_CASED_BELOW = 0x20000  # No later code point has a case.


def stored_spellings(store: Store, user: str) -> list[str]:
    """The id as given and in lower case, and every other spelling of it that has reviews."""
    found = [user, folded(user)]
    if is_address(user):
        found += _matches(store, "user", folded(user))
        found += _matches(store, "hidden", folded(user))
    return list(dict.fromkeys(found))


def _matches(store: Store, listing: Listing, address: str) -> Iterator[str]:
    """Ids are sorted, so trying each letter in both cases soon leaves few enough to compare."""
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        ids = store.reviews.search(listing, prefix, _READ_AT_ONCE)
        yield from (id_ for id_ in ids if folded(id_) == address)
        if len(ids) == _READ_AT_ONCE and len(prefix) < len(address):
            letter = address[len(prefix)]
            prefixes += [prefix + case for case in _cases().get(letter, letter)]


@cache
def _cases() -> dict[str, str]:
    """Each lower-case letter with all that fold to it, such as both I and İ for i."""
    cases: dict[str, str] = {}
    for letter in map(chr, range(_CASED_BELOW)):
        if (lower := letter.lower()[0]) != letter:
            cases[lower] = cases.get(lower, lower) + letter
    return cases
