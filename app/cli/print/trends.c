#include "trends.h"

#include "diff/drift/change.h"
#include "numbers.h"
#include "store/dataset_history.h"

enum {
    CHART_WIDTH = 30,
    CHART_LEVELS = 8,
    UNUSUAL_VALUES_SHOWN = 4,
};

static char *describe_value(const HistorySeries *series, guint index)
{
    double value = series->values[index];
    if (isnan(value))
        return g_strdup("-");
    if (series->has_temporals && series->texts[index])
        return g_strdup(series->texts[index]);
    if (series->is_fraction && value >= 0 && value <= 1)
        return g_strdup(PERCENT_TEXT(value));
    bool is_count = value == trunc(value) && value >= 0 && value < 1e15;
    return g_strdup(is_count ? COUNT_TEXT((guint64)value) : REAL_TEXT(value));
}

/* The chart reaches from the least value to the greatest. Where several snapshots fall on one bar,
 * it shows the first unusual one, or else the last. */
static void add_chart(Grid *grid, const HistorySeries *series, guint count)
{
    double least = INFINITY;
    double greatest = -INFINITY;
    for (guint i = 0; i < count; i++) {
        least = fmin(least, series->values[i]);
        greatest = fmax(greatest, series->values[i]);
    }
    guint width = MIN(count, CHART_WIDTH);
    double heights[CHART_WIDTH] = {0};
    bool shows_unusual[CHART_WIDTH] = {0};
    for (guint i = 0; i < count; i++) {
        guint bar = (guint)((guint64)i * width / count);
        if (isnan(series->values[i]) || shows_unusual[bar])
            continue;
        double above = series->values[i] - least;
        heights[bar] = 1 + (greatest > least ? (CHART_LEVELS - 1) * above / (greatest - least) : 0);
        shows_unusual[bar] = series->is_unusual[i];
    }
    grid_add(grid, STYLE_CHART, text_of(COLUMNS_TEXT(heights, width, CHART_LEVELS)));
}

/* Lists the latest unusual values, like "! @12: 40%, @7: 38%". */
static char *list_unusual(const AssayRows *snapshots, const HistorySeries *series)
{
    GString *list = g_string_new(NULL);
    guint count = 0;
    for (guint i = assay_rows_count(snapshots); i-- > 0;) {
        if (!series->is_unusual[i] || count++ >= UNUSUAL_VALUES_SHOWN)
            continue;
        g_autofree char *value = describe_value(series, i);
        g_string_append_printf(list, "%s@%s: %s", list->len ? ", " : "! ",
                               assay_rows_text(snapshots, i, "version"), value);
    }
    return g_string_free(g_string_append(list, count > UNUSUAL_VALUES_SHOWN ? ", …" : ""), false);
}

static bool is_always_zero(const HistorySeries *series, guint count)
{
    for (guint i = 0; i < count; i++)
        if (fabs(series->values[i]) > 0)
            return false;
    return true;
}

static char *label_or_date(const AssayRows *snapshots, guint row)
{
    const char *label = assay_rows_text(snapshots, row, "label");
    return label ? g_strdup(label)
                 : g_strndup(assay_rows_text(snapshots, row, "loaded_at"), strlen("2001-02-03"));
}

static void print_title(const Terminal *terminal, const char *dataset, const AssayRows *snapshots)
{
    guint count = assay_rows_count(snapshots);
    g_autofree char *oldest = label_or_date(snapshots, 0);
    g_autofree char *newest = label_or_date(snapshots, count - 1);
    terminal_line(terminal, STYLE_STRONG, "%s: %s snapshot%s, from %s to %s", dataset,
                  COUNT_TEXT(count), plural(count), oldest, newest);
    guint samples = 0;
    for (guint i = 0; i < count; i++)
        samples += assay_rows_integer(snapshots, i, "is_sample") != 0;
    if (samples)
        terminal_line(terminal, STYLE_WARNING, "%s of them %s only a sample.", COUNT_TEXT(samples),
                      samples == 1 ? "is" : "are");
}

void trends_print(void *output, const char *dataset, const History *history)
{
    const Terminal *terminal = output_begin(output);
    guint count = assay_rows_count(history->snapshots);
    if (!count)
        return;
    print_title(terminal, dataset, history->snapshots);
    g_autoptr(Grid) grid = grid_new(terminal, "fllrrc", 0);
    grid_add_headings(grid, "column,statistic,trend,first,latest,unusual");
    const char *last_column = NULL;
    for (guint i = 0; i < history->series->len; i++) {
        const HistorySeries *series = history->series->pdata[i];
        if (series->is_fraction && is_always_zero(series, count))
            continue;
        g_autofree char *first = describe_value(series, 0);
        g_autofree char *latest = describe_value(series, count - 1);
        g_autofree char *unusual = list_unusual(history->snapshots, series);
        bool starts_column = series->column && g_strcmp0(series->column, last_column) != 0;
        grid_add(grid, STYLE_STRONG, text_of(starts_column ? series->column : ""));
        grid_add(grid, STYLE_PLAIN, text_of(series->statistic));
        add_chart(grid, series, count);
        grid_add(grid, STYLE_PLAIN, text_of(first));
        grid_add(grid, STYLE_PLAIN, text_of(latest));
        grid_add(grid, STYLE_WARNING, text_of(unusual));
        last_column = series->column;
    }
    grid_print(grid);
}
