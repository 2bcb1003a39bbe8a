#include "summary.h"

#include "findings.h"
#include "grid.h"
#include "numbers.h"
#include "store/reports.h"
#include "values/type.h"

enum {
    EXAMPLES = 3,
    EXAMPLE_WIDTH = 24,
    CHART_WIDTH = 12,
    WIDE_WINDOW = 130,  /* has room for every bin */
    NARROW_WINDOW = 64, /* has none for a chart */
    TINY_WINDOW = 46,   /* nor for values */
    MAX_NOTES = 30,
    ROWS_PER_COMMON_VALUE = 100,
};

/* The commonest few of a list, each with its share of `rows`. */
static char *list_examples(const Rows *list, guint64 rows)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(list->count, EXAMPLES); i++) {
        g_autofree char *value = format_value(row_text((Row){list, i}, "value"), EXAMPLE_WIDTH);
        g_string_append_printf(text, "%s%s %s", i ? ", " : "", value,
                               SHARE_TEXT(row_count((Row){list, i}, "count"), rows));
    }
    return g_string_free(g_string_append(text, list->count > EXAMPLES ? ", …" : ""), false);
}

static char *describe_range(Row column)
{
    g_autofree char *least =
        format_value_of(column, row_text(column, "min_value"), EXAMPLE_WIDTH + 4);
    g_autofree char *most =
        format_value_of(column, row_text(column, "max_value"), EXAMPLE_WIDTH + 4);
    if (text_equal(row_text(column, "min_value"), row_text(column, "max_value")))
        return g_strconcat("always ", least, NULL);
    if (!row_has(column, "mean"))
        return g_strconcat(least, " to ", most, NULL);
    const char *middle = row_has(column, "median") ? "median" : "mean";
    return g_strdup_printf("%s to %s, %s %s", least, most, middle,
                           FIGURE_TEXT(row_value(column, middle)));
}

static bool has_common_value(Row column, const Rows *values)
{
    guint64 top_count = values->count ? row_count((Row){values, 0}, "count") : 0;
    return top_count > 1 && top_count * ROWS_PER_COMMON_VALUE >= row_count(column, "row_count");
}

static char *describe_text(Sql *sql, Row column, const Rows *values)
{
    if (!values->count || has_common_value(column, values))
        return list_examples(values, row_count(column, "row_count"));
    g_autoptr(Rows) patterns = report_list(sql, column, LIST_PATTERNS, 1);
    bool has_example = patterns->count && row_has((Row){patterns, 0}, "example");
    g_autofree char *example = format_value(has_example ? row_text((Row){patterns, 0}, "example")
                                                        : row_text((Row){values, 0}, "value"),
                                            2 * EXAMPLE_WIDTH);
    return g_strconcat("like ", example, NULL);
}

static void add_column(Grid *grid, const Terminal *terminal, Sql *sql, Row column)
{
    guint64 rows = row_count(column, "row_count");
    guint64 nulls = row_count(column, "null_count");
    guint64 distinct = row_count(column, "distinct_count");
    grid_add(grid, STYLE_STRONG, row_text(column, "column_name"));
    grid_add(grid, row_count(column, "misfit_count") ? STYLE_WARNING : STYLE_PLAIN,
             row_text(column, "type"));
    if (!row_has(column, "null_count"))
        grid_add(grid, STYLE_FAINT, text_of("?"));
    else
        grid_addf(grid, nulls ? STYLE_PLAIN : STYLE_FAINT, "%s",
                  nulls ? SHARE_TEXT(nulls, rows) : "-");
    if (!row_has(column, "distinct_count"))
        grid_add(grid, STYLE_FAINT, text_of("?"));
    else
        grid_addf(grid, STYLE_PLAIN, "%s",
                  distinct == rows && rows > 1 ? "unique" : COUNT_TEXT(distinct));

    bool is_ordered = row_has(column, "min_value") &&
                      type_is_ordered(text_find(row_text(column, "type"), TYPE_NAMES));
    guint chart_width = terminal->width >= WIDE_WINDOW ? 2 * CHART_WIDTH : CHART_WIDTH;
    g_autoptr(Rows) bars = is_ordered ? report_list(sql, column, LIST_BINS, G_MAXINT)
                                      : report_list(sql, column, LIST_VALUES, chart_width);
    bool has_chart =
        terminal->width >= NARROW_WINDOW && (is_ordered || has_common_value(column, bars));
    grid_addf(grid, STYLE_CHART, "%s", has_chart ? SPARKLINE_TEXT(bars, chart_width) : "");
    g_autofree char *values =
        is_ordered ? describe_range(column) : describe_text(sql, column, bars);
    grid_addf(grid, STYLE_PLAIN, "%s", terminal->width >= TINY_WINDOW ? values : "");
}

