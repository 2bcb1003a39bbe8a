-- Format 2: what servers declare, and what rules, discovery and comparisons find.

-- Servers.

-- Where a table came from; the second is its schema and name, with a dot between them.
ALTER TABLE assay_snapshot ADD COLUMN database_name TEXT;
ALTER TABLE assay_snapshot ADD COLUMN table_name TEXT;
ALTER TABLE assay_snapshot ADD COLUMN isolation TEXT;  -- 'snapshot' or 'read committed'
-- Tables that were read in one snapshot transaction share the first one's id.
ALTER TABLE assay_snapshot ADD COLUMN moment INTEGER;
ALTER TABLE assay_snapshot ADD COLUMN listed_rows INTEGER;  -- by the catalog
ALTER TABLE assay_snapshot ADD COLUMN is_sample INTEGER NOT NULL DEFAULT 0;

ALTER TABLE assay_column ADD COLUMN declared_type TEXT;
ALTER TABLE assay_column ADD COLUMN collation TEXT;
ALTER TABLE assay_column ADD COLUMN is_nullable INTEGER;
ALTER TABLE assay_column ADD COLUMN narrower_type TEXT;  -- that every value of declared text fits
ALTER TABLE assay_column ADD COLUMN equality TEXT NOT NULL DEFAULT 'value';
UPDATE assay_column SET equality = coalesce(
    (SELECT substr(setting, 9) FROM assay_option o
     WHERE o.snapshot_id = assay_column.snapshot_id AND setting GLOB 'compare=*'
     ORDER BY position DESC), 'value');

-- The file of SSIS results that it was read from. If that does not count the rows, row_count is -1.
ALTER TABLE assay_snapshot ADD COLUMN imported_from TEXT;

-- A run over a server or a database that has not yet read all of its tables.
CREATE TABLE assay_open_run (
    source     TEXT PRIMARY KEY,
    last_id    INTEGER NOT NULL  -- of the latest snapshot before it began
) WITHOUT ROWID;

-- Rules.

-- Null, 'undecided', 'failed', 'passed' or 'accepted'.
ALTER TABLE assay_snapshot ADD COLUMN standing TEXT;

-- It was copied from another workbench without its values.
ALTER TABLE assay_snapshot ADD COLUMN is_redacted INTEGER NOT NULL DEFAULT 0;

-- Profiles of format 1 lack these, and the kinds 'lowest' and 'highest' in assay_frequency.
ALTER TABLE assay_profile ADD COLUMN garbled_count INTEGER;
ALTER TABLE assay_profile ADD COLUMN capitals_count INTEGER;
ALTER TABLE assay_profile ADD COLUMN lowercase_count INTEGER;
ALTER TABLE assay_profile ADD COLUMN max_utf16_length INTEGER;

CREATE TABLE assay_finding (
    id            INTEGER PRIMARY KEY,
    snapshot_id   INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    file          TEXT NOT NULL,  -- an absolute path, or 'built-in'
    line          INTEGER,
    rule          TEXT NOT NULL,  -- its name, or else its kind
    kind          TEXT NOT NULL,
    column_name   TEXT,  -- with commas between several
    columns       TEXT NOT NULL,  -- a JSON array of the same
    severity      TEXT NOT NULL,
    passed        INTEGER NOT NULL,
    was_run       INTEGER NOT NULL,
    failed_count  INTEGER,
    checked_count INTEGER,
    message       TEXT NOT NULL DEFAULT '',
    checked_at    TEXT NOT NULL,  -- UTC
    query         TEXT,  -- that returns the failing rows, if they are not the snapshot's own
    failing_rows  BLOB   -- a bit for each of the snapshot's rows, lowest first
);
CREATE INDEX assay_finding_by_snapshot ON assay_finding (snapshot_id, file);

CREATE TABLE assay_metric (
    snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    position    INTEGER NOT NULL,  -- of its column, or 0 for the table
    name        TEXT NOT NULL,
    file        TEXT NOT NULL,
    value,
    PRIMARY KEY (snapshot_id, position, name)
) WITHOUT ROWID;

