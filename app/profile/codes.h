/* A column's rows as their tally codes, in as few bytes each as the largest code needs. While
 * nearly every row brings a new value, and so the next code, only the other rows are noted. */
#pragma once

#include "base/buffer.h"

/* A row that is null, or has a value seen before. */
typedef struct {
    guint32 row;
    guint32 code;
} Repeat;

/* Start from {.bytes.budget = ...}. */
typedef struct {
    Buffer bytes;
    gsize count;
    gsize limit;        /* above every code */
    int width;          /* 1, 2 or 4; or 0 while `bytes` lists the repeats alone */
    gsize repeat_count; /* in that list */
} Codes;

static inline int codes_width_for(gsize limit)
{
    return limit <= 1 << 8 ? 1 : (limit <= 1 << 16 ? 2 : 4);
}

/* The bytes in use. */
static inline gsize codes_size(const Codes *codes)
{
    return codes->width ? codes->count * (gsize)codes->width : codes->repeat_count * sizeof(Repeat);
}

/* `limit` is above every code so far. */
void codes_append(Codes *codes, const guint32 *added, gsize count, gsize limit);

/* Appends what `map` makes of each of `from`, and spells them out. */
void codes_append_mapped(Codes *codes, const Codes *from, const guint32 *map, gsize limit);

/* Adds to each code's count its rows from `first_row` on. */
void codes_count_rows(const Codes *codes, gsize first_row, guint32 *counts);

/* Must come before codes_get. */
void codes_spell_out(Codes *codes);

static inline guint32 codes_get(const Codes *codes, gsize row)
{
    if (codes->width == 1)
        return ((const guint8 *)codes->bytes.data)[row];
    if (codes->width == 2)
        return ((const guint16 *)codes->bytes.data)[row];
    return ((const guint32 *)codes->bytes.data)[row];
}
