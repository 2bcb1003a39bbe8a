#include "maintenance.h"

#include "output_file.h"
#include "store/awaited_checks.h"
#include "store/load/profiling.h"
#include "store/purge.h"

/* The loads that meet the condition, among those that the references name; or among all. */
static Rows *select_loads(Sql *sql, const char *const *references, const char *condition,
                          GError **error)
{
    g_autoptr(GString) query = g_string_new(
        "SELECT s.id, name, version FROM assay_snapshot s JOIN assay_dataset d ON d.id = dataset_id WHERE (");
    g_autoptr(GString) datasets = g_string_new("0");
    g_autoptr(GString) loads = g_string_new("0");
    for (int i = 0; references[i]; i++) {
        g_autoptr(Snapshot) snapshot = snapshot_find(sql, references[i], error);
        if (!snapshot)
            return NULL;
        bool is_one_load = strchr(references[i], '@');
        g_string_append_printf(is_one_load ? loads : datasets, ", %" G_GUINT64_FORMAT,
                               is_one_load ? snapshot->id : snapshot->dataset_id);
    }
    g_string_append_printf(query,
                           "%d OR d.id IN (%s) OR s.id IN (%s)) AND %s ORDER BY name_key, version",
                           !references[0], datasets->str, loads->str, condition);
    g_autoptr(Rows) rows = sql_rows(sql, query->str, NULL);
    return sql_check(sql, error) ? g_steal_pointer(&rows) : NULL;
}

static bool measure_loads(const Session *session, const Rows *loads, GError **error)
{
    for (guint i = 0; i < loads->count; i++) {
        g_autoptr(Snapshot) snapshot =
            snapshot_by_id(&session->workbench->sql, row_count((Row){loads, i}, "id"));
        if (snapshot && !measure_if_missing(session, snapshot, error))
            return false;
    }
    return true;
}

Rows *housekeeping_prune(const Session *session, const char *const *datasets, guint64 keep,
                         GError **error)
{
    /* The next load is compared with the last good one. A sample is no baseline for a whole load,
     * so it does not count as that. */
    g_autofree char *is_old = g_strdup_printf(
        "s.id IN (SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY dataset_id ORDER BY version DESC) AS place"
        " FROM assay_snapshot WHERE rows_table NOTNULL) WHERE place > %" G_GUINT64_FORMAT ")"
        " AND (%d OR s.id NOT IN (SELECT max(id) FROM assay_snapshot WHERE " IS_GOOD
        " AND NOT is_sample GROUP BY dataset_id))",
        keep, keep == 0);
    g_autoptr(Rows) loads = select_loads(&session->workbench->sql, datasets, is_old, error);
    return loads && clearance_run(session, loads, CLEAR_ROWS, error) ? g_steal_pointer(&loads)
                                                                     : NULL;
}

Rows *housekeeping_drop(const Session *session, const char *const *references, GError **error)
{
    g_assert(references[0]);
    g_autoptr(Rows) loads = select_loads(&session->workbench->sql, references, "true", error);
    return loads && clearance_run(session, loads, CLEAR_ALL, error) ? g_steal_pointer(&loads)
                                                                    : NULL;
}

GPtrArray *housekeeping_accept(const Session *session, const char *const *references,
                               GError **error)
{
    g_autoptr(GPtrArray) loads = measure_references(session, references, error);
    if (!loads)
        return NULL;
    workbench_begin(session->workbench);
    for (guint i = 0; i < loads->len; i++) {
        const Snapshot *load = loads->pdata[i];
        awaited_checks_forget(&session->workbench->sql, load);
        snapshot_set_check_status(&session->workbench->sql, load->id, CHECK_STATUS_ACCEPTED);
    }
    return workbench_end(session->workbench, true, error) ? g_steal_pointer(&loads) : NULL;
}

Rows *housekeeping_share(const Session *session, const char *const *references, const char *path,
                         CopyLevel level, bool shows_personal, Disclosure *disclosure,
                         GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_set(error,
                  "%s exists already, and was left as it is.\n  Remove it, or name a new file.",
                  path);
        return NULL;
    }
    g_autoptr(Rows) loads = select_loads(&session->workbench->sql, references, "true", error);
    g_autoptr(OutputFile) file = loads && measure_loads(session, loads, error)
                                     ? output_file_open(session, path, references, 0600, error)
                                     : NULL;
    Workbench *copy = file ? workbench_open_draft(session->budget, file->draft, path, error) : NULL;
    if (!copy)
        return NULL;
    g_auto(GStrv) ids = rows_strings(loads, "id");
    g_autofree char *id_list = g_strjoinv(",", ids);
    g_autoptr(MaskedCopy) gate = masked_copy_open(
        session, copy,
        &(MaskedCopyRequest){{id_list, .level = level}, id_list, .shows_personal = shows_personal},
        error);
    if (!gate)
        return NULL;
    *disclosure = disclosure_of(gate, id_list);
    return output_file_commit(file, error) ? g_steal_pointer(&loads) : NULL;
}