static void note_nulls(GPtrArray *notes, Sql *sql, Row column)
{
    g_autoptr(Rows) spellings = report_list(sql, column, LIST_NULLS, G_MAXINT);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < spellings->count; i++) {
        Row spelling = {spellings, i};
        g_autofree char *value = format_value(row_text(spelling, "value"), EXAMPLE_WIDTH);
        if (row_text(spelling, "value").length)
            g_string_append_printf(list, "%s%s (%s)", list->len ? ", " : "", value,
                                   COUNT_TEXT(row_count(spelling, "count")));
    }
    if (list->len)
        g_ptr_array_add(notes, g_strconcat(row_string(column, "column_name"),
                                           ": read as null: ", list->str, NULL));
}

void summary_print_title(const Terminal *terminal, Sql *sql, const Snapshot *snapshot)
{
    static const struct {
        const char *column, *noun;
        bool shows_none;
    } counts[] = {
        {"row_count", "row", true},
        {"column_count", "column", true},
        {"duplicate_rows", "duplicate row", false},
        {"rejected_count", "rejected line", false},
    };
    g_autoptr(Rows) found = report_snapshot(sql, snapshot);
    if (!found->count)
        return;
    Row row = {found, 0};
    g_autoptr(GString) title = g_string_new(snapshot->title);
    if (row_has(row, "label"))
        g_string_append_printf(title, " (%s)", row_string(row, "label"));
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
        guint64 count = row_count(row, counts[i].column);
        if (!row_has(row, counts[i].column) && counts[i].shows_none)
            g_string_append(title, ": rows not counted");
        else if (count || counts[i].shows_none)
            g_string_append_printf(title, "%s %s %s%s", i ? "," : ":", COUNT_TEXT(count),
                                   counts[i].noun, plural(count));
    }
    if (row_count(row, "is_sample"))
        g_string_append(title, ", a sample");
    if (row_count(row, "is_sample") && row_has(row, "listed_rows"))
        g_string_append_printf(title, " of about %s rows",
                               COUNT_TEXT(row_count(row, "listed_rows")));
    if (!row_has(row, "rows_table"))
        g_string_append(title, snapshot->is_imported ? ", profile from SSIS" : ", profile only");
    terminal_line(terminal, STYLE_STRONG, "%s", title->str);
}

void summary_print(const Terminal *terminal, Sql *sql, const Snapshot *snapshot)
{
    summary_print_title(terminal, sql, snapshot);
    fputc('\n', terminal->stream);
    g_autoptr(Rows) columns = report_columns(sql, snapshot, 0);
    g_autoptr(GPtrArray) notes = findings_as_notes(sql, snapshot->id, NULL);
    g_autoptr(Grid) grid = grid_new(terminal, "flrrlc", 0);
    grid_add_headings(grid, "column,type,nulls,distinct");
    grid_addf(grid, STYLE_FAINT, "%s", terminal->width >= NARROW_WINDOW ? "shape" : "");
    grid_addf(grid, STYLE_FAINT, "%s", terminal->width >= TINY_WINDOW ? "values" : "");
    for (guint i = 0; i < columns->count; i++) {
        add_column(grid, terminal, sql, (Row){columns, i});
        if (row_count((Row){columns, i}, "null_count"))
            note_nulls(notes, sql, (Row){columns, i});
    }
    grid_print(grid);
    metrics_print(terminal, sql, snapshot->id, 0);
    fputs(notes->len ? "\n" : "", terminal->stream);
    notes_print(terminal, notes, MAX_NOTES);
}
