#include "format_file.h"

#include "importers/xml.h"

enum {
    LARGEST_FORMAT_FILE = 16 << 20
};

/* The file as it is being read. Columns are numbered as in the table, which may leave gaps. */
typedef struct {
    FormatFile *format;
    GPtrArray *ids; /* by field, what an XML file calls it */
    GTree *columns; /* by table column number, its name */
} Draft;

static const char NATIVE[] =
    "describes native or length-prefixed data, which assay does not read.\n"
    "  Export it again with bcp -c or -w.";

static void clear_field(void *field)
{
    g_string_free(((FormatField *)field)->terminator, true);
}

/* In UTF-16 a terminator is spelled as bytes, like "\t\0". */
static GString *unescape_terminator(Text text, bool is_wide)
{
    GString *terminator = g_string_new(NULL);
    for (gsize i = 0; i < text.length; i++) {
        char c = text.bytes[i];
        if (c == '\\' && i + 1 < text.length) {
            static const char meanings[] = {'\t', '\n', '\r', '\0'};
            static const char letters[] = {'t', 'n', 'r', '0'};
            c = text.bytes[++i];
            const char *letter = memchr(letters, c, sizeof letters);
            if (letter)
                c = meanings[letter - letters];
        }
        if (c || !is_wide)
            g_string_append_c(terminator, c);
    }
    return terminator;
}

static bool add_field(Draft *draft, Text terminator, guint64 width, bool is_wide, GError **error)
{
    FormatField field = {unescape_terminator(terminator, is_wide),
                         (guint)MIN(width, MAX_RECORD_BYTES), is_wide, -1};
    g_array_append_val(draft->format->fields, field);
    return field.terminator->len || field.width > (guint)is_wide ||
           fail(error, "field %u has neither a terminator nor a length.",
                draft->format->fields->len);
}

static bool add_column(Draft *draft, guint field, int number, Text name, GError **error)
{
    FormatField *source = &g_array_index(draft->format->fields, FormatField, field);
    if (source->column >= 0 || g_tree_lookup(draft->columns, GINT_TO_POINTER(number)))
        return fail(error, "field %u, or its column, is used twice.", field + 1);
    source->column = number;
    g_tree_insert(draft->columns, GINT_TO_POINTER(number), g_strndup(name.bytes, name.length));
    return true;
}

static Text group(const GMatchInfo *match, int index)
{
    int start = 0;
    int end = 0;
    g_match_info_fetch_pos(match, index, &start, &end);
    const char *string = g_match_info_get_string(match);
    return text_between(string + start, string + end);
}

static guint64 number_in(Text text)
{
    g_autofree char *digits = g_strndup(text.bytes, text.length);
    return digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
}

static bool parse_plain(Draft *draft, const char *text, GError **error)
{
    g_autoptr(GRegex) field_line = g_regex_new(
        "^\\s*\\d+\\s+(\\w+)\\s+(\\d)\\s+(\\d+)\\s+\"((?:[^\"\\\\]|\\\\.)*+)\"\\s+(\\d{1,5})"
        "\\s+(?|\"([^\"]*)\"|(\\S+))",
        0, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    guint64 count = lines[0] && lines[1] ? number_in(text_of(lines[1])) : 0;
    if (!count || count + 2 > g_strv_length(lines))
        return fail(error, "line 2 should give the count of the field lines after it.");
    for (guint i = 0; i < count; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(field_line, lines[i + 2], 0, &match))
            return fail(error, "line %u does not describe a field.", i + 3);
        int type = text_find(group(match, 1), (const char *const[]){"SQLCHAR", "SQLNCHAR", NULL});
        int column = (int)number_in(group(match, 5));
        if (type < 0 || number_in(group(match, 2)))
            return fail(error, NATIVE);
        if (!add_field(draft, group(match, 4), number_in(group(match, 3)), type == 1, error) ||
            (column && !add_column(draft, i, column, group(match, 6), error)))
            return false;
    }
    return true;
}

