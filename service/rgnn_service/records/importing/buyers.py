"""Whether an order's buyer goes by their account or their address, so as to meet their reviews."""

from collections.abc import Iterable, Mapping

from rgnn.files.names import GUEST_PREFIX, NO_ROW
from rgnn_service.stores import Store
from rgnn_service.stores.records import is_address

_TELLING_USERS = 20


def goes_by_address(store: Store, addresses: Mapping[str, str]) -> bool | None:
    """Whether the store has these accounts' addresses as users, and not the accounts.

    If it has neither, its other users tell, and without any there is no answer.
    """
    by_account, by_address = _known(store, addresses), _known(store, addresses.values())
    if by_account != by_address:
        return by_address > by_account
    # Ids are sorted, so accounts, which are numbers, come first.
    first = store.events.search("", _TELLING_USERS) or store.reviews.search(
        "user", "", _TELLING_USERS
    )
    return are_addresses(first)


def are_addresses(users: Iterable[str]) -> bool | None:
    """None if all are guests."""
    named = [user for user in users if user not in NO_ROW and not user.startswith(GUEST_PREFIX)]
    return all(map(is_address, named)) if named else None


def _known(store: Store, users: Iterable[str]) -> int:
    asked = [*filter(None, set(users))]
    histories = store.reviews.histories([("user", user) for user in asked], 1)
    return sum(
        bool(history.count) or store.events.search(user, 1) == [user]
        for user, history in zip(asked, histories, strict=True)
    )
