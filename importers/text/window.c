#include "window.h"

enum {
    DOS_END_OF_FILE = 0x1A,
};

bool window_open(Window *window, Input *input, const char *encoding, GError **error)
{
    *window = (Window){input, decoder_new(input, encoding, error), .at = "", .line = 1};
    window->end = window->at;
    if (!window->decoder)
        return false;
    window->ahead = read_ahead_new(input, window->decoder);
    return window_slide(window, error);
}

void window_clear(Window *window)
{
    g_clear_pointer(&window->ahead, read_ahead_free);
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
    if (kept > MAX_RECORD_BYTES + 1)
        return fail(error,
                    "line %" G_GUINT64_FORMAT
                    ": this record is longer than 256 MB, which is the limit.",
                    window->line);
    /* Growing by half keeps a long record from being scanned over and over. */
    gsize blocks = MIN(kept / 2, MAX_RECORD_BYTES + 1 - kept) / TEXT_BLOCK_BYTES + 1;
    g_autofree char *text = g_malloc(kept + blocks * TEXT_BLOCK_BYTES + 1 + CELL_PADDING);
    memcpy(text, window->at, kept);
    gsize length = kept;
    for (; blocks && !window->is_last; blocks--) {
        TextBlock block = {.text = text + length};
        read_ahead_next(window->ahead, &block);
        length += block.length;
        if (block.error) {
            g_propagate_prefixed_error(error, block.error, "line %" G_GUINT64_FORMAT ": ",
                                       window->line + count_line_ends((Text){text, length}));
            return false;
        }
        window->is_last = block.is_last;
        window->fraction_read = block.fraction_read;
    }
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

bool window_next_line(Window *window, Text *line)
{
    Record record = {.count = 0};
    if (window->at == window->end ||
        !window_take(window, &record, window_line_stop(window, window->at), 1))
        return false;
    *line = record.raw;
    return true;
}
