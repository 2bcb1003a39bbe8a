#include "task_runs.h"

#define RANGE_VALUES(range)                                                                        \
    sql_int((range).snapshot_id), sql_int((range).first), sql_int((range).last)

/* How long the run r had been going by the last event of its execution e; null if it has an end.
 * SQLite's days are exact to a millisecond at best. */
#define MIN_SECONDS                                                                                \
    "iif(r.ended_at ISNULL, round((julianday(e.ended_at) - julianday(r.started_at)) * 86400, 3), NULL)"

static bool refuse_untimed(Sql *sql, const Snapshot *snapshot, GError **error)
{
    g_autoptr(Rows) stripped =
        sql_rows(sql, "SELECT 1 FROM assay_snapshot WHERE id = ? AND is_redacted",
                 SQL_VALUES(sql_int(snapshot->id)));
    return fail(
        error, "%s has no timings.\n  %s", snapshot->title,
        stripped->count
            ? "This is a copy without values, and the names of tasks are values.\n  assay share copies timings only --with-values."
            : "assay timings makes them, from the log itself.");
}

bool task_runs_find(Sql *sql, const Snapshot *snapshot, const char *wanted, ExecutionRange *range,
                    GError **error)
{
    *range = (ExecutionRange){snapshot->id, 1, G_MAXINT64};
    g_autoptr(Rows) found = sql_rows(
        sql,
        "SELECT number, execution_id = trim(?2, '{}') COLLATE NOCASE AS is_exact FROM assay_task_execution"
        " WHERE snapshot_id = ?1 AND (coalesce(?2, 'latest') = 'latest' OR instr(lower(execution_id), lower(trim(?2, '{}'))) = 1)"
        " ORDER BY is_exact DESC, started_at DESC, number DESC LIMIT 2",
        SQL_VALUES(sql_int(snapshot->id), sql_text(wanted)));
    bool names_one = wanted && !g_str_equal(wanted, "latest");
    if (!sql_check(sql, error))
        return false;
    if (!found->count && !names_one)
        return refuse_untimed(sql, snapshot, error);
    if (!found->count)
        return fail(error, "--execution %s: %s has no execution whose id begins with that.", wanted,
                    snapshot->title);
    if (names_one && found->count > 1 && !row_count((Row){found, 0}, "is_exact"))
        return fail(error, "--execution %s: several ids in %s begin with that.", wanted,
                    snapshot->title);
    if (wanted)
        range->first = range->last = row_count((Row){found, 0}, "number");
    return true;
}

Rows *task_runs_executions(Sql *sql, ExecutionRange range, guint limit)
{
    return sql_rows(sql,
                    "SELECT * FROM (SELECT *, count(*) OVER () AS total FROM assay_task_execution"
                    " WHERE snapshot_id = ?1 AND number BETWEEN ?2 AND ?3"
                    " ORDER BY started_at DESC, number DESC LIMIT ?4) ORDER BY started_at, number",
                    SQL_VALUES(RANGE_VALUES(range), sql_int(limit)));
}

Rows *task_runs_slowest(Sql *sql, ExecutionRange range)
{
    /* Sorting takes most of the time, so only the key of each run is sorted. */
    return sql_rows(
        sql,
        "SELECT label, kind, known_by, started_at, run_count, most AS seconds, total_status AS status,"
        "  usual_seconds, other_count"
        " FROM (SELECT max(total_seconds) AS most, execution, number FROM assay_task_run"
        "  WHERE snapshot_id = ?1 AND execution BETWEEN ?2 AND ?3 AND total_seconds >= 0 GROUP BY task)"
        " CROSS JOIN assay_task_run r USING (execution, number)"
        " CROSS JOIN assay_task t ON t.snapshot_id = ?1 AND t.number = task"
        " WHERE r.snapshot_id = ?1 ORDER BY most DESC, task",
        SQL_VALUES(RANGE_VALUES(range)));
}

Rows *task_runs_troubled(Sql *sql, ExecutionRange range, guint limit)
{
    return sql_rows(
        sql,
        "SELECT label, r.started_at, r.ended_at, r.seconds, r.status, error_position, count(*) OVER () AS total," MIN_SECONDS
        " AS least_seconds"
        " FROM assay_task_run r CROSS JOIN assay_task t ON t.snapshot_id = ?1 AND t.number = task"
        " CROSS JOIN assay_task_execution e ON e.snapshot_id = ?1 AND e.number = execution"
        " WHERE r.snapshot_id = ?1 AND execution BETWEEN ?2 AND ?3 AND (r.status <> 'succeeded' OR r.seconds < 0)"
        " ORDER BY e.started_at DESC, execution, kind <> 'task', r.number LIMIT ?4",
        SQL_VALUES(RANGE_VALUES(range), sql_int(limit)));
}

char *task_runs_message(Sql *sql, const Snapshot *snapshot, guint64 position)
{
    if (!snapshot->rows_table || !position)
        return NULL;
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(query, "SELECT * FROM \"%w\" WHERE rowid = ?", snapshot->rows_table);
    g_autoptr(Rows) event = sql_rows(sql, query->str, SQL_VALUES(sql_int(position)));
    /* --columns may have left it out. */
    bool has_message =
        event->count && g_strv_contains((const char *const *)event->names, "message");
    return has_message ? g_strdup(row_string((Row){event, 0}, "message")) : NULL;
}

Cursor *task_runs_cursor(Sql *sql, ExecutionRange range, double over_seconds, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(
        query,
        "SELECT execution_id, name AS task, r.started_at, r.ended_at, r.seconds, r.status,"
        " coalesce(coalesce(r.seconds, " MIN_SECONDS
        ") >= %!.15g, 0) AS is_over, iteration, kind, known_by, t.package, source_id, path"
        " FROM assay_task_run r JOIN assay_task t ON t.snapshot_id = r.snapshot_id AND t.number = r.task"
        " JOIN assay_task_execution e ON e.snapshot_id = r.snapshot_id AND e.number = execution"
        " WHERE r.snapshot_id = %llu AND execution BETWEEN %llu AND %llu"
        " ORDER BY kind <> 'task', r.seconds DESC, execution, r.number",
        over_seconds, (sqlite3_uint64)range.snapshot_id, (sqlite3_uint64)range.first,
        (sqlite3_uint64)range.last);
    return cursor_of_query(query_new_untranslated(sql, query->str, error));
}
