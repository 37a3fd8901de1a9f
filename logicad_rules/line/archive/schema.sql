-- `results` has only what is searched for, so that a million rows stay small.
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,  -- seconds since 1970
    product TEXT NOT NULL,
    part TEXT NOT NULL,
    verdict TEXT NOT NULL,
    outcome TEXT,  -- what the PLC was told
    setup INTEGER REFERENCES setups
);
CREATE INDEX results_by_time ON results (time);
CREATE INDEX results_by_product ON results (product, time, id, part);
CREATE INDEX results_by_verdict ON results (verdict, time, id, product, part);
CREATE INDEX results_by_part ON results (part, time);

CREATE TABLE records (
    result INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
    json TEXT NOT NULL,
    external TEXT  -- the facts that came with a photo, if only ''; NULL where there was no photo
);

CREATE TABLE violations (
    result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    rule TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (result, rule)
) WITHOUT ROWID;
CREATE INDEX violations_by_rule ON violations (rule, time);

CREATE TABLE photos (
    result INTEGER PRIMARY KEY REFERENCES results,
    name TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    good INTEGER NOT NULL
);
CREATE INDEX photos_by_good ON photos (good);

CREATE TABLE setups (
    id INTEGER PRIMARY KEY,
    files TEXT NOT NULL,  -- JSON: each file's name, with the SHA-256 under which it lies in files/
    perception TEXT NOT NULL,  -- a hash of all that shapes a photo's facts
    measures TEXT NOT NULL,  -- JSON: what was measured
    bits INTEGER
);

-- Reviews outlive their results, as rules are learned from them.
CREATE TABLE reviews (
    result INTEGER PRIMARY KEY,
    product TEXT NOT NULL,
    label TEXT NOT NULL,
    photo TEXT NOT NULL
);

CREATE TABLE read_files (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    sha256 BLOB NOT NULL,
    facts_modified INTEGER NOT NULL,  -- of the `.facts` file beside it, or 0
    time REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX read_files_by_content ON read_files (sha256);

-- The last result that the MQTT broker has confirmed.
CREATE TABLE sent (result INTEGER NOT NULL);

PRAGMA user_version = 1;
