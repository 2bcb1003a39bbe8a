/* Reads the stored runs of a log, for `assay timings`. */
#pragma once

#include "store/cursor.h"

/* Some of a snapshot's executions, by their numbers. */
typedef struct {
    guint64 snapshot_id;
    guint64 first;
    guint64 last;
} ExecutionRange;

/* `wanted` is the start of an id, or "latest"; NULL gives all. Fails for a snapshot of no log. */
bool task_runs_find(Sql *sql, const Snapshot *snapshot, const char *wanted, ExecutionRange *range,
                    GError **error);

/* The latest, in order of time: execution_id, package, started_at, seconds, status and total. */
Rows *task_runs_executions(Sql *sql, ExecutionRange range, guint limit);

/* Each task in its slowest execution, the slowest first: label, kind, known_by, started_at,
 * run_count, seconds, status, usual_seconds and other_count. */
Rows *task_runs_slowest(Sql *sql, ExecutionRange range);

/* The latest runs that did not succeed or that ended before they began, tasks before containers:
 * label, started_at, ended_at, seconds, status, error_position, total, and for one without an end
 * the min_seconds that the log saw it run. */
Rows *task_runs_troubled(Sql *sql, ExecutionRange range, guint limit);

/* The message of an event; NULL if it has none, or the rows are gone. */
char *task_runs_message(Sql *sql, const Snapshot *snapshot, guint64 position);

/* Every run, the slowest first. */
Cursor *task_runs_cursor(Sql *sql, ExecutionRange range, double over_seconds, GError **error);
