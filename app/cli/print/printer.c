#include "printer.h"

#include "base/escape.h"
#include "cli/streams.h"
#include "grid.h"
#include "values/native.h"

const char *const FORMAT_NAMES[] = {"table", "csv", "json", "markdown", NULL};

enum {
    ROWS_ALIGNED_TOGETHER = 1000
};

struct Printer {
    const Output *output;
    guint column_count;
    GPtrArray *keys;    /* for JSON: each column's name, unique and with its punctuation */
    const Query *query; /* that the rows come from; or NULL */
    guint64 row_count;
    Grid *grid;
    GString *line;
    GString *scratch;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
};

/* A value to print; or a heading, whose type is 0. */
typedef struct {
    int type;
    Text text; /* valid UTF-8 */
} Field;

static inline bool is_number(Field field)
{
    return field.type == SQLITE_INTEGER || field.type == SQLITE_FLOAT;
}

/* The text is good until the next call. */
static inline Field spell(Printer *printer, guint column, sqlite3_value *value)
{
    int type = value ? sqlite3_value_type(value) : SQLITE_NULL;
    GString *scratch = printer->scratch;
    if (type == SQLITE_NULL)
        return (Field){type, text_of("")};
    if (type == SQLITE_INTEGER)
        return (Field){type, native_spell_integer(printer->digits, sqlite3_value_int64(value))};
    const Query *query = printer->query;
    if (type == SQLITE_FLOAT && query && result_is_exact(query->types[column]))
        return (Field){type,
                       text_of(native_spell_decimal(printer->digits, sqlite3_value_double(value)))};
    if (type == SQLITE_TEXT && query && query_gives_long_number(query, column, value))
        return (Field){SQLITE_FLOAT, value_text(value)};
    if (type == SQLITE_FLOAT)
        return (Field){type,
                       text_of(native_spell_real(printer->digits, sqlite3_value_double(value)))};
    if (type == SQLITE_BLOB) {
        const guchar *bytes = sqlite3_value_blob(value);
        gsize length = (gsize)sqlite3_value_bytes(value);
        native_spell_bytes(g_string_set_size(scratch, 2 + 2 * length)->str, bytes, length);
        return (Field){type, text_of_string(scratch)};
    }
    Text text = value_text(value);
    if (text_find_invalid(text) == text_end(text))
        return (Field){type, text};
    g_autofree char *valid = g_utf8_make_valid(text.bytes, (gssize)text.length);
    return (Field){type, text_of_string(g_string_assign(scratch, valid))};
}

static void append_csv(const Output *output, GString *line, Text text)
{
    g_autoptr(GString) visible = NULL;
    if (output->terminal.is_tty) {
        append_visible(visible = g_string_new(NULL), text);
        text = (Text){visible->str, visible->len};
    }
    csv_append_field(line, text, !output->is_raw);
}

static void append_json(GString *line, Field field)
{
    if (field.type == SQLITE_NULL)
        text_append(line, text_of("null"));
    else if (!is_number(field))
        json_append_string(line, field.text);
    else if (text_take_last(&field.text, "inf"))
        g_string_append(line, field.text.length ? "-9e999" : "9e999");
    else
        text_append(line, field.text);
}

/* To the line, or to the grid. */
static inline void add_field(Printer *printer, guint column, Field field)
{
    GString *line = printer->line;
    switch (printer->output->format) {
    case FORMAT_TABLE:
        if (is_number(field))
            grid_align_right(printer->grid, column);
        grid_add(printer->grid, field.type ? STYLE_PLAIN : STYLE_STRONG, field.text);
        break;
    case FORMAT_CSV:
        if (column)
            g_string_append_c(line, ',');
        if (is_number(field))
            text_append(line, field.text);
        else if (field.type != SQLITE_NULL)
            append_csv(printer->output, line, field.text);
        break;
    case FORMAT_MARKDOWN:
        text_append(line, column ? text_of(" ") : text_of("| "));
        markdown_append_text(line, field.text);
        text_append(line, text_of(" |"));
        break;
    case FORMAT_JSON:
        text_append(line, text_of(printer->keys->pdata[column]));
        append_json(line, field);
        break;
    }
}

