#include "fixed.h"

enum {
    MOST_LINES_ABOVE = 30,
    SAMPLE_LINES = 50,
};

static inline const char *skip_characters(const char *at, const char *stop, guint count)
{
    guchar seen = 0;
    gsize bytes = MIN(count, (gsize)(stop - at));
    for (gsize i = 0; i < bytes; i++)
        seen |= (guchar)at[i];
    if (seen < 0x80)
        return at + bytes;
    for (; count && at < stop; count--)
        at = g_utf8_next_char(at);
    return at;
}

static inline Cell trimmed_cell(const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return (Cell){start, (guint32)(end - start), false};
}

bool fixed_next(const FixedLayout *layout, Window *window, Record *record)
{
    const char *at = window->at;
    const char *stop = window_line_stop(window, at);
    record_begin(record, window->line);
    for (guint i = 0; i < layout->widths->len && (at < stop || !i); i++) {
        bool is_last = i + 1 == layout->widths->len;
        const char *end = is_last && layout->is_open
                              ? stop
                              : skip_characters(at, stop, g_array_index(layout->widths, guint, i));
        record_add(record, trimmed_cell(at, end));
        at = end;
        if (layout->separator && at < stop && *at++ != layout->separator) {
            record->flaw = "does not line up with the dashes under the header";
            at = stop;
        }
    }
    if (trimmed_cell(at, stop).length)
        record->flaw = "is longer than --widths add up to";
    return window_take(window, record, stop, 1);
}

/* Reads a line like "--- ----- --" into the layout. */
static bool measure_dashes(FixedLayout *layout, Text line)
{
    g_array_set_size(layout->widths, 0);
    layout->separator = 0;
    line = text_trim(line);
    while (line.length) {
        guint width = 0;
        while (text_take(&line, "-"))
            width++;
        if (!width || (line.length && layout->separator && *line.bytes != layout->separator) ||
            (line.length && (*line.bytes & 0x80 || g_ascii_isalnum(*line.bytes))))
            return false;
        g_array_append_val(layout->widths, width);
        if (line.length) {
            layout->separator = *line.bytes;
            line = text_between(line.bytes + 1, text_end(line));
        }
    }
    return layout->widths->len > 0;
}

/* Whether the names fill the runs of dashes, and so does nearly every line after them. */
static bool lines_up(const FixedLayout *layout, Window window, bool *is_header_exact)
{
    guint lines = 0;
    guint flaws = 0;
    while (window.at < window.end && lines < SAMPLE_LINES) {
        Record record = {.count = 0};
        if (!fixed_next(layout, &window, &record))
            break;
        if (!lines)
            *is_header_exact = !record.flaw && record.count == layout->widths->len;
        if (lines > 1 && (!record.raw.length || *record.raw.bytes == '('))
            break;
        lines++;
        flaws += record.flaw != NULL;
    }
    return *is_header_exact && flaws * 10 <= lines;
}

static bool has_padding(Text header, char separator)
{
    char padded[] = {' ', separator, '\0'};
    return separator == ' ' || !separator || text_end(header)[-1] == ' ' ||
           g_strstr_len(header.bytes, (gssize)header.length, padded);
}

bool fixed_find_dashes(FixedLayout *layout, const Window *original)
{
    Window window = *original;
    Window above = window;
    Text header = {0};
    for (int i = 0; i < MOST_LINES_ABOVE && window.at < window.end; i++) {
        Window here = window;
        Record line = {.count = 0};
        if (!window_take(&window, &line, window_line_stop(&window, window.at), 1))
            break;
        bool is_header_exact = false;
        if (header.length && measure_dashes(layout, line.raw)) {
            bool is_aligned = lines_up(layout, above, &is_header_exact);
            if (is_header_exact) {
                if (!is_aligned || !has_padding(header, layout->separator))
                    g_array_set_size(layout->widths, 0);
                return true;
            }
        }
        above = here;
        header = line.raw;
    }
    g_array_set_size(layout->widths, 0);
    return false;
}
