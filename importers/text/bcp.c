/* Each field runs to its own terminator, so line breaks survive in all but the last. */
#include "bcp.h"

static bool is_line_terminator(const GString *terminator)
{
    return g_str_equal(terminator->str, "\n") || g_str_equal(terminator->str, "\r\n");
}

/* Like the next, finds the field at `at` and returns what follows it, or NULL if it is not whole.
 */
static const char *take_fixed(const FormatFile *format, const FormatField *field,
                              const Window *window, const char *at, Text *text)
{
    const char *start = at;
    guint left = field->is_wide ? field->width / 2 : field->width;
    while (left && at < window->end) {
        guint bytes = (guint)g_utf8_skip[(guchar)*at];
        guint units = format->counts_bytes ? bytes : 1U + (field->is_wide && bytes == 4);
        left -= MIN(left, units);
        at += bytes;
    }
    *text = text_trim(text_between(start, at));
    return left ? NULL : at;
}

static const char *take_terminated(const FormatField *field, const Window *window, const char *at,
                                   Text *text)
{
    const GString *terminator = field->terminator;
    /* Whichever line end the format names, the file may have been given the other since. */
    if (is_line_terminator(terminator)) {
        const char *feed = memchr(at, '\n', (gsize)(window->end - at) + 1);
        *text = text_between(at, feed);
        text_take_last(text, "\r");
        return feed < window->end ? feed + 1 : (window->is_last ? feed : NULL);
    }
    const char *stop = memmem(at, (gsize)(window->end - at), terminator->str, terminator->len);
    *text = text_between(at, stop ? stop : window->end);
    return stop ? stop + terminator->len : NULL;
}

bool bcp_next(const FormatFile *format, Window *window, Record *record)
{
    const FormatField *fields = (const FormatField *)format->fields->data;
    guint count = format->fields->len;
    const char *at = window->at;
    Text text = {0};
    record_begin(record, window->line);
    for (guint i = 0; at && i < count; i++) {
        at = fields[i].terminator->len ? take_terminated(&fields[i], window, at, &text)
                                       : take_fixed(format, &fields[i], window, at, &text);
        if (fields[i].column >= 0)
            *record_cell(record, (guint)fields[i].column) =
                (Cell){text.bytes, (guint32)text.length, false};
    }
    record->count = format->column_count;
    if (!at && !window->is_last)
        return false;

    const GString *inner = count > 1 ? fields[count - 2].terminator : NULL;
    record->raw = text_between(window->at, at ? at : window->end);
    if (!at) {
        *record->cells = (Cell){record->raw.bytes, (guint32)record->raw.length, false};
        record->count = 1;
        record->flaw = text_trim(record->raw).length ? "ends before its last field" : NULL;
    } else if (inner && inner->len && memmem(text.bytes, text.length, inner->str, inner->len)) {
        record->flaw = "has other fields than the format file describes";
    }
    window->at = text_end(record->raw);
    window->line += MAX(1, count_line_ends(record->raw));
    text_take_last(&record->raw, "\n");
    text_take_last(&record->raw, "\r");
    return true;
}
