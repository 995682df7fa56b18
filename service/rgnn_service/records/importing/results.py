"""What an import of items or events answers."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ImportedRecords:
    """A dry run gives only what a sync would do, and the warnings."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    stale: int = 0
    """What a deletion refuses, and events that are too old to be kept."""
    removed: int = 0
    """What a sync found missing from the export, and purchases that the export takes back."""
    discontinued: int = 0
    """Missing items that stay for their reviews or events, but are no longer recommended."""
    newer: int = 0
    """What a sync left, since it arrived after the export."""
    linked: int = 0
    """Ids with reviews or events that were found to be another name of a catalogue's item."""
    warnings: tuple[str, ...] = ()
    """They say where a file's ids hardly meet the store's."""
