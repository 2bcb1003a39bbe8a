#include "findings.h"

#include "base/name.h"
#include "grid.h"

#include "store/cursor.h"
#include "store/reports.h"

enum {
    EXAMPLE_ROWS = 5,
    EXAMPLE_COLUMNS = 7,
    EXAMPLE_WIDTH = 40,
    INDENT = 6,
};

/* The row's number, the rule's own columns, and then the table's first ones. */
static GArray *choose_columns(Sql *sql, Row finding, const Cursor *cursor)
{
    GArray *chosen = g_array_new(false, false, sizeof(int));
    g_autofree bool *is_chosen = g_new0(bool, cursor->column_count);
    g_auto(GStrv) own = sql_json_strings(sql, row_string(finding, "columns"));
    guint own_count = cursor->rows ? g_strv_length(own) : 0;
    for (guint i = 0; i < own_count + cursor->column_count; i++) {
        int column = i == 0 || i > own_count
                         ? (int)(i ? i - own_count : 0)
                         : 1 + name_find(own[i - 1], (const char *const *)cursor->names + 1);
        if (!is_chosen[column] && (i <= own_count || chosen->len < EXAMPLE_COLUMNS))
            g_array_append_val(chosen, column);
        is_chosen[column] = true;
    }
    return chosen;
}

static void add_example(Grid *grid, const Cursor *cursor, const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        sqlite3_value *value = cursor->values[g_array_index(columns, int, i)];
        bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
        g_autofree char *text = format_value(value_text(value), EXAMPLE_WIDTH);
        grid_add(grid, is_null ? STYLE_FAINT : STYLE_PLAIN, text_of(is_null ? "(null)" : text));
    }
}

static bool print_examples(const Terminal *terminal, Sql *sql, Row finding, GError **error)
{
    GError *failure = NULL;
    g_autoptr(Cursor) cursor = cursor_of_finding(sql, row_count(finding, "finding_id"), &failure);
    if (cursor) {
        g_autoptr(GArray) columns = choose_columns(sql, finding, cursor);
        g_autofree char *kinds = g_strnfill(columns->len, 'f');
        *kinds = cursor->rows ? 'r' : 'f';
        g_autoptr(Grid) grid = grid_new(terminal, kinds, INDENT);
        for (guint i = 0; i < columns->len; i++)
            grid_add(grid, STYLE_FAINT, text_of(cursor->names[g_array_index(columns, int, i)]));
        /* A query would search all other rows for one more. */
        guint64 count = MIN(row_count(finding, "failed_count"), EXAMPLE_ROWS);
        for (guint64 i = 0; i < count && cursor_next(cursor, &failure); i++)
            add_example(grid, cursor, columns);
        grid_print(grid);
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool is_warning(Row finding)
{
    return text_equal(row_text(finding, "severity"), text_of("warn"));
}

static bool print_failure(const Terminal *terminal, Sql *sql, Row finding, GError **error)
{
    g_autofree char *file = g_path_get_basename(row_string(finding, "file"));
    g_autofree char *place =
        g_path_is_absolute(row_string(finding, "file"))
            ? g_strdup_printf("  (%s:%s)", file, row_text(finding, "line").bytes)
            : g_strdup("");
    terminal_line(terminal, is_warning(finding) ? STYLE_WARNING : STYLE_FAILURE, "%s  %s%s%s%s",
                  is_warning(finding) ? "WARN" : "FAIL", row_string(finding, "rule"),
                  row_has(finding, "column_name") ? ": " : "",
                  row_text(finding, "column_name").bytes, place);
    terminal_line(terminal, STYLE_PLAIN, "%*s%s", INDENT, "", row_string(finding, "message"));
    bool is_printed = print_examples(terminal, sql, finding, error);
    fputc('\n', terminal->stream);
    return is_printed;
}

bool findings_print(const Terminal *terminal, Sql *sql, const Snapshot *snapshot,
                    const char *finding_ids, GError **error)
{
    enum {
        FAILED,
        NOT_RUN,
        WARNED,
        PASSED,
        OUTCOMES
    };
    static const char *const words[OUTCOMES] = {"failed", "could not run", "warned", "passed"};
    guint counts[OUTCOMES] = {0};
    g_autoptr(Rows) findings = report_findings(sql, finding_ids, snapshot->id);
    for (guint i = 0; i < findings->count; i++) {
        Row finding = {findings, i};
        int outcome =
            row_count(finding, "passed") ? PASSED : (is_warning(finding) ? WARNED : FAILED);
        outcome = row_count(finding, "was_run") ? outcome : NOT_RUN;
        counts[outcome]++;
        if ((outcome == FAILED || outcome == WARNED) &&
            !print_failure(terminal, sql, finding, error))
            return false;
    }
    g_autoptr(GString) dictionary = g_string_new(NULL);
    for (int i = 0; i < OUTCOMES; i++)
        if (counts[i])
            g_string_append_printf(dictionary, "%s%s %s", dictionary->len ? ", " : "",
                                   COUNT_TEXT(counts[i]), words[i]);
    terminal_line(terminal, STYLE_STRONG, "%s%s: %s.", snapshot->title,
                  snapshot->is_sample ? " (a sample)" : "",
                  dictionary->len ? dictionary->str : "nothing to report");
    return sql_check(sql, error);
}
