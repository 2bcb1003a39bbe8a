/* A window that slides over an input's text. Each position has a buffer of its own, which batches
 * keep alive for as long as their cells point into it. */
#pragma once

#include "importers/records/record.h"
#include "read_ahead.h"

enum {
    TRAILER_BYTES = 64 << 10 /* how far ahead the end of the input is seen */
};

typedef struct {
    Input *input;
    Decoder *decoder;
    ReadAhead *ahead;
    double fraction_read;
    GBytes *buffer;
    const char *start;
    const char *at;  /* the next record */
    const char *end; /* holds a line feed, and is followed by CELL_PADDING */
    bool is_last;    /* the input ends where the window does */
    guint64 line;    /* the number of the line at `at` */
} Window;

/* Takes the input, even on failure, and shows its first text. */
bool window_open(Window *window, Input *input, const char *encoding, GError **error);
void window_clear(Window *window);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Window, window_clear)

/* Moves the start up to `at`, and shows more. Fails if that is a record past the limit. */
bool window_slide(Window *window, GError **error);

static inline bool window_is_running_out(const Window *window)
{
    return window->end - window->at < TRAILER_BYTES;
}

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Where the line at `at` stops: at its line end, or at the window's. */
const char *window_line_stop(const Window *window, const char *at);

/* What follows the line end at `stop`; NULL if the window has to slide before that is known. */
static inline const char *window_past_line_end(const Window *window, const char *stop)
{
    if (G_UNLIKELY(window->end - stop <= 1))
        return window->is_last ? window->end : NULL;
    return stop + 1 + (stop[0] == '\r' && stop[1] == '\n');
}

guint64 count_line_ends(Text text);

/* Takes a record that stops at `stop` and fills its lines; false if the window has to slide. */
static inline bool window_take(Window *window, Record *record, const char *stop, guint64 lines)
{
    const char *next = window_past_line_end(window, stop);
    if (!next)
        return false;
    record->raw = text_between(window->at, stop);
    record->is_unended = stop == window->end;
    window->at = next;
    window->line += lines;
    return true;
}

/* For looking ahead in a copy of a window: moves past one line, unless that is not seen whole. */
bool window_next_line(Window *window, Text *line);
