/* Finds the bytes that give delimited text its structure, 64 at a time, as bits. */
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

/* The fastest that this processor can run; the portable one if $ASSAY_NO_SIMD is set. */
MarkFinder marks_choose_finder(void);

/* Walks the marks in order. There must be one at the end. */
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
