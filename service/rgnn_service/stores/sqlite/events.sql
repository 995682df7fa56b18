-- The tables of events, in store format 2.

-- A row holds an activity's occurrences, and the place of the newest.
CREATE TABLE events (
    user TEXT NOT NULL,
    type TEXT NOT NULL,
    item TEXT NOT NULL,
    placed INTEGER NOT NULL,
    occurrences BLOB NOT NULL,
    PRIMARY KEY (user, type, item)
) WITHOUT ROWID;
CREATE INDEX recent_events ON events (user, type, placed);
CREATE INDEX events_of_item ON events (item);

-- `bought` counts the rows of purchases, which for an item are its buyers.
CREATE TABLE event_owners (
    owner TEXT PRIMARY KEY,
    shard INTEGER NOT NULL,
    events INTEGER NOT NULL,
    purchases INTEGER NOT NULL,
    bought INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX event_owners_by_shard ON event_owners (shard, owner);
