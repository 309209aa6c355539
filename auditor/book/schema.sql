-- Version 2 of a casebook's database. An empty line ends each statement.
CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    entered TEXT NOT NULL,
    version TEXT NOT NULL,          -- The version of bj-audit that made the run.
    supersede TEXT                  -- The reason that was given with --supersede.
);

-- Each row is a `RecordedLog`: one file, as one run recorded it.
CREATE TABLE entries (
    number INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    arrival INTEGER NOT NULL,
    supersedes INTEGER NOT NULL,
    replaces TEXT NOT NULL,         -- JSON: the numbers of earlier logs.
    replaced_by INTEGER REFERENCES runs,
    name TEXT NOT NULL,             -- JSON, since a file's name need not be valid text.
    folders TEXT NOT NULL,          -- JSON, likewise.
    sha256 TEXT NOT NULL,
    terms TEXT NOT NULL,            -- JSON: the `AuditSettings`.
    not_checked TEXT NOT NULL DEFAULT '[]',
    unverified TEXT NOT NULL DEFAULT '[]',
    came_with TEXT NOT NULL DEFAULT '[]',   -- JSON, like the next two.
    rows TEXT NOT NULL DEFAULT '[]',
    skipped_sheets TEXT NOT NULL DEFAULT '[]',
    currency TEXT,
    gaps_since INTEGER REFERENCES runs,
    repeated_by INTEGER REFERENCES entries
);

CREATE TABLE days (
    day TEXT NOT NULL,
    entry INTEGER NOT NULL REFERENCES entries,
    tables TEXT NOT NULL,           -- JSON: the tables at which the log has rounds that day.
    PRIMARY KEY (day, entry)
);

-- What a report says of a file apart from its findings. Only the version that wrote it reads it.
CREATE TABLE summaries (
    entry INTEGER PRIMARY KEY REFERENCES entries,
    version TEXT NOT NULL,
    content BLOB NOT NULL
);

CREATE TABLE tallies (
    day TEXT NOT NULL,
    entry INTEGER NOT NULL REFERENCES entries,
    hands INTEGER NOT NULL,
    counts BLOB NOT NULL,           -- Compressed JSON: [count, kind, names...] for each.
    PRIMARY KEY (day, entry)
);

-- A ledger is an entry too, whose days stand apart from those of the logs.
CREATE TABLE ledger_days (
    day TEXT NOT NULL,
    entry INTEGER NOT NULL REFERENCES entries,
    kind TEXT NOT NULL,
    PRIMARY KEY (day, entry)
);

CREATE INDEX ledger_days_by_entry ON ledger_days (entry);

CREATE TABLE ledger_tallies (
    day TEXT NOT NULL,
    kind TEXT NOT NULL,
    counts BLOB NOT NULL,           -- As in `tallies`.
    PRIMARY KEY (day, kind)
);

-- A finding that comes back after it was superseded gets a further row.
CREATE TABLE findings (
    day TEXT NOT NULL,
    id TEXT NOT NULL,
    entry INTEGER NOT NULL REFERENCES entries,
    run INTEGER NOT NULL REFERENCES runs,
    superseded_by INTEGER REFERENCES runs,
    code TEXT NOT NULL,
    record TEXT NOT NULL,           -- JSON, with the message as a template and its facts.
    PRIMARY KEY (day, id, run)
);

CREATE INDEX findings_by_entry ON findings (entry);

-- Replaced findings: with this run, a finding took the place of a superseded one on the same bet.
CREATE TABLE successions (
    day TEXT NOT NULL,
    id TEXT NOT NULL,
    earlier_day TEXT NOT NULL,
    earlier_id TEXT NOT NULL,
    run INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (day, id, earlier_day, earlier_id)
);

CREATE TABLE notes (
    number INTEGER PRIMARY KEY,
    day TEXT NOT NULL,
    id TEXT NOT NULL,
    status TEXT,
    reason TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    date TEXT NOT NULL,
    entered TEXT NOT NULL,
    amount TEXT,
    receipt TEXT,
    settled TEXT,
    withdraws INTEGER REFERENCES notes
);

-- The desk remembers here how logs of one layout are read.
CREATE TABLE answers (
    layout TEXT PRIMARY KEY,        -- The SHA-256 of such a log's headers.
    example TEXT NOT NULL,          -- JSON: the name of the last such log.
    answers TEXT NOT NULL           -- JSON.
);

CREATE TRIGGER notes_stay_as_written BEFORE UPDATE ON notes
BEGIN SELECT raise(ABORT, 'notes are only ever added'); END;

CREATE TRIGGER notes_stay BEFORE DELETE ON notes
BEGIN SELECT raise(ABORT, 'notes are only ever added'); END;
