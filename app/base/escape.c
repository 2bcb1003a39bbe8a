#include "escape.h"

#include "display.h"

void json_append_string(GString *out, Text text)
{
    g_string_append_c(out, '"');
    for (const char *at = text.bytes; at < text_end(text); at = g_utf8_next_char(at)) {
        gunichar c = (guchar)*at < 0x80 ? (guchar)*at : g_utf8_get_char(at);
        if (c == '"' || c == '\\')
            g_string_append_c(g_string_append_c(out, '\\'), (char)c);
        else if (is_control_character(c))
            g_string_append_printf(out, "\\u%04x", c);
        else if (c < 0x80)
            g_string_append_c(out, (char)c);
        else
            g_string_append_unichar(out, c);
    }
    g_string_append_c(out, '"');
}

void json_append_item(GString *array, Text text)
{
    g_string_append(array, array->len > 1 ? "," : "");
    if (text.bytes)
        json_append_string(array, text);
    else
        g_string_append(array, "null");
}

char *json_from_strings(const char *const *strings)
{
    GString *array = g_string_new("[");
    for (int i = 0; strings[i]; i++)
        json_append_string(g_string_append(array, i ? "," : ""), text_of(strings[i]));
    return g_string_free(g_string_append_c(array, ']'), false);
}

static inline bool is_markup(const char *start, const char *at)
{
    static const bool marks[0x100] = {
        ['\\'] = true, ['`'] = true, ['*'] = true, ['['] = true, [']'] = true, ['<'] = true,
        ['>'] = true,  ['|'] = true, ['&'] = true, ['~'] = true, ['$'] = true};
    return *at == '_' ? at == start || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1])
                      : marks[(guchar)*at];
}

void markdown_append_text(GString *line, Text text)
{
    gsize start = line->len;
    append_visible(line, text);
    const char *mark = line->str + start;
    while (*mark && !is_markup(line->str + start, mark))
        mark++;
    if (!*mark)
        return;
    g_autofree char *visible = g_strdup(line->str + start);
    g_string_truncate(line, start);
    for (const char *at = visible; *at; at++) {
        if (is_markup(visible, at))
            g_string_append_c(line, '\\');
        g_string_append_c(line, *at);
    }
}
