#include "store/query.h"
#include "command.h"
#include "store/reports.h"

static bool print_result(const Output *output, sqlite3_stmt *statement, GError **error)
{
    GError *fault = NULL;
    bool has_row = query_step(statement, &fault);
    int count = sqlite3_column_count(statement);
    g_auto(GStrv) names = g_new0(char *, count + 1);
    g_autofree sqlite3_value **row = g_new(sqlite3_value *, count);
    for (int i = 0; i < count; i++)
        names[i] = g_utf8_make_valid(sqlite3_column_name(statement, i), -1);
    if (!fault) {
        Printer *printer = printer_new(output, (const char *const *)names);
        for (; has_row && !ferror(output->terminal.stream);
             has_row = query_step(statement, &fault)) {
            for (int i = 0; i < count; i++)
                row[i] = sqlite3_column_value(statement, i);
            printer_add(printer, row);
        }
        printer_finish(printer);
    }
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

static void mention_missing_profiles(Call *call, Sql *sql)
{
    g_autoptr(Rows) loads = report_loads(sql, NULL);
    guint missing = 0;
    for (guint i = 0; i < loads->count; i++)
        missing += !row_has((Row){loads, i}, "profiled_at");
    if (missing)
        session_notice(&call->session,
                       "%u load%s no profile yet. assay list shows which, and assay show makes it.",
                       missing, missing == 1 ? " has" : "s have");
}

static ExitCode run(Call *call, GError **error)
{
    Sql *sql = call_open_workbench(call, false, error);
    bool reads_profiles = false;
    g_autoptr(sqlite3_stmt) statement =
        sql ? query_prepare(sql, call->arguments[0], &reads_profiles, error) : NULL;
    if (!statement)
        return EXIT_FAILED;
    if (reads_profiles)
        mention_missing_profiles(call, sql);
    return print_result(&call->output, statement, error) ? call_conclude(call, error) : EXIT_FAILED;
}

const Command QUERY_COMMAND = {
    .name = "query",
    .usage = "SQL",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = OPTIONS_OUTPUT,
    .summary = "Run read-only SQL over snapshots and results",
    .details =
        "Each dataset is a typed view, and so is each load, as \"orders@3\". Results are in\n"
        "assay_snapshots, assay_columns, assay_values, assay_patterns and others.",
    .examples = "assay query \"SELECT status, sum(total) FROM orders GROUP BY 1\"\n"
                "assay query 'SELECT count(*) FROM \"orders@1\"'\n"
                "assay query \"SELECT * FROM assay_columns WHERE misfit_count\" --format csv",
    .run = run,
};
