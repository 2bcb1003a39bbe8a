#include "stage.h"

#include "store/privacy/copy.h"

Workbench *stage_open(const Session *session, const char *dataset, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Snapshot) latest = snapshot_latest(sql, dataset);
    g_autoptr(Snapshot) baseline = snapshot_next_baseline(sql, dataset);
    g_autofree char *ids = g_strdup_printf("%" G_GUINT64_FORMAT ", %" G_GUINT64_FORMAT,
                                           latest ? latest->id : 0, baseline ? baseline->id : 0);
    g_autoptr(Workbench) stage = workbench_open_stage(session->budget, "in $TMPDIR", error);
    return stage && sql_check(sql, error) &&
                   (!latest || copy_snapshots(stage, session->workbench, ids, COPY_SHAPE, error))
               ? g_steal_pointer(&stage)
               : NULL;
}
