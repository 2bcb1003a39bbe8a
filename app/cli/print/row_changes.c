#include "row_changes.h"

#include "grid.h"
#include "values/csv_field.h"

enum {
    EXAMPLES = 5,
    CELLS_IN_AN_EXAMPLE = 4,
    VALUE_WIDTH = 24,
};

static const char *const FATE_NAMES[] = {"added", "removed", "changed", "unchanged"};

typedef struct {
    guint64 row;
    char *text; /* NULL for a place that is still free */
} Example;

struct RowListener {
    FILE *file;
    bool is_raw;
    GStrv names;
    guint column_count;
    guint key_count;
    GString *line;
    GString *changed_names;
    Example examples[ROW_UNCHANGED]
                    [EXAMPLES]; /* the first rows, in whatever order they are heard of */
};

static void add_field(RowListener *listener, Text text)
{
    g_string_append_c(listener->line, ',');
    if (text.bytes)
        csv_append_field(listener->line, text, !listener->is_raw);
}

static void write_line(RowListener *listener)
{
    g_string_append_c(listener->line, '\n');
    fwrite(listener->line->str, 1, listener->line->len, listener->file);
}

static void hear_columns(void *context, const char *const *names, guint key_count)
{
    RowListener *listener = context;
    listener->names = g_strdupv((GStrv)names);
    listener->column_count = g_strv_length(listener->names);
    listener->key_count = key_count;
    if (!listener->file)
        return;
    g_string_assign(listener->line, CHANGED_ROWS_HEADING);
    for (guint i = 0; names[i]; i++)
        for (int side = i < key_count ? SIDE_NEW : SIDE_OLD; side < SIDE_COUNT; side++) {
            g_autofree char *name = g_strconcat(
                i < key_count ? "" : (side == SIDE_OLD ? "old " : "new "), names[i], NULL);
            add_field(listener, text_of(name));
        }
    write_line(listener);
}

static void write_difference(RowListener *listener, const RowDifference *difference)
{
    g_string_assign(listener->line, FATE_NAMES[difference->change]);
    for (int side = 0; side < SIDE_COUNT; side++)
        g_string_append_printf(listener->line, ",%.0" G_GUINT64_FORMAT, difference->rows[side]);
    GString *names = g_string_truncate(listener->changed_names, 0);
    for (guint i = 0; difference->differs && i < listener->column_count; i++)
        if (difference->differs[i])
            g_string_append(g_string_append(names, names->len ? ", " : ""), listener->names[i]);
    add_field(listener, names->len ? text_of_string(names) : (Text){0});
    for (guint i = 0; i < listener->column_count; i++)
        for (int side = i < listener->key_count ? SIDE_NEW : SIDE_OLD; side < SIDE_COUNT; side++) {
            const Cell *cells =
                difference
                    ->cells[i < listener->key_count && !difference->cells[side] ? SIDE_OLD : side];
            add_field(listener, cells ? (Text){cells[i].text, cells[i].length} : (Text){0});
        }
    write_line(listener);
}

static void append_cell(GString *out, const char *before, Cell cell, gsize skipped)
{
    g_autofree char *shown =
        cell.text ? format_value((Text){cell.text + skipped, cell.length - skipped}, VALUE_WIDTH)
                  : g_strdup("(null)");
    g_string_append_printf(out, "%s%s%s", before, skipped ? "…" : "", shown);
}

/* How much of their common start to leave out, so that the difference shows. */
static gsize count_skippable(Cell old, Cell new)
{
    gsize same = 0;
    while (same < MIN(old.length, new.length) && old.text[same] == new.text[same])
        same++;
    return same < VALUE_WIDTH - 2
               ? 0
               : (gsize)(g_utf8_prev_char(old.text + same - VALUE_WIDTH / 3) - old.text);
}

