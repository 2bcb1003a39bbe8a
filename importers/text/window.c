#include "window.h"

enum {
    SLIDE_BYTES = 1 << 20,
    DOS_END_OF_FILE = 0x1A,
};

bool window_open(Window *window, Input *input, const char *encoding, GError **error)
{
    *window = (Window){input, decoder_new(input, encoding, error), .at = "", .line = 1};
    window->end = window->at;
    return window->decoder && window_slide(window, error);
}

void window_clear(Window *window)
{
    g_clear_pointer(&window->decoder, decoder_free);
    g_clear_pointer(&window->input, input_free);
    g_clear_pointer(&window->buffer, g_bytes_unref);
}

guint64 count_line_ends(Text text)
{
    guint64 count = 0;
    for (gsize i = 0; i < text.length; i++)
        count +=
            text.bytes[i] == '\r' || (text.bytes[i] == '\n' && !(i && text.bytes[i - 1] == '\r'));
    return count;
}

bool window_slide(Window *window, GError **error)
{
    gsize kept = (gsize)(window->end - window->at);
    if (kept > MOST_RECORD_BYTES + 1)
        return fail(error,
                    "line %" G_GUINT64_FORMAT
                    ": this record is longer than 256 MB, which is the limit.",
                    window->line);
    /* Doubling keeps a long record from being scanned over and over. */
    gsize wanted = MAX(SLIDE_BYTES, MIN(kept, MOST_RECORD_BYTES + 16 - kept));
    g_autofree char *text = g_malloc(kept + wanted + 1 + CELL_PADDING);
    memcpy(text, window->at, kept);
    gsize added = 0;
    g_autoptr(GError) fault = NULL;
    if (!decoder_read(window->decoder, text + kept, wanted, &added, &fault)) {
        g_propagate_prefixed_error(error, g_steal_pointer(&fault), "line %" G_GUINT64_FORMAT ": ",
                                   window->line + count_line_ends((Text){text, kept + added}));
        return false;
    }
    gsize length = kept + added;
    window->is_last = decoder_is_done(window->decoder);
    if (window->is_last && length && text[length - 1] == DOS_END_OF_FILE)
        length--;
    memset(text + length, 0, 1 + CELL_PADDING);
    text[length] = '\n';
    g_bytes_unref(window->buffer);
    window->start = window->at = text;
    window->end = text + length;
    window->buffer = g_bytes_new_take(g_steal_pointer(&text), length);
    return true;
}

const char *window_line_stop(const Window *window, const char *at)
{
    /* The line feed at the end stops this, and a NUL in the text does not. */
    while (at += strcspn(at, "\r\n"), !*at)
        at++;
    return MIN(at, window->end);
}
