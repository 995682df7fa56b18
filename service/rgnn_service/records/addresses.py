"""Finding a user by an e-mail address in any letter case."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from rgnn_service.stores import Store
from rgnn_service.stores.records import folded, is_address
from rgnn_service.stores.reviews import Listing

_LISTINGS: tuple[Listing, ...] = "user", "hidden"
_READ_AT_ONCE = 16
_CASED_BELOW = 0x20000  # No later code point has a case.


def stored_spellings(store: Store, user: str) -> list[str]:
    """The id as given and in lower case, and every other spelling of it that has a record."""
    found = [user, folded(user)]
    if is_address(user):
        reviewers, hidden = (partial(store.reviews.search, each) for each in _LISTINGS)
        for search in reviewers, hidden, store.events.search:
            found += _matches(search, folded(user))
    return list(dict.fromkeys(found))


def _matches(search: Callable[[str, int], list[str]], address: str) -> Iterator[str]:
    """Ids are sorted, so trying each letter in both cases soon leaves few enough to compare."""
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        ids = search(prefix, _READ_AT_ONCE)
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
