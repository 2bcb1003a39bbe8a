#include "publish_guard.h"

#include "store/awaited_checks.h"

/* A load of this run may be waiting for a check that comes after the publish. The checks that come
 * before it are heeded one by one. */
static bool awaits_later_check(Sql *sql, const Plan *plan, const Snapshot *load)
{
    for (guint i = 0; i < plan->loads->len; i++)
        if (((const Snapshot *)plan->loads->pdata[i])->id == load->id)
            return awaited_checks_exist(sql, load);
    return false;
}

static char *find_flaw(Sql *sql, const Plan *plan, const char *dataset)
{
    g_autoptr(Snapshot) load = dataset ? snapshot_latest(sql, dataset) : NULL;
    if (!load)
        return NULL;
    if (snapshot_has_check_status(sql, load, CHECK_STATUS_FAILED) ||
        (snapshot_has_check_status(sql, load, CHECK_STATUS_UNDECIDED) &&
         !awaits_later_check(sql, plan, load)))
        return g_strconcat("the check of ", load->title, NULL);
    bool has_lost_lines = sql_run(
        sql,
        "SELECT 1 FROM assay_step JOIN assay_snapshot s ON snapshot_id = s.id WHERE s.id = ? AND status = ? AND standing IS NOT 'accepted'",
        SQL_VALUES(sql_int(load->id), sql_text(STATUS_NAMES[STATUS_REJECTED])));
    return has_lost_lines ? g_strconcat("the rejected lines of ", load->title, NULL) : NULL;
}

/* Whether a check that this run leaves out has judged the loads as they are now. Its failure stands
 * until every failed load is accepted. */
static bool has_judged(Sql *sql, const Plan *plan, const Step *check)
{
    gint64 id = sql_run(
        sql,
        "SELECT iif(s.status = ?3 OR (s.status = ?4 AND NOT EXISTS (SELECT 1 FROM assay_failed_rule JOIN assay_snapshots USING (dataset)"
        "  WHERE step_id = s.id GROUP BY dataset HAVING max(version) AND standing = 'failed')), s.id, 0)"
        " FROM assay_step s JOIN assay_run r ON run_id = r.id WHERE job = ?1 AND kind = 'check' AND name = ?2 ORDER BY s.id DESC",
        SQL_VALUES(sql_text(plan->job), sql_text(check->name),
                   sql_text(STATUS_NAMES[STATUS_SUCCEEDED]),
                   sql_text(STATUS_NAMES[STATUS_CHECK_FAILED])));
    g_autoptr(GPtrArray) needs = plan_needs(plan, check);
    for (guint i = 0; id && i < needs->len; i++)
        if (sql_run(
                sql, "SELECT 1 FROM assay_step WHERE id > ? AND name = ? AND final_rows NOTNULL",
                SQL_VALUES(sql_int((guint64)id), sql_text(((const Step *)needs->pdata[i])->name))))
            return false;
    return id;
}

char *gate_find_cause(Sql *sql, const Plan *plan, const Step *publish)
{
    char *cause = NULL;
    g_auto(GStrv) read = step_get_all(publish, "reads");
    for (int i = 0; !cause && read[i]; i++)
        cause = find_flaw(sql, plan, read[i]);
    for (const Step *earlier = (const Step *)plan->steps->data; !cause && earlier < publish;
         earlier++) {
        if (earlier->status == STATUS_REJECTED)
            cause = g_strconcat("the rejected lines of ", earlier->name, NULL);
        else if (g_str_equal(earlier->kind, "check") && !earlier->is_chosen &&
                 !has_judged(sql, plan, earlier))
            cause = g_strconcat(earlier->name, ", which has not passed these loads", NULL);
        else
            cause = find_flaw(sql, plan, step_get(earlier, "dataset"));
    }
    return cause;
}