static bool start_element(void *context, const XmlElement *element, GError **error)
{
    static const char *const kinds[] = {"CharTerm", "NCharTerm", "CharFixed", "NCharFixed", NULL};
    Draft *draft = context;
    if (g_str_equal(element->name, "FIELD")) {
        int kind = text_find(xml_attribute(element, "type"), kinds);
        g_ptr_array_add(draft->ids, xml_attribute_copy(element, "ID"));
        g_autofree char *terminator = xml_attribute_copy(element, "TERMINATOR");
        return kind < 0 ? fail(error, NATIVE)
                        : add_field(draft, text_of(terminator),
                                    number_in(xml_attribute(element, "LENGTH")), kind % 2, error);
    }
    if (!g_str_equal(element->name, "COLUMN"))
        return true;
    g_autofree char *id = xml_attribute_copy(element, "SOURCE");
    g_autofree char *name = xml_attribute_copy(element, "NAME");
    guint field = 0;
    if (!g_ptr_array_find_with_equal_func(draft->ids, id, g_str_equal, &field))
        return fail(error, "column %s comes from field %s, which is not there.", name, id);
    return add_column(draft, field, g_tree_nnodes(draft->columns) + 1, text_of(name), error);
}

static bool parse(Draft *draft, const char *path, GError **error)
{
    /* The path sticks to the dataset, and a pipe or a device would keep each later load waiting. */
    if (g_str_equal(path, "-") ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return fail(error, "is no ordinary file.");
    Input *input = input_open(path, NULL, NULL, error);
    g_auto(Window) window = {0};
    if (!input || !window_open(&window, input, NULL, error))
        return false;
    while (!window.is_last)
        if (window.end - window.at > LARGEST_FORMAT_FILE ? fail(error, "is too large to be one.")
                                                         : !window_slide(&window, error))
            return false;
    Text text = text_trim(text_between(window.at, window.end));
    if (!text.length || *text.bytes != '<') {
        g_autofree char *string = g_strndup(text.bytes, text.length);
        return parse_plain(draft, string, error);
    }
    g_autoptr(XmlParser) parser =
        xml_parser_new(&(XmlHandler){.start = start_element}, draft, true);
    return xml_parser_feed(parser, text, true, error);
}

static int compare_numbers(const void *a, const void *b, void *unused)
{
    (void)unused;
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

/* Closes the gaps in the column numbers. */
static void settle_columns(Draft *draft)
{
    FormatFile *format = draft->format;
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    format->names = g_new0(char *, g_tree_nnodes(draft->columns) + 1);
    int place = 0;
    for (GTreeNode *node = g_tree_node_first(draft->columns); node; node = g_tree_node_next(node)) {
        format->names[place] = g_strdup(g_tree_node_value(node));
        g_hash_table_insert(places, g_tree_node_key(node), GINT_TO_POINTER(++place));
    }
    for (guint i = 0; i < format->fields->len; i++) {
        FormatField *field = &g_array_index(format->fields, FormatField, i);
        field->column =
            GPOINTER_TO_INT(g_hash_table_lookup(places, GINT_TO_POINTER(field->column))) - 1;
    }
    format->column_count = (guint)place;
}

FormatFile *format_file_read(const char *folder, const char *path, GError **error)
{
    g_autoptr(FormatFile) format = g_new0(FormatFile, 1);
    format->fields = g_array_new(false, false, sizeof(FormatField));
    g_array_set_clear_func(format->fields, clear_field);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GTree) columns = g_tree_new_full(compare_numbers, NULL, NULL, g_free);
    Draft draft = {format, ids, columns};
    g_autofree char *resolved = input_resolve_path(folder, path);
    if (!parse(&draft, resolved, error) ||
        !((g_tree_nnodes(columns) && g_tree_nnodes(columns) <= MAX_COLUMNS) ||
          fail(error, "must name from 1 to %s columns.", COUNT_TEXT(MAX_COLUMNS)))) {
        g_prefix_error(error, "format file %s: ", path);
        return NULL;
    }
    settle_columns(&draft);
    return g_steal_pointer(&format);
}

void format_file_free(FormatFile *format)
{
    g_array_unref(format->fields);
    g_strfreev(format->names);
    g_free(format);
}
