#include "audit.h"

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ')"

/* Returns what the statement does, or 0. */
static guint64 record(Workbench *workbench, const char *statement, const SqlValue *values,
                      GError **error)
{
    workbench_begin(workbench);
    guint64 id = (guint64)sql_run(&workbench->sql, statement, values);
    return workbench_end(workbench, true, error) ? id : 0;
}

guint64 audit_begin_run(Workbench *workbench, const Plan *plan, const char *path, GError **error)
{
    g_autofree char *execution = g_uuid_string_random();
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *file = g_utf8_make_valid(absolute, -1);
    return record(
        workbench,
        "INSERT INTO assay_run VALUES (NULL, ?, ?, ?, ?, ?, " NOW ", NULL, ?) RETURNING id",
        SQL_VALUES(sql_text(execution), sql_text(plan->job), sql_text(file), sql_text(plan->hash),
                   sql_text(plan->environment), sql_text(STATUS_NAMES[STATUS_UNFINISHED])),
        error);
}

guint64 audit_begin_step(Workbench *workbench, guint64 run, const Step *step, GError **error)
{
    return record(workbench,
                  "INSERT INTO assay_step (run_id, kind, name, step_group, started_at, status)"
                  " VALUES (?, ?, ?, ?, " NOW ", ?) RETURNING id",
                  SQL_VALUES(sql_int(run), sql_text(step->kind), sql_text(step->name),
                             sql_text(step_get(step, "group")),
                             sql_text(STATUS_NAMES[STATUS_UNFINISHED])),
                  error);
}

/* Findings are replaced and dropped, and the audit is not. */
static bool keep_failed_rules(Workbench *workbench, guint64 step, GError **error)
{
    workbench_begin(workbench);
    sql_run(
        &workbench->sql,
        "INSERT INTO assay_failed_rule SELECT s.id, dataset, rule, column_name, failed_count FROM assay_step s, assay_findings f"
        " WHERE s.id = ? AND s.kind = 'check' AND NOT passed AND f.kind <> 'awaited' AND severity = 'error' AND unixepoch(checked_at) >= unixepoch(started_at)"
        " AND version = (SELECT max(version) FROM assay_snapshots WHERE dataset = f.dataset) ORDER BY finding_id",
        SQL_VALUES(sql_int(step)));
    return workbench_end(workbench, true, error);
}

bool audit_end_step(Workbench *workbench, guint64 id, Status status, const LoadCounts *counts,
                    const char *cause, GError **error)
{
    if ((status == STATUS_CHECK_FAILED || status == STATUS_FAILED) &&
        !keep_failed_rules(workbench, id, error))
        return false;
    return record(
        workbench,
        "UPDATE assay_step SET (ended_at, status, cause, snapshot_id, extracted, inserted, updated, filtered,"
        " rejected, initial_rows, final_rows) = (" NOW ", ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?)"
        " WHERE id = ? RETURNING id",
        SQL_VALUES(sql_text(STATUS_NAMES[status]), sql_text(cause), sql_int(counts->snapshot_id),
                   sql_count(counts->extracted), sql_count(counts->inserted),
                   sql_count(counts->updated), sql_count(counts->filtered),
                   sql_count(counts->rejected), sql_count(counts->initial_rows),
                   sql_count(counts->final_rows), sql_int(id)),
        error);
}

bool audit_end_run(Workbench *workbench, guint64 run, Status status, GError **error)
{
    return record(workbench,
                  "UPDATE assay_run SET ended_at = " NOW ", status = ? WHERE id = ? RETURNING id",
                  SQL_VALUES(sql_text(STATUS_NAMES[status]), sql_int(run)), error);
}

Rows *audit_runs(Sql *sql, const char *wanted, guint64 count)
{
    return sql_rows(
        sql,
        "SELECT * FROM (SELECT * FROM assay_run WHERE ?1 ISNULL OR ?1 COLLATE NOCASE IN (job, execution_id)"
        " ORDER BY id DESC LIMIT ?2) ORDER BY id",
        SQL_VALUES(sql_text(wanted), sql_int(count)));
}

Rows *audit_run(Sql *sql, guint64 run)
{
    return sql_rows(sql, "SELECT * FROM assay_run WHERE id = ?", SQL_VALUES(sql_int(run)));
}

Rows *audit_steps(Sql *sql, guint64 run)
{
    return sql_rows(
        sql,
        "SELECT *, iif(ended_at ISNULL, NULL, format('%.1f', 86400 * (julianday(ended_at) - julianday(started_at))))"
        " AS seconds FROM assay_step WHERE run_id = ? ORDER BY id",
        SQL_VALUES(sql_int(run)));
}

Rows *audit_failed_rules(Sql *sql, guint64 run)
{
    return sql_rows(
        sql,
        "SELECT f.* FROM assay_failed_rule f JOIN assay_step s ON step_id = s.id WHERE run_id = ? ORDER BY f.rowid",
        SQL_VALUES(sql_int(run)));
}

Rows *audit_loads(Sql *sql, const Rows *runs)
{
    g_auto(GStrv) ids = rows_strings(runs, "id");
    g_autofree char *list = g_strjoinv(",", ids);
    return sql_rows(
        sql,
        "SELECT * FROM assay_loads WHERE run_id IN (SELECT value FROM json_each('[' || ? || ']')) ORDER BY audit_id",
        SQL_VALUES(sql_text(list)));
}
