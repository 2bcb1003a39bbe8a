#include "cli/print/discovery.h"
#include "store/drill_down.h"
#include "store/load/profiling.h"

enum {
    ROWS_IN_A_TABLE = 50
};

static ExitCode run(Call *call, GError **error)
{
    const CommandLine *line = call->line;
    const char *limit_text = command_line_get(line, "limit");
    guint64 limit = call->output.format == FORMAT_TABLE ? ROWS_IN_A_TABLE : G_MAXUINT64;
    if (g_strcmp0(limit_text, "all") == 0) {
        limit = G_MAXUINT64;
    } else if (limit_text &&
               !g_ascii_string_to_unsigned(limit_text, 10, 0, G_MAXUINT64, &limit, NULL)) {
        error_set(error, "--limit %s: must be a whole number, or all.", limit_text);
        return EXIT_FAILED;
    }
    Drill drill = {
        .column = call->arguments[1],
        .nulls = command_line_get(line, "nulls"),
        .misfits = command_line_get(line, "misfits"),
        .outliers = command_line_get(line, "outliers"),
        .value = command_line_get(line, "value"),
        .length = command_line_get(line, "length"),
        .pattern = command_line_get(line, "pattern"),
        .duplicates = command_line_get(line, "duplicates"),
        .rule = command_line_get(line, "rule"),
        .where = command_line_get(line, "where"),
    };
    for (DiscoveryKind kind = 0; kind < DISCOVERY_KIND_COUNT; kind++)
        drill.hypotheses[kind] = command_line_get(line, HYPOTHESIS_OPTIONS[kind]);
    Sql *sql = call_open_workbench(call, false, error);
    g_autoptr(Snapshot) snapshot = sql ? snapshot_find(sql, call->arguments[0], error) : NULL;
    g_autoptr(Cursor) cursor = snapshot && measure_if_missing(call->session, snapshot, error)
                                   ? drill_down(call->session, snapshot, &drill, error)
                                   : NULL;
    progress_bar_erase(&call->bar);
    if (!cursor)
        return EXIT_FAILED;
    /* Each row is a query of its own, and no writer may come between two of them. */
    workbench_begin_reading(call->session->workbench);
    bool is_printed = sql_check(sql, error) && print_cursor(&call->output, cursor, limit, error);
    if (!workbench_end(call->session->workbench, is_printed, error))
        return EXIT_FAILED;
    if (snapshot->is_sample)
        session_notice(call->session, "%s is only a sample of its table.", snapshot->title);
    if (cursor->rows && cursor->row_count > limit)
        session_notice(call->session, "these are %s of %s rows; --limit all gives them all.",
                       COUNT_TEXT(limit), COUNT_TEXT(cursor->row_count));
    else if (!cursor->rows && !cursor->is_done)
        session_notice(call->session, "there are more rows; --limit all gives them all.");
    return call_conclude(call, error);
}

const Command ROWS_COMMAND = {
    .name = "rows",
    .usage = "DATASET [COLUMN]",
    .min_arguments = 1,
    .max_arguments = 2,
    .options = OPTIONS_ROWS | OPTIONS_KEY | OPTIONS_HYPOTHESIS | OPTIONS_OUTPUT,
    .summary = "Show the rows behind a figure",
    .details = "Each comes with its number, and its cells as they were spelled. Given several\n"
               "options, a row must meet them all.",
    .examples = "assay rows orders quantity --misfits\n"
                "assay rows orders total --outliers --format csv\n"
                "assay rows orders --key order_id\n"
                "assay rows orders --rule 'stray spaces'",
    .run = run,
};
