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

-- No profile of format 1 is served, so repair is to rebuild them before anybody asks. Until then
-- each stands in for itself while its neighbours are rebuilt.
REPLACE INTO outdated SELECT version, owner, revision FROM versions, owners WHERE tracked;
