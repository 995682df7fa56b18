-- From store format 1 to format 2.

-- Format 1 did not keep a post's arrival, so the date of last edit stands in for it.
ALTER TABLE reviews RENAME COLUMN edited TO as_of;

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

ALTER TABLE item_log ADD COLUMN stamp INTEGER;
UPDATE item_log SET stamp = random();

-- Only a review removed as spam has a marker dated just before itself. It may now be shown again,
-- and its earlier versions still may not.
UPDATE markers SET date = -2, edited = edited - 1 WHERE date = edited - 1;

-- Cached keywords may hold parts of an address. At revision 1 a profile is rebuilt before it is
-- served, and its numbers still stand in for it while its neighbours are rebuilt.
UPDATE profiles SET revision = 1;
REPLACE INTO outdated SELECT version, owner, revision FROM versions, owners WHERE tracked;
