-- Format 1. Tables have singular names and are assay's own; the views with plural names are the
-- public way in. docs/workbench.md describes them.

CREATE TABLE assay_dataset (
    id           INTEGER PRIMARY KEY,
    name         TEXT NOT NULL,
    name_key     TEXT NOT NULL UNIQUE,  -- the name with its case folded
    last_version INTEGER NOT NULL       -- so that a dropped load's number is not used again
);

CREATE TABLE assay_snapshot (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id      INTEGER NOT NULL REFERENCES assay_dataset ON DELETE CASCADE,
    version         INTEGER NOT NULL,
    label           TEXT,
    source          TEXT NOT NULL,
    layout          TEXT,  -- how the source was read
    digest          TEXT,  -- of the source's bytes
    loaded_at       TEXT NOT NULL,  -- UTC, like profiled_at
    row_count       INTEGER NOT NULL DEFAULT 0,
    rejected_count  INTEGER NOT NULL DEFAULT 0,
    short_row_count INTEGER NOT NULL DEFAULT 0,
    rows_table      TEXT,  -- the cells as spelled; null if they were never kept, or are pruned
    typed_select    TEXT,  -- the body of the typed view over rows_table
    profiled_at     TEXT,  -- null until there is a profile
    duplicate_rows  INTEGER,
    UNIQUE (dataset_id, version)
);

-- The options that a load was read with, as name=value. The next load inherits them.
CREATE TABLE assay_option (
    snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    position    INTEGER NOT NULL,
    setting     TEXT NOT NULL,
    PRIMARY KEY (snapshot_id, position)
) WITHOUT ROWID;

CREATE TABLE assay_skipped_line (
    snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    file        TEXT NOT NULL,
    line        INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    is_rejected INTEGER NOT NULL,
    text        TEXT  -- null once the rows are pruned
);
CREATE INDEX assay_skipped_line_by_snapshot ON assay_skipped_line (snapshot_id);

CREATE TABLE assay_column (
    id          INTEGER PRIMARY KEY,
    snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    position    INTEGER NOT NULL,
    name        TEXT NOT NULL,
    type        TEXT,
    convention  TEXT,  -- point, comma, dmy, mdy or code; evidence for the next load
    unit        TEXT,  -- a currency or percent sign
    UNIQUE (snapshot_id, position)
);

-- Spellings that the reader turned into nulls. The rows cannot tell them again, so unlike the
-- tables below this one belongs to the snapshot and not to its profile.
CREATE TABLE assay_null_marker (
    column_id INTEGER NOT NULL REFERENCES assay_column ON DELETE CASCADE,
    spelling  TEXT NOT NULL,
    count     INTEGER NOT NULL,
    PRIMARY KEY (column_id, spelling)
) WITHOUT ROWID;

-- A column's profile. All that hangs on it goes when the snapshot is profiled again.
CREATE TABLE assay_profile (
    column_id      INTEGER PRIMARY KEY REFERENCES assay_column ON DELETE CASCADE,
    null_count     INTEGER,
    distinct_count INTEGER,
    once_count     INTEGER,
    misfit_count   INTEGER,
    empty_count    INTEGER,
    blank_count    INTEGER,
    padded_count   INTEGER,
    infinite_count INTEGER,
    key_strength   REAL,
    min_length     INTEGER,
    max_length     INTEGER,
    mean_length    REAL,
    zero_count     INTEGER,
    negative_count INTEGER,
    outlier_count  INTEGER,
    precision      INTEGER,
    scale          INTEGER,
    mean           REAL,
    stddev         REAL,
    stddev_sample  REAL,
    skewness       REAL,
    kurtosis       REAL,
    p1, p5, q1, median, q3, p95, p99,  -- numbers, or ISO text
    percentiles    TEXT,  -- a JSON array of all from 0 to 100, exact
    sum            TEXT,  -- exact and canonical, like the next two
    min_value      TEXT,
    max_value      TEXT
);

-- Lists of text with counts. The kind is 'value', 'misfit' or 'placeholder'.
CREATE TABLE assay_frequency (
    column_id INTEGER NOT NULL REFERENCES assay_profile ON DELETE CASCADE,
    kind      TEXT NOT NULL,
    rank      INTEGER NOT NULL,
    count     INTEGER NOT NULL,
    value     TEXT NOT NULL,
    PRIMARY KEY (column_id, kind, rank)
) WITHOUT ROWID;

CREATE TABLE assay_length (
    column_id INTEGER NOT NULL REFERENCES assay_profile ON DELETE CASCADE,
    length    INTEGER NOT NULL,
    count     INTEGER NOT NULL,
    PRIMARY KEY (column_id, length)
) WITHOUT ROWID;

