/* Finds the marks of delimited text: its delimiters, quotes, escapes and line ends. Each block of
 * 64 bytes gives one word, with a bit for each byte. */
#pragma once

#include <glib.h>

enum {
    MARK_BLOCK = 64,
    MARK_KINDS = 5,
};

/* Sets a bit for each byte that is one of `wanted`. The text is read in whole blocks. */
typedef void (*MarkFinder)(const char *text, gsize blocks, const char wanted[MARK_KINDS],
                           guint64 *bits);

void marks_find_portably(const char *text, gsize blocks, const char wanted[MARK_KINDS],
                         guint64 *bits);

/* Returns the fastest finder that this processor can run, or the portable one if $ASSAY_NO_SIMD is
 * set. */
MarkFinder marks_choose_finder(void);

/* Walks the marks in order. The text must end with a mark, since the cursor checks no bounds. */
typedef struct {
    const guint64 *word;
    const char *block;
    guint64 bits;
} MarkCursor;

static inline MarkCursor marks_seek(const guint64 *bits, const char *text, const char *at)
{
    gsize offset = (gsize)(at - text);
    const guint64 *word = bits + offset / MARK_BLOCK;
    return (MarkCursor){word, at - offset % MARK_BLOCK, *word & G_MAXUINT64 << offset % MARK_BLOCK};
}

static inline const char *marks_next(MarkCursor *cursor)
{
    while (G_UNLIKELY(!cursor->bits)) {
        cursor->bits = *++cursor->word;
        cursor->block += MARK_BLOCK;
    }
    const char *mark = cursor->block + __builtin_ctzll(cursor->bits);
    cursor->bits &= cursor->bits - 1;
    return mark;
}
