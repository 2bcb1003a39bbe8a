#include "changes.h"

#include "grid.h"
#include "numbers.h"
#include "store/profile_diff.h"

enum {
    BAR_WIDTH = 16,
    CHART_INDENT = 6,
    COLUMNS_NAMED = 4,
};

static void print_chart(const Terminal *terminal, const ChangeChart *chart)
{
    const double *const sides[] = {chart->before, chart->after};
    double most = 0;
    for (guint i = 0; i < chart->count; i++)
        most = MAX(most, MAX(chart->before[i], chart->after[i]));
    g_autoptr(Grid) grid = grid_new(terminal, "ll", CHART_INDENT);
    for (int side = 0; side < 2 && most > 0; side++) {
        const guint64 steps = 1 << 20;
        grid_add(grid, STYLE_FAINT, text_of(side ? "after" : "before"));
        grid_add(grid, STYLE_CHART,
                 text_of(chart->count == 1
                             ? BAR_TEXT((guint64)ceil(*sides[side] / most * (double)steps), steps,
                                        BAR_WIDTH)
                             : COLUMNS_TEXT(sides[side], chart->count, most)));
    }
    grid_print(grid);
}

static bool is_about_rows(const Change *change)
{
    return change->kind >= CHANGE_ROWS_ADDED;
}

void changes_print(const Terminal *terminal, const char *title, const GPtrArray *changes,
                   bool shows_all)
{
    guint counts[2] = {0};
    for (guint i = 0; i < changes->len; i++)
        counts[((const Change *)changes->pdata[i])->is_significant] +=
            !is_about_rows(changes->pdata[i]);
    g_autofree char *minor = counts[false]
                                 ? g_strdup_printf("; %s minor%s", COUNT_TEXT(counts[false]),
                                                   shows_all ? "" : ", which --all shows")
                                 : g_strdup("");
    terminal_line(terminal, STYLE_STRONG, "%s: %s significant change%s%s", title,
                  counts[true] ? COUNT_TEXT(counts[true]) : "no",
                  counts[true] ? plural(counts[true]) : "", minor);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (is_about_rows(change) || !(change->is_significant || shows_all))
            continue;
        terminal_line(terminal, change->is_significant ? STYLE_WARNING : STYLE_PLAIN,
                      "  %s %s%s%s.", change->is_significant ? "!" : "·",
                      change->column ? change->column : "", change->column ? ": " : "",
                      change->message);
        if (change->is_significant)
            print_chart(terminal, &change->chart);
    }
}

bool changes_print_glance(const Terminal *terminal, const Session *session,
                          const Snapshot *snapshot, GError **error)
{
    g_autoptr(Snapshot) baseline = snapshot_baseline(&session->workbench->sql, snapshot);
    if (!baseline)
        return true;
    g_autoptr(GPtrArray) changes =
        diff_with_settings(session, baseline, snapshot, (const char *const[]){NULL}, error);
    if (!changes)
        return false;
    guint count = changes_count_significant(changes);
    g_autoptr(GPtrArray) places = g_ptr_array_new_null_terminated(1, NULL, true);
    for (guint i = 0; i < count && places->len <= COLUMNS_NAMED; i++) {
        const Change *change = changes->pdata[i];
        const char *place = change->column ? change->column : "the rows";
        if (!g_ptr_array_find_with_equal_func(places, place, g_str_equal, NULL))
            g_ptr_array_add(places, (char *)(places->len < COLUMNS_NAMED ? place : "…"));
    }
    g_autofree char *list = g_strjoinv(", ", (GStrv)places->pdata);
    fputc('\n', terminal->stream);
    if (count)
        terminal_line(terminal, STYLE_WARNING,
                      "Since %s: %s significant change%s (%s); see assay diff.", baseline->title,
                      COUNT_TEXT(count), plural(count), list);
    else
        terminal_line(terminal, STYLE_PLAIN, "Since %s: no significant change.", baseline->title);
    return true;
}
