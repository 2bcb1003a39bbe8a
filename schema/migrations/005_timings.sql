-- Format 5: the runs of tasks that were paired from a log of SSIS, whose events are the snapshot's
-- rows. Times are as the log has them, or in UTC if it has zones. docs/timings.md has the meanings.

-- A package, container or task, over all its executions.
CREATE TABLE assay_task (
    snapshot_id INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    number      INTEGER NOT NULL,
    package     TEXT,
    name        TEXT,
    source_id   TEXT,
    path        TEXT,           -- without the numbers of iterations
    kind        TEXT NOT NULL,  -- task, container or package
    known_by    TEXT,           -- for the last two: hierarchy, events, nesting, or nesting and name
    label       TEXT,           -- its name, with as much more as tells it from its namesakes
    PRIMARY KEY (snapshot_id, number)
) WITHOUT ROWID;

CREATE TABLE assay_task_execution (
    snapshot_id  INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    number       INTEGER NOT NULL,
    execution_id TEXT,
    package      TEXT,
    started_at   TEXT NOT NULL,  -- of its first event
    ended_at     TEXT NOT NULL,  -- of its last, whether that ended it or not
    seconds      REAL NOT NULL,
    status       TEXT,           -- null without runs
    PRIMARY KEY (snapshot_id, number)
) WITHOUT ROWID;

CREATE TABLE assay_task_run (
    snapshot_id    INTEGER NOT NULL REFERENCES assay_snapshot ON DELETE CASCADE,
    execution      INTEGER NOT NULL,
    number         INTEGER NOT NULL,  -- in the order of starting
    task           INTEGER NOT NULL,
    iteration      INTEGER NOT NULL,  -- counts the task's runs in the execution, from 1
    started_at     TEXT,
    ended_at       TEXT,
    seconds        REAL,
    status         TEXT NOT NULL,
    error_position INTEGER,  -- of its first error among the events; a message may quote data
    -- The first iteration alone has these, which are about all of them.
    run_count      INTEGER,
    total_seconds  REAL,
    total_status   TEXT,
    usual_seconds  REAL,     -- the median total of the other executions in which it succeeded,
    other_count    INTEGER,  -- and their count
    PRIMARY KEY (snapshot_id, execution, number)
) WITHOUT ROWID;

CREATE VIEW assay_task_runs AS
SELECT r.snapshot_id, dataset, version, execution_id, t.name AS task, r.started_at, r.ended_at,
       r.seconds, r.status, iteration, kind, known_by, t.package, source_id, path, error_position
FROM assay_snapshots JOIN assay_task_run r USING (snapshot_id)
JOIN assay_task t ON t.snapshot_id = r.snapshot_id AND t.number = r.task
JOIN assay_task_execution e ON e.snapshot_id = r.snapshot_id AND e.number = execution;

CREATE VIEW assay_task_totals AS
SELECT r.snapshot_id, dataset, version, execution_id, t.name AS task, r.started_at, run_count,
       total_seconds AS seconds, total_status AS status, usual_seconds, other_count, kind, known_by,
       t.package, source_id, path
FROM assay_snapshots JOIN assay_task_run r USING (snapshot_id)
JOIN assay_task t ON t.snapshot_id = r.snapshot_id AND t.number = r.task
JOIN assay_task_execution e ON e.snapshot_id = r.snapshot_id AND e.number = execution
WHERE iteration = 1;
