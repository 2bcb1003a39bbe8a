#include "cli/command.h"
#include "cli/print/discovery.h"
#include "cli/print/profile_print.h"
#include "store/load/profiling.h"
#include "store/reports.h"
#include "store/stored_profile.h"

static ExitCode run(Call *call, GError **error)
{
    Sql *sql = call_open_workbench(call, false, error);
    g_autoptr(Snapshot) snapshot = sql ? snapshot_find(sql, call->arguments[0], error) : NULL;
    const char *column = call->arguments[1];
    guint position =
        snapshot && column ? (guint)(snapshot_find_column(sql, snapshot, column, error) + 1) : 0;
    if (!snapshot || (column && !position) || !measure_if_missing(call->session, snapshot, error))
        return EXIT_FAILED;
    progress_bar_erase(&call->bar);

    if (call->output.format == FORMAT_TABLE && !column) {
        g_autoptr(Profile) profile =
            stored_profile_load(call->session, snapshot, (ProfileSelection){.parts = WITH_SUMMARY});
        profile_print_summary(&call->output.terminal, profile);
        if (sql_run(sql, "SELECT count(*) FROM assay_search WHERE snapshot_id = ?",
                    SQL_VALUES(sql_int(snapshot->id))))
            fputc('\n', call->output.terminal.stream);
        discovery_print(&call->output.terminal, sql, snapshot, NULL,
                        command_line_get(call->line, "all"));
        return call_conclude(call, error);
    }
    if (call->output.format == FORMAT_TABLE) {
        g_autoptr(Profile) profile = stored_profile_load(
            call->session, snapshot, (ProfileSelection){WITH_DETAIL, .position = position});
        profile_print_column(&call->output.terminal, profile);
    } else {
        g_autoptr(Rows) columns = report_columns(sql, snapshot, position);
        print_rows(&call->output, columns);
    }
    return call_conclude(call, error);
}

const Command SHOW_COMMAND = {
    .name = "show",
    .usage = "DATASET [COLUMN]",
    .min_arguments = 1,
    .max_arguments = 2,
    .options = OPTIONS_ALL | OPTIONS_OUTPUT,
    .summary = "Show a stored profile, or one column in detail",
    .details = "orders is the latest load, orders@3 the third, orders@-1 the one before the\n"
               "latest, and orders@LABEL the latest with that label.",
    .examples = "assay show orders\n"
                "assay show orders@1 total\n"
                "assay show orders --format csv",
    .run = run,
};