CREATE TABLE assay_pattern (
    column_id INTEGER NOT NULL REFERENCES assay_profile ON DELETE CASCADE,
    rank      INTEGER NOT NULL,
    regex     TEXT NOT NULL,
    count     INTEGER NOT NULL,
    example   TEXT,
    PRIMARY KEY (column_id, rank)
) WITHOUT ROWID;

CREATE TABLE assay_bin (
    column_id INTEGER NOT NULL REFERENCES assay_profile ON DELETE CASCADE,
    bin       INTEGER NOT NULL,
    low       TEXT NOT NULL,
    high      TEXT NOT NULL,  -- not included
    count     INTEGER NOT NULL,
    PRIMARY KEY (column_id, bin)
) WITHOUT ROWID;

CREATE TABLE assay_key (
    snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    columns     TEXT NOT NULL,  -- a JSON array of names
    strength    REAL NOT NULL,
    PRIMARY KEY (snapshot_id, columns)
) WITHOUT ROWID;

CREATE VIEW assay_snapshots AS
SELECT s.id AS snapshot_id, d.name AS dataset, version, label, source, layout, loaded_at, row_count,
       (SELECT count(*) FROM assay_column WHERE snapshot_id = s.id) AS column_count,
       rejected_count, short_row_count, duplicate_rows, rows_table, profiled_at
FROM assay_snapshot s JOIN assay_dataset d ON d.id = s.dataset_id;

CREATE VIEW assay_skipped AS
SELECT snapshot_id, dataset, version, file, line, reason, text, is_rejected
FROM assay_snapshots JOIN assay_skipped_line USING (snapshot_id);

-- What the views of columns have in common.
CREATE VIEW assay_column_in_snapshot AS
SELECT c.id AS column_id, snapshot_id, dataset, version, position, name AS column_name, type,
       convention, unit, row_count
FROM assay_snapshots JOIN assay_column c USING (snapshot_id);

CREATE VIEW assay_columns AS
SELECT snapshot_id, dataset, version, position, column_name, type, convention, unit, row_count,
       null_count, distinct_count, once_count, misfit_count, empty_count, blank_count, padded_count,
       zero_count, negative_count, infinite_count, outlier_count, key_strength, min_value, max_value,
       sum, mean, stddev, stddev_sample, skewness, kurtosis, p1, p5, q1, median, q3, p95, p99,
       precision, scale, min_length, max_length, mean_length
FROM assay_column_in_snapshot JOIN assay_profile USING (column_id);

CREATE VIEW assay_percentiles AS
SELECT snapshot_id, dataset, version, position, column_name, percentiles
FROM assay_column_in_snapshot JOIN assay_profile USING (column_id) WHERE percentiles IS NOT NULL;

CREATE VIEW assay_values AS
SELECT snapshot_id, dataset, version, position, column_name, rank, value, count
FROM assay_column_in_snapshot JOIN assay_frequency USING (column_id) WHERE kind = 'value';

CREATE VIEW assay_duplicates AS
SELECT * FROM assay_values WHERE count > 1;

CREATE VIEW assay_misfits AS
SELECT snapshot_id, dataset, version, position, column_name, rank, value, count
FROM assay_column_in_snapshot JOIN assay_frequency USING (column_id) WHERE kind = 'misfit';

CREATE VIEW assay_nulls AS
SELECT snapshot_id, dataset, version, position, column_name, spelling, count
FROM assay_column_in_snapshot JOIN assay_null_marker USING (column_id)
UNION ALL
SELECT snapshot_id, dataset, version, position, column_name, value, count
FROM assay_column_in_snapshot JOIN assay_frequency USING (column_id) WHERE kind = 'placeholder';

CREATE VIEW assay_lengths AS
SELECT snapshot_id, dataset, version, position, column_name, length, count
FROM assay_column_in_snapshot JOIN assay_length USING (column_id);

CREATE VIEW assay_patterns AS
SELECT snapshot_id, dataset, version, position, column_name, rank, regex, count, example
FROM assay_column_in_snapshot JOIN assay_pattern USING (column_id);

CREATE VIEW assay_histograms AS
SELECT snapshot_id, dataset, version, position, column_name, bin, low, high, count
FROM assay_column_in_snapshot JOIN assay_bin USING (column_id);

CREATE VIEW assay_keys AS
SELECT snapshot_id, dataset, version, columns, strength
FROM assay_snapshots JOIN assay_key USING (snapshot_id);