DROP VIEW assay_snapshots;
CREATE VIEW assay_snapshots AS
SELECT s.id AS snapshot_id, d.name AS dataset, version, label, source, layout, loaded_at,
       nullif(row_count, -1) AS row_count,
       (SELECT count(*) FROM assay_column WHERE snapshot_id = s.id) AS column_count,
       rejected_count, short_row_count, duplicate_rows, rows_table, profiled_at, is_redacted,
       standing,
       (SELECT id FROM assay_snapshot WHERE dataset_id = s.dataset_id AND version < s.version
        AND coalesce(standing, '') NOT IN ('undecided', 'failed') AND is_sample <= s.is_sample
        ORDER BY version DESC) AS baseline_id,
       database_name, table_name, isolation, listed_rows, is_sample, imported_from
FROM assay_snapshot s JOIN assay_dataset d ON d.id = s.dataset_id;

DROP VIEW assay_columns;
CREATE VIEW assay_columns AS
SELECT snapshot_id, dataset, version, position, name AS column_name, type, convention, unit, row_count,
       null_count, distinct_count, once_count, misfit_count, empty_count, blank_count, padded_count,
       zero_count, negative_count, infinite_count, outlier_count, key_strength, min_value, max_value,
       sum, mean, stddev, stddev_sample, skewness, kurtosis, p1, p5, q1, median, q3, p95, p99,
       precision, scale, min_length, max_length, mean_length, garbled_count, max_utf16_length,
       capitals_count, lowercase_count, equality, declared_type, is_nullable, collation,
       narrower_type, is_sample
FROM assay_snapshots JOIN assay_column c USING (snapshot_id) JOIN assay_profile ON column_id = c.id;

CREATE VIEW assay_extremes AS
SELECT snapshot_id, dataset, version, position, column_name, kind AS side, rank, value, count
FROM assay_column_in_snapshot JOIN assay_frequency USING (column_id)
WHERE kind IN ('lowest', 'highest');

CREATE VIEW assay_findings AS
SELECT snapshot_id, dataset, version, column_name, rule, severity, passed, failed_count, message,
       checked_count, was_run, kind, columns, file, line, checked_at, id AS finding_id
FROM assay_snapshots JOIN assay_finding USING (snapshot_id);

CREATE VIEW assay_metrics AS
SELECT s.snapshot_id, dataset, version, c.position, c.name AS column_name, m.name, value, file
FROM assay_snapshots s JOIN assay_metric m USING (snapshot_id)
LEFT JOIN assay_column c ON c.snapshot_id = s.snapshot_id AND c.position = m.position;

-- Discovery. Lists of columns are JSON arrays of names.

-- What was looked for. Inclusions were sought among the snapshots that share a run.
CREATE TABLE assay_search (
    snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    kind        TEXT NOT NULL,  -- 'keys', 'dependencies' or 'inclusions'
    run         INTEGER NOT NULL,
    max_columns INTEGER,  -- null for all
    strength    REAL NOT NULL,
    is_complete INTEGER NOT NULL,
    primary_key TEXT,  -- for keys, the likely one
    PRIMARY KEY (snapshot_id, kind, run)
) WITHOUT ROWID;

-- From 1, the most plausible first; null for those that a profile alone found.
ALTER TABLE assay_key ADD COLUMN rank INTEGER;

CREATE TABLE assay_dependency (
    snapshot_id  INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    rank         INTEGER NOT NULL,
    determinant  TEXT NOT NULL,
    dependent    TEXT NOT NULL,
    strength     REAL NOT NULL,
    follows_from TEXT,  -- 'key' or 'constant'; null if it is informative
    PRIMARY KEY (snapshot_id, rank)
) WITHOUT ROWID;

-- The parent goes by name, so that this outlives it.
CREATE TABLE assay_inclusion (
    snapshot_id    INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    number         INTEGER NOT NULL,
    columns        TEXT NOT NULL,
    parent_dataset TEXT NOT NULL,
    parent_version INTEGER NOT NULL,
    parent_columns TEXT NOT NULL,
    checked_count  INTEGER NOT NULL,
    orphan_count   INTEGER NOT NULL,
    coverage       REAL,
    score          REAL,
    is_likely      INTEGER NOT NULL,
    is_declared    INTEGER NOT NULL,
    was_read_apart INTEGER NOT NULL,  -- from a server, and not at one moment
    PRIMARY KEY (snapshot_id, number)
) WITHOUT ROWID;

