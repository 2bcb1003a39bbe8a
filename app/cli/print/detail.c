#include "detail.h"

#include "findings.h"
#include "grid.h"
#include "numbers.h"
#include "store/reports.h"

enum {
    LIST_ROWS = 20,
    LENGTH_ROWS = 12,
    VALUE_WIDTH = 200,
    TWO_COLUMN_WINDOW = 70,
};

typedef enum {
    AS_ROWS,      /* a count and its share */
    AS_SOME_ROWS, /* the same, left out if 0 */
    AS_COUNT,
    AS_STRENGTH,
    AS_FIGURE,
    AS_VALUE,
} Showing;

typedef struct {
    const char *label;
    const char *column;
    Showing showing;
} Fact;

static const Fact COUNTS[] = {
    {"rows", "row_count", AS_COUNT},
    {"nulls", "null_count", AS_ROWS},
    {"distinct", "distinct_count", AS_COUNT},
    {"seen once", "once_count", AS_COUNT},
    {"key strength", "key_strength", AS_STRENGTH},
    {"misfits", "misfit_count", AS_SOME_ROWS},
    {"empty", "empty_count", AS_SOME_ROWS},
    {"blank", "blank_count", AS_SOME_ROWS},
    {"padded", "padded_count", AS_SOME_ROWS},
    {"garbled", "garbled_count", AS_SOME_ROWS},
    {"infinite", "infinite_count", AS_SOME_ROWS},
    {"zeros", "zero_count", AS_ROWS},
    {"negatives", "negative_count", AS_ROWS},
    {"outliers", "outlier_count", AS_ROWS},
    {"shortest", "min_length", AS_COUNT},
    {"longest", "max_length", AS_COUNT},
    {"precision", "precision", AS_COUNT},
    {"scale", "scale", AS_COUNT},
    {"declared", "declared_type", AS_VALUE},
    {"collation", "collation", AS_VALUE},
    {"unit", "unit", AS_VALUE},
    {"read as", "convention", AS_VALUE},
};

static const Fact MEASURES[] = {
    {"min", "min_value", AS_VALUE},
    {"1%", "p1", AS_FIGURE},
    {"5%", "p5", AS_FIGURE},
    {"25%", "q1", AS_FIGURE},
    {"median", "median", AS_FIGURE},
    {"75%", "q3", AS_FIGURE},
    {"95%", "p95", AS_FIGURE},
    {"99%", "p99", AS_FIGURE},
    {"max", "max_value", AS_VALUE},
    {"sum", "sum", AS_VALUE},
    {"mean", "mean", AS_FIGURE},
    {"stddev", "stddev", AS_FIGURE},
    {"sample stddev", "stddev_sample", AS_FIGURE},
    {"skewness", "skewness", AS_FIGURE},
    {"kurtosis", "kurtosis", AS_FIGURE},
};

static char *show_fact(Row column, const Fact *fact)
{
    guint64 rows = row_count(column, "row_count");
    if (fact->showing == AS_VALUE)
        return format_value_of(column, row_text(column, fact->column), VALUE_WIDTH);
    if (fact->showing == AS_FIGURE)
        return g_strdup(FIGURE_TEXT(row_value(column, fact->column)));
    if (fact->showing == AS_STRENGTH && !rows)
        return g_strdup(REAL_TEXT(row_real(column, fact->column)));
    if (fact->showing == AS_STRENGTH)
        return g_strdup(
            SHARE_TEXT((guint64)llround(row_real(column, fact->column) * (double)rows), rows));
    guint64 count = row_count(column, fact->column);
    if (fact->showing == AS_COUNT || !count)
        return g_strdup(COUNT_TEXT(count));
    return g_strdup_printf("%s (%s)", COUNT_TEXT(count), SHARE_TEXT(count, rows));
}

/* Adds the next fact that the column has, or else two empty cells. */
static bool add_fact(Grid *grid, Row column, const Fact **next, const Fact *end)
{
    while (*next < end &&
           (!row_has(column, (*next)->column) ||
            ((*next)->showing == AS_SOME_ROWS && !row_count(column, (*next)->column))))
        ++*next;
    const Fact *fact = *next < end ? (*next)++ : NULL;
    g_autofree char *text = fact ? show_fact(column, fact) : g_strdup("");
    grid_add(grid, STYLE_FAINT, text_of(fact ? fact->label : ""));
    grid_add(grid, STYLE_PLAIN, text_of(text));
    return fact != NULL;
}

