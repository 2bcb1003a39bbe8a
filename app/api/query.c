/* Runs a user's read-only SQL. */
#include "operation.h"
#include "records.h"

/* A query of the profiles would otherwise leave these snapshots out in silence. */
static void mention_missing_profiles(const Session *session)
{
    gint64 count = sql_run(&session->workbench->sql,
                           "SELECT count(*) FROM assay_snapshot WHERE profiled_at ISNULL", NULL);
    if (count)
        session_notice(
            session,
            "%s snapshot%s no profile yet. assay list shows which, and assay show makes it.",
            COUNT_TEXT((guint64)count), count == 1 ? " has" : "s have");
}

static bool run_query(AssaySession *session, const char *text, const AssayRecordListener *listener,
                      GError **error)
{
    const Session *core = &session->core;
    Sql *sql = operation_open_workbench(session, false, error);
    g_autoptr(Cursor) cursor = sql ? cursor_of_query(query_new(sql, text, error)) : NULL;
    if (!cursor)
        return false;
    query_catalog_tell(cursor->query->catalog, core->on_notice, core->listener);
    if (g_hash_table_contains(cursor->query->tables_read, "assay_profile"))
        mention_missing_profiles(core);
    return records_send_cursor(listener, cursor, G_MAXUINT64, error);
}

AssayVerdict assay_query(AssaySession *session, const AssayQueryOptions *options,
                         const AssayRecordListener *listener, GError **error)
{
    return operation_end_with(session, run_query(session, options->sql, listener, error), error);
}
