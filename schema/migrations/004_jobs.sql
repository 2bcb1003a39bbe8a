-- Format 4: the audit of jobs. A row is written at the start as 'unfinished', which is what a run
-- that is killed stays. Times are UTC.

-- For a load that was appended or merged: the digest of the first one whose rows it has.
ALTER TABLE assay_snapshot ADD COLUMN lineage TEXT;
-- The digests of the dropped loads whose rows it has, each as a JSON string.
ALTER TABLE assay_snapshot ADD COLUMN absorbed TEXT;

CREATE TABLE assay_run (
    id           INTEGER PRIMARY KEY,
    execution_id TEXT NOT NULL,
    job          TEXT NOT NULL,
    job_file     TEXT NOT NULL,
    job_hash     TEXT NOT NULL,  -- SHA-256 of that file
    environment  TEXT,
    started_at   TEXT NOT NULL,
    ended_at     TEXT,
    status       TEXT NOT NULL
);

-- It outlives its snapshot.
CREATE TABLE assay_step (
    id           INTEGER PRIMARY KEY,  -- the audit id that merged rows keep
    run_id       INTEGER NOT NULL REFERENCES assay_run,
    kind         TEXT NOT NULL,
    name         TEXT NOT NULL,
    step_group   TEXT,
    started_at   TEXT NOT NULL,
    ended_at     TEXT,
    status       TEXT NOT NULL,
    cause        TEXT,  -- the step that it was skipped for
    snapshot_id  INTEGER,  -- if it made just one
    extracted    INTEGER,
    inserted     INTEGER,
    updated      INTEGER,
    filtered     INTEGER,
    rejected     INTEGER,
    initial_rows INTEGER,
    final_rows   INTEGER
);

CREATE TABLE assay_failed_rule (
    step_id      INTEGER NOT NULL REFERENCES assay_step,
    dataset      TEXT NOT NULL,
    rule         TEXT NOT NULL,
    column_name  TEXT,
    failed_count INTEGER
);

CREATE VIEW assay_loads AS
SELECT s.id AS audit_id, job, name AS load, execution_id, s.started_at, s.ended_at, s.status,
       extracted, inserted, updated, filtered, rejected, initial_rows, final_rows, kind, step_group,
       snapshot_id, environment, job_hash, run_id
FROM assay_run r JOIN assay_step s ON run_id = r.id WHERE kind IN ('load', 'derive');
