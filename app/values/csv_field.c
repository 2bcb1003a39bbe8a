#include "csv_field.h"

#include "number.h"

/* Whether a spreadsheet would run the text. A signed number is not a formula. */
static bool is_formula(Text text)
{
    if (!text.length || g_ascii_isalnum(*text.bytes))
        return false;
    Number number;
    Text start = text_trim(text);
    bool is_plain_number =
        number_parse(text, '.', &number) && !(number.traits & NUMBER_IS_INFINITE);
    return *text.bytes == '\t' || *text.bytes == '\r' ||
           (start.length && *start.bytes && strchr("=+-@", *start.bytes) && !is_plain_number);
}

void csv_append_field(GString *line, Text text, bool guards_formulas)
{
    bool is_guarded = guards_formulas && is_formula(text);
    bool is_quoted =
        !text.length || text_equal(text, text_of("NULL")) || text_equal(text, text_of("\\N"));
    for (gsize i = 0; i < text.length; i++)
        is_quoted |= (text.bytes[i] == ',') | (text.bytes[i] == '"') | (text.bytes[i] == ';') |
                     ((guchar)text.bytes[i] < ' ');
    if (is_quoted)
        g_string_append_c(line, '"');
    if (is_guarded)
        g_string_append_c(line, '\'');
    if (!is_quoted) {
        text_append(line, text);
        return;
    }
    for (gsize i = 0; i < text.length; i++) {
        if (text.bytes[i] == '"')
            g_string_append_c(line, '"');
        g_string_append_c(line, text.bytes[i]);
    }
    g_string_append_c(line, '"');
}
