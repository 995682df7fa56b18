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

ALTER TABLE owners ADD COLUMN shard INTEGER;
UPDATE owners SET shard = shard_of(owner);
CREATE INDEX owners_by_shard ON owners (shard, owner);

-- Only a review removed as spam has a marker dated just before itself. It may now be shown again,
-- and its earlier versions still may not.
UPDATE markers SET date = -2, edited = edited - 1 WHERE date = edited - 1;

-- No profile of format 1 is served, so repair is to rebuild them before anybody asks. Until then
-- each stands in for itself while its neighbours are rebuilt.
REPLACE INTO outdated SELECT version, owner, revision FROM versions, owners WHERE tracked;

CREATE TABLE entries (
    tbl TEXT NOT NULL, name BLOB NOT NULL, value BLOB NOT NULL, UNIQUE (tbl, name)
);
INSERT INTO entries SELECT tbl, CAST(name AS BLOB), CAST(value AS BLOB) FROM (
    SELECT '' AS tbl, name, value FROM settings WHERE name IN ('live', 'clock')
    UNION ALL SELECT 'settings', name, value FROM settings
        WHERE name NOT IN ('live', 'clock', 'switches', 'lease', 'lease_ends')
    UNION ALL SELECT 'markers', marker, packed_marker(date, edited, digests) FROM markers
    UNION ALL SELECT 'erasures', owner, date FROM erasures
    UNION ALL SELECT 'items', 'i:' || item, '{"available":false}' FROM unavailable
    UNION ALL SELECT 'manifests', version, manifest FROM versions
    UNION ALL SELECT 'switches', version, published FROM versions WHERE published
    UNION ALL SELECT '', 'bundle:' || version, bundle FROM bundles
    UNION ALL SELECT 'learned:' || version, owner, arrays FROM learned
);
DROP TABLE settings;
DROP TABLE markers;
DROP TABLE erasures;
DROP TABLE unavailable;
DROP TABLE bundles;
DROP TABLE learned;

ALTER TABLE versions RENAME TO old_versions;
CREATE TABLE versions (version TEXT NOT NULL UNIQUE, tracked INTEGER NOT NULL);
INSERT INTO versions SELECT version, tracked FROM old_versions;
DROP TABLE old_versions;
