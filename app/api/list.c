/* Lists the snapshots that a workbench holds. */
#include "operation.h"
#include "store/reports.h"

static bool list(AssaySession *session, const char *dataset, Rows **snapshots, GError **error)
{
    Sql *sql = operation_open_workbench(session, false, error);
    g_autoptr(Snapshot) named = sql && dataset ? snapshot_find(sql, dataset, error) : NULL;
    if (!sql || (dataset && !named))
        return false;
    g_autoptr(Rows) rows = report_snapshots(sql, named ? named->dataset : NULL);
    if (!sql_check(sql, error))
        return false;
    if (!rows->count)
        session_notice(&session->core, "%s holds no dataset.", sql->title);
    *snapshots = g_steal_pointer(&rows);
    return true;
}

AssayVerdict assay_list(AssaySession *session, const AssayListOptions *options,
                        AssayRows **snapshots, GError **error)
{
    return operation_end_with(session, list(session, options->dataset, snapshots, error), error);
}
