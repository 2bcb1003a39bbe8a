/* One cell of a table, borrowed from whoever read it. */
#pragma once

#include "text.h"

/* So many bytes after a cell's text can be read. Such text is called padded, and loops can work on
 * it in whole words. */
enum {
    CELL_PADDING = 64
};

typedef struct {
    const char *text; /* valid UTF-8, or NULL for a null */
    guint32 length;
    bool is_literal; /* it was quoted or typed, and so is not a null marker */
} Cell;

static inline Text cell_text(Cell cell)
{
    return (Text){cell.text ? cell.text : "", cell.length};
}

/* Copies padded text to a place with CELL_PADDING bytes to spare, and returns the end of the copy.
 * For short text, one move of a fixed size is much faster than an exact one. */
static inline char *copy_padded(char *out, Text text)
{
    if (G_LIKELY(text.length <= CELL_PADDING / 2))
        memcpy(out, text.bytes, CELL_PADDING / 2);
    else
        memcpy(out, text.bytes, text.length);
    return out + text.length;
}

/* Whether padded text is all ASCII. */
static inline bool padded_is_ascii(Text text)
{
    guint64 seen = 0;
    guint64 word = 0;
    gsize done = 0;
    for (; done + sizeof word < text.length; done += sizeof word) {
        memcpy(&word, text.bytes + done, sizeof word);
        seen |= word;
    }
    memcpy(&word, text.bytes + done, sizeof word);
    seen |= word << (-text.length * 8 % 64);
    return !(seen & TOP_BITS);
}