static void write_line(Printer *printer, const char *end)
{
    text_append(printer->line, text_of(end));
    fwrite(printer->line->str, 1, printer->line->len, printer->output->terminal.stream);
    g_string_truncate(printer->line, 0);
}

static void make_keys(Printer *printer, const char *const *names)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; names[i]; i++) {
        g_autoptr(GString) name = g_string_new(names[i]);
        for (int suffix = 2; !g_hash_table_add(taken, g_strdup(name->str)); suffix++)
            g_string_printf(name, "%s_%d", names[i], suffix);
        GString *key = g_string_new(i ? ", " : "");
        json_append_string(key, text_of(name->str));
        g_ptr_array_add(printer->keys, g_string_free(g_string_append(key, ": "), false));
    }
}

Printer *printer_new(const Output *output, const char *const *names)
{
    guint count = g_strv_length((GStrv)names);
    g_autofree char *kinds = g_strnfill(count, 'l');
    Printer *printer = g_new(Printer, 1);
    *printer = (Printer){output,
                         count,
                         g_ptr_array_new_with_free_func(g_free),
                         NULL,
                         0,
                         grid_new(&output->terminal, kinds, 0),
                         g_string_new(NULL),
                         g_string_new(NULL),
                         ""};
    if (output->format == FORMAT_JSON) {
        make_keys(printer, names);
        return printer;
    }
    for (guint i = 0; i < count; i++)
        add_field(printer, i, (Field){0, text_of(names[i])});
    for (guint i = 0; output->format == FORMAT_MARKDOWN && i < count; i++)
        g_string_append(printer->line, i ? " --- |" : "\n| --- |");
    write_line(printer, output->format == FORMAT_TABLE ? "" : "\n");
    return printer;
}

void printer_add(Printer *printer, sqlite3_value *const *row)
{
    Format format = printer->output->format;
    if (format == FORMAT_JSON)
        g_string_append(printer->line, printer->row_count ? ",\n  {" : "[\n  {");
    for (guint i = 0; i < printer->column_count; i++)
        add_field(printer, i, spell(printer, i, row[i]));
    printer->row_count++;
    if (format != FORMAT_TABLE)
        write_line(printer, format == FORMAT_JSON ? "}" : "\n");
    else if (printer->row_count % ROWS_ALIGNED_TOGETHER == 0)
        grid_print(printer->grid);
}

void printer_finish(Printer *printer)
{
    if (printer->output->format == FORMAT_JSON)
        write_line(printer, printer->row_count ? "\n]\n" : "[]\n");
    if (printer->column_count)
        grid_print(printer->grid);
    grid_free(printer->grid);
    g_ptr_array_unref(printer->keys);
    g_string_free(printer->line, true);
    g_string_free(printer->scratch, true);
    g_free(printer);
}

void print_rows(const Output *output, const Rows *rows)
{
    Printer *printer = printer_new(output, (const char *const *)rows->names);
    for (guint i = 0; i < rows->count; i++)
        printer_add(printer,
                    (sqlite3_value *const *)rows->values->pdata + (gsize)i * rows->column_count);
    printer_finish(printer);
}

bool print_cursor(const Output *output, Cursor *cursor, guint64 limit, GError **error)
{
    GError *failure = NULL;
    bool has_row = cursor_next(cursor, &failure);
    if (!failure) {
        Printer *printer = printer_new(output, (const char *const *)cursor->names);
        printer->query = cursor->query;
        for (; has_row && printer->row_count < limit && !ferror(output->terminal.stream);
             has_row = cursor_next(cursor, &failure)) {
            printer_add(printer, cursor->values);
            /* A query that reads no table holds no lock, and may never end. It waits for the
             * reader, or its backlog would fill the disk. */
            if (printer->row_count % ROWS_ALIGNED_TOGETHER == 0 && !cursor_holds_lock(cursor))
                streams_drain();
        }
        printer_finish(printer);
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
