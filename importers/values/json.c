#include "json.h"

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