CREATE INDEX assay_inclusion_by_parent ON assay_inclusion (parent_dataset, parent_version);
CREATE INDEX assay_dataset_by_name ON assay_dataset (name);

CREATE TABLE assay_violation (
    snapshot_id     INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    kind            TEXT NOT NULL,  -- as in assay_search
    owner           INTEGER NOT NULL,  -- the rank or number of what it violates
    rank            INTEGER NOT NULL,
    first_row       INTEGER NOT NULL,
    count           INTEGER NOT NULL,
    usual_count     INTEGER,
    group_count     INTEGER,  -- the rows that have the determinant
    key_values      TEXT,  -- a JSON array; of the key, the determinant or the orphan
    dependent_value TEXT,
    usual_value     TEXT,
    PRIMARY KEY (snapshot_id, kind, owner, rank)
) WITHOUT ROWID;

CREATE TABLE assay_declared_key (
    snapshot_id    INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    number         INTEGER NOT NULL,
    kind           TEXT NOT NULL,  -- 'primary', 'unique' or 'foreign'
    columns        TEXT NOT NULL,
    parent_dataset TEXT,
    parent_columns TEXT,
    PRIMARY KEY (snapshot_id, number)
) WITHOUT ROWID;

CREATE VIEW assay_searches AS
SELECT snapshot_id, dataset, version, kind, max_columns, strength, is_complete, run
FROM assay_snapshots JOIN assay_search USING (snapshot_id);

DROP VIEW assay_keys;
CREATE VIEW assay_keys AS
SELECT snapshot_id, dataset, version, columns, strength,
       CAST(round(row_count * (1 - strength)) AS INTEGER) AS repeat_count,
       columns IS (SELECT primary_key FROM assay_search
                   WHERE snapshot_id = k.snapshot_id AND kind = 'keys') AS is_likely_primary_key,
       rank
FROM assay_snapshots JOIN assay_key k USING (snapshot_id);

CREATE VIEW assay_dependencies AS
SELECT snapshot_id, dataset, version, determinant, dependent, strength,
       CAST(round(row_count * (1 - strength)) AS INTEGER) AS violation_count, follows_from, rank
FROM assay_snapshots JOIN assay_dependency USING (snapshot_id);

CREATE VIEW assay_inclusions AS
SELECT snapshot_id, dataset, version, columns, parent_dataset, parent_columns,
       coalesce(1.0 * (checked_count - orphan_count) / checked_count, 1.0) AS strength, orphan_count,
       is_likely AS is_likely_foreign_key, is_declared, checked_count, coverage, score,
       parent_version, number, was_read_apart
FROM assay_snapshots JOIN assay_inclusion USING (snapshot_id);

CREATE VIEW assay_key_violations AS
SELECT k.snapshot_id, dataset, version, columns, v.rank, key_values, count, first_row
FROM assay_keys k JOIN assay_violation v
ON v.snapshot_id = k.snapshot_id AND kind = 'keys' AND owner = k.rank;

CREATE VIEW assay_dependency_violations AS
SELECT d.snapshot_id, dataset, version, determinant, dependent, v.rank,
       key_values AS determinant_values, dependent_value, count, usual_value, usual_count, first_row,
       group_count
FROM assay_dependencies d JOIN assay_violation v
ON v.snapshot_id = d.snapshot_id AND kind = 'dependencies' AND owner = d.rank;

CREATE VIEW assay_orphans AS
SELECT i.snapshot_id, dataset, version, columns, parent_dataset, parent_columns, rank, key_values,
       count, first_row
FROM assay_inclusions i JOIN assay_violation v
ON v.snapshot_id = i.snapshot_id AND kind = 'inclusions' AND owner = number;

CREATE VIEW assay_declared_keys AS
SELECT snapshot_id, dataset, version, kind, columns, parent_dataset, parent_columns
FROM assay_snapshots JOIN assay_declared_key USING (snapshot_id);

-- The declared one, and then the likely one.
CREATE VIEW assay_primary_key AS
SELECT snapshot_id, columns FROM assay_declared_key WHERE kind = 'primary'
UNION ALL
SELECT snapshot_id, primary_key FROM assay_search WHERE primary_key NOTNULL;

