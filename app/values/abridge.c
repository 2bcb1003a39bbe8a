#include "abridge.h"

#include <xxhash.h>

enum {
    KEPT_CHARACTERS = 200
};

Text text_abridge(Text text, GString *scratch)
{
    if (text.length <= MAX_QUOTED_BYTES)
        return text;
    g_autofree char *rest =
        g_strdup_printf("… (%s bytes, #%016" G_GINT64_MODIFIER "x)", COUNT_TEXT(text.length),
                        (guint64)XXH3_64bits(text.bytes, text.length));
    gssize kept = g_utf8_offset_to_pointer(text.bytes, KEPT_CHARACTERS) - text.bytes;
    if (text.bytes == scratch->str)
        g_string_truncate(scratch, (gsize)kept);
    else
        g_string_append_len(g_string_truncate(scratch, 0), text.bytes, kept);
    return text_of_string(g_string_append(scratch, rest));
}

GString *text_copy_abridged(Text text)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    return text_copy(text_abridge(text, scratch));
}
