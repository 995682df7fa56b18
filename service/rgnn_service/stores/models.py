"""The part of a store that holds the bundles, and says which is live.

Only the holder of the lease changes them. A holder may stall and lose it, so the writes that decide
which versions are kept expect the lease to be the caller's still.
"""

from collections.abc import Callable
from typing import Literal, get_args

from rgnn_service.stores.entries import LIVE, SWITCHED, EntryStore, Key, Table
from rgnn_service.stores.profiles import ProfileStore
from rgnn_service.stores.records import MINUTE

_HOLDER, _ENDS = Key(Table.LEASE, b"holder"), Key(Table.LEASE, b"ends")

Derived = Literal["mentions", "terms", "window"]
"""What a version keeps of an id beside its profile: for insights, search and rebuilding."""


def derived_name(version: str, kind: Derived) -> str:
    """Derived data is kept as the profiles of this name, which no writer ever serves.

    So every change to a review drops that of its user and its item, in the same step. Only a
    packed window outlives some changes, as `ReviewStore.apply` says.
    """
    return f"{version}+{kind}"


class ModelStore:
    def __init__(self, entries: EntryStore, profiles: ProfileStore, now: Callable[[], int]) -> None:
        self._entries, self._profiles, self._now = entries, profiles, now

    def live(self) -> str | None:
        return self._entries.text(LIVE)

    def manifests(self) -> dict[str, bytes]:
        """The versions that can be published, the one that was live longest ago first."""
        versions = self._published()
        manifests = self._entries.get([_manifest(version) for version in versions])
        return {v: manifest for v, manifest in zip(versions, manifests, strict=True) if manifest}

    def leftovers(self) -> list[str]:
        """The versions that were staged and never went live, or were withdrawn and not swept."""
        staged = [name.decode() for name, _ in self._entries.scan(Table.MANIFESTS)]
        published = self._published()
        return [version for version in staged if version not in published]

    def bundle(self, version: str) -> bytes | None:
        return self._entries.get([_bundle(version)])[0]

    def lease(self, holder: str, seconds: float, *, renewing: bool = False) -> bool:
        """Take or extend the lease, unless another holds it. Zero seconds gives it up.

        `renewing` also fails if another has held it since, and may have swept the holder's work.
        """
        while True:
            (last, ends), now = self._entries.get([_HOLDER, _ENDS]), self._now()
            # A lease that ends over an hour from now was taken while the clock was fast.
            running = now < int(ends or 0) < now + 60 * MINUTE
            if last != holder.encode() and (running or renewing):
                return False
            new = {_HOLDER: holder.encode(), _ENDS: b"%d" % (now + seconds * 1e6)}
            if self._entries.write(new, expected={_HOLDER: last, _ENDS: ends}):
                return True

    def stage(self, version: str, manifest: bytes, bundle: bytes) -> None:
        self._entries.write({_manifest(version): manifest, _bundle(version): bundle})

    def track(self, version: str) -> None:
        """Start to keep the version's profiles, unless it was swept while the caller stalled."""
        self._profiles.track(version)
        for kind in get_args(Derived):
            self._profiles.track(derived_name(version, kind))
        if self.bundle(version) is None:
            self.untrack(version, learned=True)

    def untrack(self, version: str, *, learned: bool = False) -> None:
        """Drop the version's profiles and derived data, and with `learned` its ids' weights."""
        for kind in get_args(Derived):
            self._profiles.drop(derived_name(version, kind), learned=True)
        self._profiles.drop(version, learned=learned)

    def switch(self, version: str, holder: str) -> bool:
        """Make a version live, if the holder still has the lease."""
        live, last = self._entries.get([LIVE, SWITCHED])
        date = b"%d" % max(self._now(), int(last or 0) + 1)
        # An old trainer may have put the outgoing version live, without noting the switch.
        new = {_switch(live.decode()): last} if live and last else {}
        new |= {LIVE: version.encode(), SWITCHED: date, _switch(version): date}
        return self._entries.write(new, expected={_HOLDER: holder.encode()})

    def withdraw(self, version: str, holder: str) -> bool:
        """Make a version a leftover, if it is not live and the holder still has the lease."""
        [live] = self._entries.get([LIVE])
        expected = {_HOLDER: holder.encode(), LIVE: live}
        return live != version.encode() and self._entries.write({_switch(version): None}, expected)

    def sweep(self, version: str) -> None:
        """Drop all that the store holds of a leftover."""
        # The bundle goes first, for a late `track` to see. The manifest stays until all is done.
        self._entries.write({_bundle(version): None})
        self.untrack(version, learned=True)
        self._entries.write({_manifest(version): None})

    def _published(self) -> list[str]:
        switches = sorted(self._entries.scan(Table.SWITCHES), key=lambda entry: int(entry[1]))
        versions, live = [name.decode() for name, _ in switches], self.live()
        # During an upgrade, an old trainer can still put a version live without noting the switch.
        return [*versions, live] if live and live not in versions else versions


def _manifest(version: str) -> Key:
    return Key(Table.MANIFESTS, version.encode())


def _switch(version: str) -> Key:
    """When the version last went live. A leftover has no such entry."""
    return Key(Table.SWITCHES, version.encode())


def _bundle(version: str) -> Key:
    return Key(Table.SINGLES, f"bundle:{version}".encode())
