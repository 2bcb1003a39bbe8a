/* Stores the runs of a log with the snapshot of its events, and reads them back for `assay
 * timings`. */
#pragma once

#include "store/cursor.h"
#include "store/snapshot.h"
#include "timing.h"

/* Stores the runs. Each task is compared with its other executions, in this snapshot and in the
 * dataset's earlier ones. */
void task_runs_store(Sql *sql, const Snapshot *snapshot, const Timing *timing);

/* Some of a snapshot's executions, by their numbers. */
typedef struct {
    guint64 snapshot_id;
    guint64 first;
    guint64 last;
} ExecutionRange;

/* `wanted` is the start of an execution's id, or "latest", or NULL for all. Fails if the snapshot
 * is not of a log. */
bool task_runs_find(Sql *sql, const Snapshot *snapshot, const char *wanted, ExecutionRange *range,
                    GError **error);

/* Returns the latest executions in order of time. The columns are execution_id, package,
 * started_at, seconds, status and total. */
Rows *task_runs_executions(Sql *sql, ExecutionRange range, guint limit);

/* Returns each task's slowest execution, the slowest first. The columns are label, kind, known_by,
 * started_at, run_count, seconds, status, usual_seconds and other_count. */
Rows *task_runs_slowest(Sql *sql, ExecutionRange range);

/* Returns the latest runs that did not succeed or that ended before they began, tasks before
 * containers. The columns are label, started_at, ended_at, seconds, status, error_position and
 * total. For a run without an end, least_seconds is how long the log saw it run. */
Rows *task_runs_with_problems(Sql *sql, ExecutionRange range, guint limit);

/* The message of an event; NULL if it has none, or the rows are gone. */
char *task_runs_message(Sql *sql, const Snapshot *snapshot, guint64 position);

/* Every run, the slowest first. */
Cursor *task_runs_cursor(Sql *sql, ExecutionRange range, double over_seconds, GError **error);
