#include "settings.h"

#include "base/name.h"
#include "importers/source.h"

static bool parse_choice(const char *value, const char *const *choices, int *index, GError **error)
{
    *index = text_find(text_of(value), choices);
    g_autofree char *list = g_strjoinv(", ", (GStrv)choices);
    return *index >= 0 || fail(error, "must be one of %s.", list);
}

static bool parse_count(const char *value, int least, int most, int *count, GError **error)
{
    gint64 number = 0;
    if (!g_ascii_string_to_signed(value, 10, least, most, &number, NULL))
        return fail(error, "must be a whole number from %d to %s.", least,
                    COUNT_TEXT((guint64)most));
    *count = (int)number;
    return true;
}

static bool parse_character(const char *value, int *character, GError **error)
{
    *character = g_str_equal(value, "none") ? 0 : *value;
    return !*character || (g_ascii_ispunct(*value) && !value[1]) ||
           fail(error, "must be one punctuation character, or none.");
}

static bool parse_delimiter(const char *value, char **delimiter, GError **error)
{
    static const char *const names[] = {"none", "tab", "comma", "semicolon", "pipe", "space", NULL};
    static const char *const column_types[] = {"", "\t", ",", ";", "|", " "};
    int index = text_find(text_of(value), names);
    GString *text = g_string_new(index < 0 ? value : column_types[index]);
    g_string_replace(text, "\\t", "\t", 0);
    g_free(*delimiter);
    *delimiter = g_string_free(text, false);
    return (*value && !strpbrk(value, "\r\n")) ||
           fail(error, "must be some text without a line break, or none.");
}

static bool parse_widths(const char *value, ReadOptions *reading, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(value, ",", 0);
    g_clear_pointer(&reading->widths, g_array_unref);
    reading->widths = g_array_new(false, false, sizeof(guint));
    for (int i = 0, width = 0; parts[i]; i++) {
        if (!parse_count(g_strstrip(parts[i]), 1, MAX_RECORD_BYTES, &width, NULL))
            break;
        g_array_append_val(reading->widths, width);
    }
    return (parts[0] && reading->widths->len == g_strv_length(parts)) ||
           fail(error, "must be counts of characters, like 10,8,25.");
}

static bool parse_type(const char *value, Settings *settings, GError **error)
{
    const char *equals = strrchr(value, '=');
    int type = 0;
    if (!equals)
        return fail(error, "must be COLUMN=TYPE, like zip=text.");
    if (!parse_choice(equals + 1, TYPE_NAMES + 1, &type, error)) {
        g_prefix_error(error, "the type ");
        return false;
    }
    g_ptr_array_add(settings->typed_columns, g_strndup(value, (gsize)(equals - value)));
    g_array_append_vals(settings->types, &(ValueType){type + 1}, 1);
    return true;
}

static bool append_to(GPtrArray **list, const char *value)
{
    if (!*list)
        *list = g_ptr_array_new_null_terminated(1, g_free, true);
    g_ptr_array_add(*list, g_strdup(value));
    return true;
}

static bool replace(char **string, const char *value)
{
    g_free(*string);
    *string = g_strdup(value);
    return true;
}

static bool parse_value_format(const char *value, ValueFormat first, ValueFormat *convention,
                               GError **error)
{
    const char *const choices[] = {VALUE_FORMAT_NAMES[first], VALUE_FORMAT_NAMES[first + 1], NULL};
    int index = 0;
    if (!parse_choice(value, choices, &index, error))
        return false;
    *convention = first + index;
    return true;
}

static bool parse_value_option(Settings *settings, Text option, GError **error)
{
    int comparison = 0;
    if (text_take(&option, "type="))
        return parse_type(option.bytes, settings, error);
    if (text_take(&option, "date-order="))
        return parse_value_format(option.bytes, VALUE_FORMAT_DMY, &settings->conventions.order,
                                  error);
    if (text_take(&option, "decimal-mark=")) {
        const char *value = g_str_equal(option.bytes, ".") ? "point" : option.bytes;
        return parse_value_format(g_str_equal(value, ",") ? "comma" : value, VALUE_FORMAT_POINT,
                                  &settings->conventions.mark, error);
    }
    if (!text_take(&option, "compare="))
        return fail(error, "is not known to this version.");
    if (!parse_choice(option.bytes, COMPARISON_NAMES, &comparison, error))
        return false;
    settings->comparison = comparison;
    return true;
}

