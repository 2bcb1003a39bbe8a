-- Format 3: the requests of SSIS's Data Profiling Task, and their answers. A kind is 'nulls',
-- 'statistics', 'lengths', 'values', 'patterns', 'key', 'dependency' or 'inclusion'.

-- The other side is a dependency's dependent, an inclusion's superset, or the table of tags.
CREATE TABLE assay_request (
    snapshot_id     INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    request_id      TEXT NOT NULL,
    rank            INTEGER NOT NULL,  -- in its document
    kind            TEXT NOT NULL,
    source_id       TEXT,
    source_name     TEXT,
    schema_name     TEXT,
    table_name      TEXT NOT NULL,
    columns         TEXT NOT NULL,  -- a JSON array, with null for a wildcard
    other_source_id TEXT,
    other_schema    TEXT,
    other_table     TEXT,
    other_columns   TEXT NOT NULL,
    comparisons     TEXT NOT NULL,  -- a JSON array of StringCompareOptions, for both sides' columns
    options         TEXT NOT NULL,  -- a JSON object, in the order and the words of the XML
    parent_snapshot_id INTEGER REFERENCES assay_snapshot ON DELETE CASCADE,  -- an inclusion's
    PRIMARY KEY (snapshot_id, request_id)
) WITHOUT ROWID;
CREATE INDEX assay_request_by_parent ON assay_request (parent_snapshot_id) WHERE parent_snapshot_id NOTNULL;

-- Values are canonical text, as in a profile. Figures that are not of its kind are null.
CREATE TABLE assay_answer (
    id                 INTEGER PRIMARY KEY,
    snapshot_id        INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    position           INTEGER NOT NULL,  -- of its first column
    kind               TEXT NOT NULL,
    request_id         TEXT NOT NULL,  -- SSIS leaves some empty
    source_id          TEXT,
    is_exact           INTEGER NOT NULL,  -- all rows were looked at
    row_count          INTEGER,
    columns            TEXT NOT NULL,
    other_columns      TEXT NOT NULL,
    other_source_id    TEXT,
    parent_snapshot_id INTEGER REFERENCES assay_snapshot ON DELETE CASCADE,
    null_count         INTEGER,
    distinct_count     INTEGER,
    trims_start        INTEGER,  -- spaces there do not count for lengths, like the next
    trims_end          INTEGER,
    holds              INTEGER,  -- without any violation
    strength           REAL,
    min_value          TEXT,
    max_value          TEXT,
    mean               REAL,
    stddev             REAL
);
CREATE INDEX assay_answer_by_column ON assay_answer (snapshot_id, position, kind);
CREATE INDEX assay_answer_by_parent ON assay_answer (parent_snapshot_id) WHERE parent_snapshot_id NOTNULL;

CREATE TABLE assay_answer_item (
    answer_id   INTEGER NOT NULL REFERENCES assay_answer ON DELETE CASCADE,
    rank        INTEGER NOT NULL,
    count       INTEGER,  -- for a dependency, the group's rows without the usual value
    length      INTEGER,
    percent     INTEGER,  -- a pattern's
    usual_count INTEGER,
    value       TEXT,  -- or a pattern, or a JSON array of a violation's values
    usual_value TEXT,
    PRIMARY KEY (answer_id, rank)
) WITHOUT ROWID;

-- What an imported file said of its tables and columns, in its own words.
CREATE TABLE assay_imported_table (
    snapshot_id INTEGER PRIMARY KEY REFERENCES assay_snapshot ON DELETE CASCADE,
    server      TEXT NOT NULL,
    schema_name TEXT NOT NULL,
    table_name  TEXT NOT NULL
);

CREATE TABLE assay_imported_column (
    column_id   INTEGER PRIMARY KEY REFERENCES assay_column ON DELETE CASCADE,
    sql_db_type TEXT NOT NULL,
    max_length  INTEGER NOT NULL,
    precision   INTEGER NOT NULL,
    scale       INTEGER NOT NULL,
    locale_id   INTEGER NOT NULL,
    patterns_id INTEGER  -- the answer that assay_patterns shows
);

CREATE VIEW assay_requests AS
SELECT snapshot_id, dataset, version, request_id, rank, kind, columns, other_table, other_columns,
       options
FROM assay_snapshots JOIN assay_request USING (snapshot_id);

CREATE VIEW assay_answers AS
SELECT snapshot_id, dataset, version, id AS answer_id, request_id, kind, columns, other_columns,
       parent_snapshot_id, is_exact, a.row_count, null_count, distinct_count, min_value, max_value,
       mean, stddev, strength
FROM assay_snapshots JOIN assay_answer a USING (snapshot_id);

CREATE VIEW assay_answer_items AS
SELECT snapshot_id, dataset, version, answer_id, request_id, kind, columns, other_columns, rank,
       value, length, count, percent, usual_value, usual_count
FROM assay_answers JOIN assay_answer_item USING (answer_id);

-- SSIS gives a pattern's share of the values that are not empty, and no count.
DROP VIEW assay_patterns;
CREATE VIEW assay_patterns AS
SELECT snapshot_id, dataset, version, position, column_name, rank, regex, count, example,
       NULL AS percent
FROM assay_column_in_snapshot JOIN assay_pattern USING (column_id)
UNION ALL
SELECT snapshot_id, dataset, version, position, column_name, rank, value, NULL, NULL, percent
FROM assay_column_in_snapshot JOIN assay_imported_column USING (column_id)
JOIN assay_answer_item ON answer_id = patterns_id WHERE value NOTNULL;

-- The kinds of profile that SSIS makes of a column: lengths go with patterns, and values with keys,
-- dependencies and inclusions. Only text can hold a misfit.
CREATE VIEW assay_ssis_coverage AS
SELECT *, family IN ('integer', 'fraction', 'moment') AS has_statistics,
       family = 'text' AS has_lengths, family NOT IN ('fraction', 'other') AS has_values
FROM (SELECT *, CASE
    WHEN declared_type GLOB '*(max)' OR declared_type GLOB 'datetimeoffset*'
      OR (declared_type ISNULL AND max_utf16_length > 4000) THEN 'other'
    WHEN misfit_count OR declared_type GLOB '*char*' THEN 'text'
    WHEN type IN ('text', 'empty') THEN iif(declared_type ISNULL, 'text', 'other')
    WHEN type = 'boolean' OR (type = 'integer' AND coalesce(precision, 0) < 20) THEN type
    WHEN type IN ('integer', 'decimal', 'float') THEN 'fraction'
    WHEN type IN ('date', 'datetime', 'time') THEN 'moment'
    ELSE 'other' END AS family FROM assay_columns);