-- The three kinds in one shape, for printing and comparing.
CREATE VIEW assay_discovery AS
SELECT snapshot_id, dataset, version, 'keys' AS kind, rank AS owner, rank AS place, columns,
       NULL AS dependent, NULL AS parent_dataset, NULL AS parent_columns, strength,
       repeat_count AS breach_count, row_count AS checked_count, true AS is_notable,
       iif(is_likely_primary_key, 'likely primary key', NULL) AS remark, NULL AS score,
       NULL AS outdated_version
FROM assay_keys JOIN (SELECT id AS snapshot_id, row_count FROM assay_snapshot) USING (snapshot_id)
UNION ALL
SELECT snapshot_id, dataset, version, 'dependencies', rank, rank, determinant, dependent, NULL, NULL,
       strength, violation_count, row_count, follows_from IS NULL, 'follows from a ' || follows_from,
       NULL, NULL
FROM assay_dependencies
JOIN (SELECT id AS snapshot_id, row_count FROM assay_snapshot) USING (snapshot_id)
UNION ALL
SELECT snapshot_id, dataset, version, 'inclusions', number, iif(is_likely_foreign_key, number, -score),
       columns, NULL, parent_dataset, parent_columns, strength, orphan_count, checked_count,
       is_likely_foreign_key,
       iif(is_declared, 'declared foreign key', iif(is_likely_foreign_key, 'likely foreign key', NULL))
       || iif(was_read_apart AND orphan_count, ', read at different moments', ''),
       score, nullif(parent_version, (SELECT max(version) FROM assay_snapshot JOIN assay_dataset d
                                      ON d.id = dataset_id WHERE name = parent_dataset))
FROM assay_inclusions;

-- Comparisons.

-- Snapshots that came from one folder, archive or database at one time share the first one's id.
ALTER TABLE assay_snapshot ADD COLUMN batch INTEGER;
ALTER TABLE assay_snapshot ADD COLUMN batch_source TEXT;  -- the server or database, if it was one

-- As name=value, like the options of diff.
CREATE TABLE assay_drift_setting (
    dataset_id INTEGER NOT NULL REFERENCES assay_dataset ON DELETE CASCADE,
    setting    TEXT NOT NULL,
    PRIMARY KEY (dataset_id, setting)
) WITHOUT ROWID;

CREATE TABLE assay_change (
    old_snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    new_snapshot_id INTEGER REFERENCES assay_snapshot ON DELETE CASCADE,  -- null if it is missing
    rank            INTEGER NOT NULL,
    column_name     TEXT,
    kind            TEXT NOT NULL,
    score           REAL NOT NULL,
    is_significant  INTEGER NOT NULL,
    old_value,
    new_value,
    message         TEXT
);
CREATE INDEX assay_change_by_old ON assay_change (old_snapshot_id, new_snapshot_id);
CREATE INDEX assay_change_by_new ON assay_change (new_snapshot_id);

CREATE TABLE assay_row_change (
    old_snapshot_id   INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    new_snapshot_id   INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    key_columns       TEXT NOT NULL,
    added             INTEGER NOT NULL,
    removed           INTEGER NOT NULL,
    changed           INTEGER NOT NULL,
    unchanged         INTEGER NOT NULL,
    old_repeated_keys INTEGER NOT NULL,
    new_repeated_keys INTEGER NOT NULL,
    old_null_keys     INTEGER NOT NULL,
    new_null_keys     INTEGER NOT NULL,
    PRIMARY KEY (old_snapshot_id, new_snapshot_id)
) WITHOUT ROWID;
CREATE INDEX assay_row_change_by_new ON assay_row_change (new_snapshot_id);

CREATE VIEW assay_changes AS
SELECT old_snapshot_id, new_snapshot_id, o.dataset AS old_dataset, o.version AS old_version,
       coalesce(n.dataset, o.dataset) AS dataset, n.version, rank, column_name, kind, old_value,
       new_value, score, is_significant, message,
       o.is_sample OR coalesce(n.is_sample, false) AS is_sample
FROM assay_change JOIN assay_snapshots o ON o.snapshot_id = old_snapshot_id
LEFT JOIN assay_snapshots n ON n.snapshot_id = new_snapshot_id;

CREATE VIEW assay_row_changes AS SELECT * FROM assay_row_change;
