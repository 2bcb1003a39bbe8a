/* Marks snapshots as accepted, so that later ones may be compared with them. */
#include "operation.h"
#include "store/awaited_checks.h"
#include "store/load/profiling.h"

static bool accept_snapshots(AssaySession *session, const char *const *datasets, GStrv *titles,
                             GError **error)
{
    if (!datasets[0])
        return fail(error, "accept needs a dataset.");
    Sql *sql = operation_open_workbench(session, false, error);
    g_autoptr(GPtrArray) snapshots =
        sql ? profiling_find_snapshots(&session->core, datasets, error) : NULL;
    if (!snapshots)
        return false;
    workbench_begin(session->core.workbench);
    for (guint i = 0; i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        awaited_checks_forget(sql, snapshot);
        snapshot_set_check_status(sql, snapshot->id, CHECK_STATUS_ACCEPTED);
    }
    if (!workbench_end(session->core.workbench, true, error))
        return false;
    *titles = snapshot_titles(snapshots);
    return true;
}

AssayVerdict assay_accept(AssaySession *session, const AssayAcceptOptions *options, GStrv *titles,
                          GError **error)
{
    bool ok = accept_snapshots(session, operation_list(options->datasets), titles, error);
    return operation_end_with(session, ok, error);
}
