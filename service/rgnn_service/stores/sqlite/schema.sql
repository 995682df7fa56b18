-- Store format 2. An `owner` is `u:` or `i:` and then the id. Dates are microseconds since 1970.

-- These are the tables that stores/entries.py names.
CREATE TABLE entries (
    tbl TEXT NOT NULL, name BLOB NOT NULL, value BLOB NOT NULL, UNIQUE (tbl, name)
);

CREATE TABLE reviews (
    user TEXT NOT NULL,
    item TEXT NOT NULL,
    rating REAL NOT NULL,
    written INTEGER NOT NULL,
    as_of INTEGER NOT NULL,
    digests BLOB NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (user, item)
);
CREATE INDEX user_history ON reviews (user, written, item);
CREATE INDEX item_history ON reviews (item, written, user, rating);

-- A pair is here or in `reviews`, never in both.
CREATE TABLE hidden (
    user TEXT NOT NULL,
    item TEXT NOT NULL,
    until INTEGER NOT NULL,
    as_of INTEGER NOT NULL,
    digests BLOB NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (user, item)
);
CREATE INDEX hidden_of_item ON hidden (item);

CREATE TABLE owners (
    owner TEXT PRIMARY KEY, revision INTEGER NOT NULL, count INTEGER NOT NULL, shard INTEGER
) WITHOUT ROWID;
CREATE INDEX owners_by_shard ON owners (shard, owner);

-- A row holds an item's id, or the fingerprint of one that is gone, or neither once it is outdated.
-- Its random `stamp` tells it from the row that a restored copy has at the same position.
CREATE TABLE item_log (
    position INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT UNIQUE, fingerprint TEXT, stamp INTEGER
);

-- Each version that holds anything for ids, and whether it takes profiles.
CREATE TABLE versions (version TEXT NOT NULL UNIQUE, tracked INTEGER NOT NULL);

CREATE TABLE profiles (
    version TEXT NOT NULL,
    owner TEXT NOT NULL,
    revision INTEGER NOT NULL,
    profile BLOB NOT NULL,
    UNIQUE (version, owner)
);

CREATE TABLE outdated (
    version TEXT NOT NULL, owner TEXT NOT NULL, revision INTEGER NOT NULL, UNIQUE (version, owner)
);
