#include "cli/command.h"
#include "store/reports.h"

static void mention_missing_profiles(Call *call, Sql *sql)
{
    g_autoptr(Rows) loads = report_loads(sql, NULL);
    guint missing = 0;
    for (guint i = 0; i < loads->count; i++)
        missing += !row_has((Row){loads, i}, "profiled_at");
    if (missing)
        session_notice(call->session,
                       "%u load%s no profile yet. assay list shows which, and assay show makes it.",
                       missing, missing == 1 ? " has" : "s have");
}

static ExitCode run(Call *call, GError **error)
{
    Sql *sql = call_open_workbench(call, false, error);
    g_autoptr(Cursor) cursor =
        sql ? cursor_of_query(query_new(sql, call->arguments[0], error)) : NULL;
    if (!cursor)
        return EXIT_FAILED;
    query_catalog_tell(cursor->query->catalog, call->session->on_notice, call->session->listener);
    if (g_hash_table_contains(cursor->query->tables_read, "assay_profile"))
        mention_missing_profiles(call, sql);
    return print_cursor(&call->output, cursor, G_MAXUINT64, error) ? call_conclude(call, error)
                                                                   : EXIT_FAILED;
}

const Command QUERY_COMMAND = {
    .name = "query",
    .usage = "SQL",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = OPTIONS_OUTPUT,
    .summary = "Run read-only SQL over snapshots and results",
    .details =
        "Each dataset is a table, and so is each load, as \"orders@3\". Decimals are exact,\n"
        "dates compare as moments, and row is the number of a row. Results are in\n"
        "assay_snapshots, assay_columns, assay_values, assay_patterns and others.",
    .examples = "assay query \"SELECT status, sum(total) FROM orders GROUP BY 1\"\n"
                "assay query 'SELECT count(*) FROM \"orders@1\"'\n"
                "assay query \"SELECT * FROM assay_columns WHERE misfit_count\" --format csv",
    .run = run,
};
