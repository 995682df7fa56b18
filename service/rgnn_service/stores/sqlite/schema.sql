-- Store format 2. An `owner` is `u:` or `i:` and then the id. Dates are microseconds since 1970.

CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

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
    owner TEXT PRIMARY KEY, revision INTEGER NOT NULL, count INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE markers (
    marker BLOB PRIMARY KEY, date INTEGER NOT NULL, edited INTEGER NOT NULL, digests BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE erasures (owner TEXT PRIMARY KEY, date INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE unavailable (item TEXT PRIMARY KEY) WITHOUT ROWID;

-- An entry is an item's id, or the fingerprint of one that is gone, or neither once it is outdated.
-- Its random `stamp` tells it from the entry that a restored copy has at the same position.
CREATE TABLE item_log (
    position INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT UNIQUE, fingerprint TEXT, stamp INTEGER
);

-- `published` counts up at each switch, and is NULL for a leftover.
CREATE TABLE versions (
    version TEXT PRIMARY KEY,
    published INTEGER,
    tracked INTEGER NOT NULL DEFAULT 0,
    manifest BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE bundles (version TEXT PRIMARY KEY, bundle BLOB NOT NULL);

CREATE TABLE profiles (
    version TEXT NOT NULL,
    owner TEXT NOT NULL,
    revision INTEGER NOT NULL,
    profile BLOB NOT NULL,
    UNIQUE (version, owner)
);

CREATE TABLE learned (
    version TEXT NOT NULL, owner TEXT NOT NULL, arrays BLOB NOT NULL, UNIQUE (version, owner)
);

CREATE TABLE outdated (
    version TEXT NOT NULL, owner TEXT NOT NULL, revision INTEGER NOT NULL, UNIQUE (version, owner)
);