static bool parse_option(Settings *settings, Text option, GError **error)
{
    ReadOptions *reading = &settings->reading;
    if (text_take(&option, "encoding="))
        return replace(&reading->encoding, option.bytes);
    if (text_take(&option, "delimiter="))
        return parse_delimiter(option.bytes, &reading->delimiter, error);
    if (text_take(&option, "quote="))
        return parse_character(option.bytes, &reading->quote, error);
    if (text_take(&option, "escape="))
        return parse_character(option.bytes, &reading->escape, error);
    if (text_take(&option, "trim="))
        return parse_choice(option.bytes, TRIM_NAMES, &reading->trim, error);
    if (text_take(&option, "widths="))
        return parse_widths(option.bytes, reading, error);
    if (text_take(&option, "format-file="))
        return replace(&reading->format_file, option.bytes);
    if (text_take(&option, "skip="))
        return parse_count(option.bytes, 0, MAX_SKIPPED_LINES, &reading->skipped_lines, error);
    if (text_take(&option, "footer="))
        return parse_count(option.bytes, 0, MAX_FOOTER_LINES, &reading->footer_lines, error);
    if (text_take(&option, "header-rows="))
        return parse_count(option.bytes, 0, MAX_HEADER_ROWS, &reading->header_rows, error);
    if (text_equal(option, text_of("header")) || text_equal(option, text_of("no-header"))) {
        reading->header_rows = *option.bytes == 'h';
        return true;
    }
    if (text_take(&option, "null="))
        return append_to(&settings->null_markers, option.bytes);
    if (text_take(&option, "columns="))
        return append_to(&settings->columns, option.bytes);
    return parse_value_option(settings, option, error);
}

static bool check_consistency(const ReadOptions *reading, GError **error)
{
    int quote = reading->quote == UNSTATED ? '"' : reading->quote;
    if (!!reading->delimiter + !!reading->widths + !!reading->format_file > 1)
        return fail(error, "give only one of --delimiter, --widths and --format-file.");
    if (reading->delimiter && quote && strchr(reading->delimiter, quote))
        return fail(
            error,
            "--delimiter holds the quote character.\n  Name another with --quote, or add --quote none.");
    if (reading->escape > 0 &&
        (reading->escape == quote ||
         (reading->delimiter && strchr(reading->delimiter, reading->escape))))
        return fail(
            error,
            "--escape must differ from the quote and the delimiter. A doubled quote needs no option.");
    return true;
}

Settings *settings_parse(const char *const *options, GError **error)
{
    g_autoptr(Settings) settings = g_new(Settings, 1);
    *settings = (Settings){
        .reading = READ_OPTIONS_INIT,
        .typed_columns = g_ptr_array_new_with_free_func(g_free),
        .types = g_array_new(false, false, sizeof(ValueType)),
    };
    for (int i = 0; options[i]; i++)
        if (!parse_option(settings, text_of(options[i]), error)) {
            g_autofree char *typed = settings_describe((const char *const[]){options[i], NULL});
            g_prefix_error(error, "%s: ", typed);
            return NULL;
        }
    return check_consistency(&settings->reading, error) ? g_steal_pointer(&settings) : NULL;
}

void settings_free(Settings *settings)
{
    g_free(settings->reading.encoding);
    g_free(settings->reading.delimiter);
    g_free(settings->reading.format_file);
    g_clear_pointer(&settings->reading.widths, g_array_unref);
    g_clear_pointer(&settings->null_markers, g_ptr_array_unref);
    g_clear_pointer(&settings->columns, g_ptr_array_unref);
    g_ptr_array_unref(settings->typed_columns);
    g_array_unref(settings->types);
    g_free(settings);
}

/* Options on the same subject replace each other. */
static char *subject_of(const char *option)
{
    g_autofree char *name = g_strndup(option, strcspn(option, "="));
    if (g_str_equal(name, "type") && strchr(option, '=')) {
        g_autofree char *with_column = g_strndup(option, (gsize)(strrchr(option, '=') - option));
        return name_key(with_column);
    }
    if (g_str_equal(name, "widths") || g_str_equal(name, "format-file"))
        return g_strdup("delimiter");
    return g_strdup(strstr(name, "header") ? "header" : name);
}

GStrv settings_inherit(const char *const *earlier, const char *const *given)
{
    g_autoptr(GHashTable) subjects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; given[i]; i++)
        g_hash_table_add(subjects, subject_of(given[i]));
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (int i = 0; earlier && earlier[i]; i++) {
        g_autofree char *subject = subject_of(earlier[i]);
        if (!g_hash_table_contains(subjects, subject))
            g_strv_builder_add(kept, earlier[i]);
    }
    return g_strv_builder_end(kept);
}

GStrv settings_join(const char *const *inherited, const char *const *given)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)inherited);
    g_strv_builder_addv(all, (const char **)given);
    return g_strv_builder_end(all);
}

char *settings_describe(const char *const *options)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; options[i]; i++) {
        const char *equals = strchr(options[i], '=');
        g_string_append_printf(text, "%s--%.*s", i ? " " : "", (int)strcspn(options[i], "="),
                               options[i]);
        if (!equals)
            continue;
        bool is_plain = g_regex_match_simple("^[\\w.,=/:-]+$", equals + 1,
                                             G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
        g_autofree char *value = is_plain ? g_strdup(equals + 1) : g_shell_quote(equals + 1);
        g_string_append_printf(text, " %s", value);
    }
    return g_string_free(text, false);
}

bool setting_is_about_values(const char *option)
{
    return g_str_has_prefix(option, "type=") || g_str_has_prefix(option, "date-order=") ||
           g_str_has_prefix(option, "decimal-mark=") || g_str_has_prefix(option, "compare=");
}

bool settings_pins_type(const Settings *settings, const char *column)
{
    for (guint i = 0; i < settings->typed_columns->len; i++)
        if (names_match(settings->typed_columns->pdata[i], column))
            return true;
    return false;
}