static char *describe(const RowListener *listener, const RowDifference *difference)
{
    int side = difference->change == ROW_REMOVED ? SIDE_OLD : SIDE_NEW;
    const Cell *cells = difference->cells[side];
    const Cell *earlier = difference->change == ROW_CHANGED ? difference->cells[SIDE_OLD] : NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s row %s", side == SIDE_NEW ? "new" : "old",
                    COUNT_TEXT(difference->rows[side]));
    for (guint i = 0, shown = 0; cells && i < listener->column_count; i++) {
        bool is_changed = earlier && difference->differs[i];
        if (i >= listener->key_count && earlier && !is_changed)
            continue;
        if (i >= listener->key_count && shown++ == CELLS_IN_AN_EXAMPLE)
            return g_string_free(g_string_append(text, ", …"), false);
        g_string_append_printf(text, "%s %s", shown == 1 ? ":" : ",", listener->names[i]);
        gsize skipped = is_changed ? count_skippable(earlier[i], cells[i]) : 0;
        if (is_changed)
            append_cell(text, " ", earlier[i], skipped);
        append_cell(text, is_changed ? " → " : " ", cells[i], skipped);
    }
    return g_string_free(text, false);
}

static void hear_difference(void *context, const RowDifference *difference)
{
    RowListener *listener = context;
    if (listener->file)
        write_difference(listener, difference);
    Example *examples = listener->examples[difference->change];
    guint64 row = difference->rows[difference->change == ROW_REMOVED ? SIDE_OLD : SIDE_NEW];
    guint place = EXAMPLES - 1;
    if (examples[place].text && examples[place].row < row)
        return;
    g_free(examples[place].text);
    for (; place && (!examples[place - 1].text || examples[place - 1].row > row); place--)
        examples[place] = examples[place - 1];
    examples[place] = (Example){row, describe(listener, difference)};
}

RowListener *row_listener_new(KeyedRequest *request, FILE *file, bool is_raw)
{
    RowListener *listener = g_new(RowListener, 1);
    *listener = (RowListener){file, is_raw, .line = g_string_new(NULL),
                              .changed_names = g_string_new(NULL)};
    request->max_reported = file ? G_MAXUINT64 : EXAMPLES;
    request->on_columns = hear_columns;
    request->on_difference = hear_difference;
    request->listener = listener;
    return listener;
}

void row_listener_free(RowListener *listener)
{
    g_strfreev(listener->names);
    g_string_free(listener->line, true);
    g_string_free(listener->changed_names, true);
    for (RowChange change = 0; change < ROW_UNCHANGED; change++)
        for (guint i = 0; i < EXAMPLES; i++)
            g_free(listener->examples[change][i].text);
    g_free(listener);
}

static void print_odd_keys(const Terminal *terminal, const char *what,
                           const KeyError failures[SIDE_COUNT])
{
    if (failures[SIDE_OLD].count || failures[SIDE_NEW].count)
        terminal_line(terminal, STYLE_WARNING,
                      "  Rows with %s: %s before, %s after. They are paired by their other values.",
                      what, COUNT_TEXT(failures[SIDE_OLD].count),
                      COUNT_TEXT(failures[SIDE_NEW].count));
}

void row_listener_print(const RowListener *listener, const Terminal *terminal,
                        const KeyedResult *result, const GPtrArray *changes)
{
    const guint64 *rows = result->counts.rows;
    g_autofree char *key = g_strjoinv(", ", result->key);
    fputc('\n', terminal->stream);
    terminal_line(terminal, STYLE_STRONG,
                  "Rows by %s: %s added, %s removed, %s changed, %s unchanged", key,
                  COUNT_TEXT(rows[ROW_ADDED]), COUNT_TEXT(rows[ROW_REMOVED]),
                  COUNT_TEXT(rows[ROW_CHANGED]), COUNT_TEXT(rows[ROW_UNCHANGED]));
    print_odd_keys(terminal, "a repeated key", result->counts.repeated_keys);
    print_odd_keys(terminal, "a null in the key", result->counts.null_keys);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (change->kind == CHANGE_CELLS_CHANGED)
            terminal_line(terminal, STYLE_PLAIN, "  %s: %s", change->column, change->message);
    }
    g_autoptr(Grid) grid = grid_new(terminal, "lf", 2);
    for (RowChange change = 0; change < ROW_UNCHANGED; change++)
        for (guint i = 0; i < EXAMPLES && listener->examples[change][i].text; i++) {
            grid_add(grid, STYLE_FAINT, text_of(FATE_NAMES[change]));
            grid_add(grid, STYLE_PLAIN, text_of(listener->examples[change][i].text));
        }
    grid_print(grid);
}
