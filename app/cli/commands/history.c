#include "store/history.h"
#include "api/records.h"
#include "cli/command.h"
#include "cli/print/grid.h"
#include "cli/print/numbers.h"
#include "diff/drift/change.h"

enum {
    CHART_WIDTH = 30,
    MARKS_SHOWN = 4,
};

static char *describe(const Series *series, guint load)
{
    double value = series->values[load];
    if (isnan(value))
        return g_strdup("-");
    if (series->has_temporals && series->spellings[load])
        return g_strdup(series->spellings[load]);
    if (series->is_share && value >= 0 && value <= 1)
        return g_strdup(PERCENT_TEXT(value));
    return value == trunc(value) && value >= 0 && value < 1e15 ? g_strdup(WHOLE_TEXT(value))
                                                               : g_strdup(REAL_TEXT(value));
}

/* From the least value to the greatest. Where loads share a column, an unusual one stands for them.
 */
static const char *draw(char *buffer, const Series *series, guint count)
{
    double least = INFINITY;
    double most = -INFINITY;
    for (guint i = 0; i < count; i++) {
        least = fmin(least, series->values[i]);
        most = fmax(most, series->values[i]);
    }
    guint width = MIN(count, CHART_WIDTH);
    double heights[CHART_WIDTH] = {0};
    bool is_settled[CHART_WIDTH] = {0};
    for (guint i = 0; i < count; i++) {
        guint place = (guint)((guint64)i * width / count);
        if (isnan(series->values[i]) || is_settled[place])
            continue;
        heights[place] = 1 + (most > least ? 7 * (series->values[i] - least) / (most - least) : 0);
        is_settled[place] = series->is_unusual[i];
    }
    return format_columns(buffer, heights, width, 8);
}

static char *list_unusual(const History *history, const Series *series)
{
    GString *list = g_string_new(NULL);
    guint count = 0;
    for (guint i = history->loads->count; i-- > 0;) {
        g_autofree char *value =
            series->is_unusual[i] && count++ < MARKS_SHOWN ? describe(series, i) : NULL;
        if (value)
            g_string_append_printf(list, "%s@%s: %s", list->len ? ", " : "! ",
                                   row_string((Row){history->loads, i}, "version"), value);
    }
    return g_string_free(g_string_append(list, count > MARKS_SHOWN ? ", …" : ""), false);
}

static bool is_always_zero(const Series *series, guint count)
{
    guint load = 0;
    while (load < count && !(fabs(series->values[load]) > 0))
        load++;
    return load == count;
}

static char *name_load(Row load)
{
    return row_has(load, "label") ? g_strdup(row_string(load, "label"))
                                  : g_strndup(row_string(load, "loaded_at"), strlen("2001-02-03"));
}

static void print_table(const Terminal *terminal, const History *history, const char *dataset)
{
    guint count = history->loads->count;
    g_autofree char *oldest = name_load((Row){history->loads, 0});
    g_autofree char *newest = name_load((Row){history->loads, count - 1});
    terminal_line(terminal, STYLE_STRONG, "%s: %s load%s, from %s to %s", dataset,
                  COUNT_TEXT(count), plural(count), oldest, newest);
    guint samples = 0;
    for (guint i = 0; i < count; i++)
        samples += (guint)row_count((Row){history->loads, i}, "is_sample");
    if (samples)
        terminal_line(terminal, STYLE_WARNING, "%s of them %s only a sample.", COUNT_TEXT(samples),
                      samples == 1 ? "is" : "are");
    g_autoptr(Grid) grid = grid_new(terminal, "fflrrc", 0);
    grid_add_headings(grid, "column,figure,loads,first,latest,unusual");
    const char *last_column = NULL;
    for (guint i = 0; i < history->series->len; i++) {
        const Series *series = history->series->pdata[i];
        if (series->is_share && is_always_zero(series, count))
            continue;
        g_autofree char *first = describe(series, 0);
        g_autofree char *latest = describe(series, count - 1);
        g_autofree char *unusual = list_unusual(history, series);
        grid_add(grid, STYLE_STRONG,
                 text_of(series->column && g_strcmp0(series->column, last_column) != 0
                             ? series->column
                             : ""));
        grid_add(grid, STYLE_PLAIN, text_of(series->figure));
        grid_add(grid, STYLE_CHART, text_of(draw((char[FIGURE_SIZE]){0}, series, count)));
        grid_add(grid, STYLE_PLAIN, text_of(first));
        grid_add(grid, STYLE_PLAIN, text_of(latest));
        grid_add(grid, STYLE_WARNING, text_of(unusual));
        last_column = series->column;
    }
    grid_print(grid);
}

/* The printer takes SQLite's values, so each line passes through a statement. */
static void print_lines(const Output *output, Sql *sql, const History *history)
{
    static const char *const names[] = {"version",     "label",     "loaded_at",
                                        "column_name", "figure",    "value",
                                        "is_unusual",  "is_sample", NULL};
    const AssayRecordListener *listener = PRINT_RECORDS(output);
    g_autoptr(RowFormatter) formatter = row_formatter_new(8, NULL);
    records_begin(listener, names);
    for (guint i = 0; i < history->series->len; i++) {
        const Series *series = history->series->pdata[i];
        for (guint load = 0; load < history->loads->count; load++) {
            Row row = {history->loads, load};
            SqlValue value = series->has_temporals ? sql_text(series->spellings[load])
                                                   : sql_number(series->values[load]);
            g_autoptr(Rows) line = sql_rows(
                sql, "SELECT ?, ?, ?, ?, ?, ?, ?, ?",
                SQL_VALUES(sql_int(row_count(row, "version")), sql_text(row_string(row, "label")),
                           sql_text(row_string(row, "loaded_at")), sql_text(series->column),
                           sql_text(series->figure), value, sql_int(series->is_unusual[load]),
                           sql_int(row_count(row, "is_sample"))));
            if (line->count)
                records_add(listener, row_formatter_format(
                                          formatter, (sqlite3_value *const *)line->values->pdata));
        }
    }
    records_end(listener);
}

static ExitCode run(Call *call, GError **error)
{
    Sql *sql = call_open_workbench(call, false, error);
    g_autoptr(Snapshot) snapshot = sql ? snapshot_find(sql, call->arguments[0], error) : NULL;
    g_autoptr(History) history =
        snapshot
            ? history_load(call->session, snapshot, call->arguments[1], call->arguments[1], error)
            : NULL;
    if (!history)
        return EXIT_FAILED;
    progress_bar_erase(&call->bar);
    if (call->output.format != FORMAT_TABLE)
        print_lines(&call->output, sql, history);
    else if (history->loads->count)
        print_table(&call->output.terminal, history, snapshot->dataset);
    return call_conclude(call, error);
}

const Command HISTORY_COMMAND = {
    .name = "history",
    .usage = "DATASET [COLUMN]",
    .min_arguments = 1,
    .max_arguments = 2,
    .options = OPTIONS_OUTPUT,
    .summary = "Show each figure over all loads, with the unusual ones marked",
    .details = "Without a column, the table's figures and a few of each column. The other formats\n"
               "give every value.",
    .examples = "assay history orders\n"
                "assay history orders total --format csv",
    .run = run,
};