/* Each ends with an empty line. */
static void print_facts(const Terminal *terminal, Row column)
{
    const Fact *count = COUNTS;
    const Fact *measure = MEASURES;
    bool is_side_by_side = terminal->width >= TWO_COLUMN_WINDOW;
    g_autoptr(Grid) grid = grid_new(terminal, is_side_by_side ? "lllf" : "lf", 2);
    for (bool has_more = true; has_more;) {
        has_more = add_fact(grid, column, &count, COUNTS + G_N_ELEMENTS(COUNTS));
        if (is_side_by_side)
            has_more |= add_fact(grid, column, &measure, MEASURES + G_N_ELEMENTS(MEASURES));
    }
    while (!is_side_by_side && add_fact(grid, column, &measure, MEASURES + G_N_ELEMENTS(MEASURES)))
        ;
    grid_print(grid);
}

static void print_list(const Terminal *terminal, Sql *sql, Row column, ListKind kind,
                       const char *title, guint limit)
{
    g_autoptr(Rows) list = report_list(sql, column, kind, limit);
    if (!list->count)
        return;
    bool has_counts = row_has((Row){list, 0}, "count");
    const char *size = has_counts ? "count" : "percent";
    guint64 whole = has_counts ? row_count(column, "row_count") : 100;
    guint64 most = 0;
    for (guint i = 0; i < list->count; i++)
        most = MAX(most, row_count((Row){list, i}, size));
    terminal_line(terminal, STYLE_STRONG, "%s", title);
    g_autoptr(Grid) grid = grid_new(terminal, "frrlf", 2);
    for (guint i = 0; i < list->count; i++) {
        Row item = {list, i};
        guint64 count = row_count(item, size);
        g_autofree char *value =
            kind == LIST_NULLS && !row_text(item, "value").length
                ? g_strdup("(empty field)")
                : format_value_of(column, row_text(item, "value"), VALUE_WIDTH);
        g_autofree char *high =
            kind == LIST_BINS ? format_value_of(column, row_text(item, "high"), VALUE_WIDTH) : NULL;
        grid_addf(grid, STYLE_PLAIN, "%s%s%s", value, high ? " to < " : "", high ? high : "");
        grid_add(grid, STYLE_PLAIN, text_of(has_counts ? COUNT_TEXT(count) : ""));
        grid_add(grid, STYLE_FAINT, text_of(SHARE_TEXT(count, whole)));
        grid_add(grid, STYLE_CHART, text_of(BAR_TEXT(count, most, terminal->width / 5)));
        bool has_example = kind == LIST_PATTERNS && row_has(item, "example") &&
                           terminal->width >= TWO_COLUMN_WINDOW;
        g_autofree char *example =
            has_example ? format_value(row_text(item, "example"), VALUE_WIDTH) : g_strdup("");
        grid_add(grid, STYLE_FAINT, text_of(example));
    }
    grid_print(grid);
    fputc('\n', terminal->stream);
}

void detail_print(const Terminal *terminal, Sql *sql, Row column)
{
    terminal_line(terminal, STYLE_STRONG, "%s@%s%s, column %s: %s", row_string(column, "dataset"),
                  row_string(column, "version"),
                  row_count(column, "is_sample") ? " (a sample)" : "",
                  row_string(column, "column_name"), row_string(column, "type"));
    fputc('\n', terminal->stream);
    print_facts(terminal, column);
    guint64 snapshot_id = row_count(column, "snapshot_id");
    metrics_print(terminal, sql, snapshot_id, (guint)row_count(column, "position"));
    g_autoptr(GPtrArray) notes =
        findings_as_notes(sql, snapshot_id, row_string(column, "column_name"));
    notes_print(terminal, notes, notes->len);
    fputs(notes->len ? "\n" : "", terminal->stream);
    print_list(terminal, sql, column, LIST_MISFITS, "Misfits", LIST_ROWS);
    print_list(terminal, sql, column, LIST_NULLS, "Read as null", LIST_ROWS);
    print_list(terminal, sql, column, LIST_BINS, "Histogram", G_MAXINT);
    guint64 distinct = row_count(column, "distinct_count");
    guint64 repeated = distinct - row_count(column, "once_count");
    if (!row_has(column, "once_count"))
        print_list(terminal, sql, column, LIST_VALUES, "Commonest values", LIST_ROWS);
    else if (distinct <= LIST_ROWS)
        print_list(terminal, sql, column, LIST_VALUES, "Values", LIST_ROWS);
    else if (repeated)
        print_list(terminal, sql, column, LIST_VALUES,
                   repeated <= LIST_ROWS ? "Duplicates" : "Commonest values",
                   (guint)MIN(repeated, LIST_ROWS));
    print_list(terminal, sql, column, LIST_LENGTHS, "Commonest lengths", LENGTH_ROWS);
    print_list(terminal, sql, column, LIST_PATTERNS, "Patterns", LIST_ROWS);
}
