/* The rows of a column as their dictionary codes, in as few bytes each as the largest code needs.
 *
 * In a near-unique column, nearly every row has a new value and so the next code. While that holds,
 * only the other rows are stored, as a list of repeats. */
#pragma once

#include "base/buffer.h"

/* A row that is null, or whose value occurred before. */
typedef struct {
    guint32 row;
    guint32 code;
} CodeRepeat;

/* Start from {.bytes.budget = ...}. */
typedef struct {
    Buffer bytes;
    gsize count;
    gsize limit;        /* above every code */
    int width;          /* of a code: 1, 2 or 4 bytes; or 0 while `bytes` is a list of CodeRepeat */
    gsize repeat_count; /* in that list */
} Codes;

static inline int codes_width_for(gsize limit)
{
    return limit <= 1 << 8 ? 1 : (limit <= 1 << 16 ? 2 : 4);
}

/* The bytes in use. */
static inline gsize codes_size(const Codes *codes)
{
    return codes->width ? codes->count * (gsize)codes->width
                        : codes->repeat_count * sizeof(CodeRepeat);
}

/* Leaves the codes empty and usable. */
static inline void codes_clear(Codes *codes)
{
    buffer_clear(&codes->bytes);
    *codes = (Codes){.bytes = codes->bytes};
}

/* `limit` must be above every code so far. */
void codes_append(Codes *codes, const guint32 *added, gsize count, gsize limit);

/* Appends map[code] for each row of `from`. The result is ready for codes_get. */
void codes_append_mapped(Codes *codes, const Codes *from, const guint32 *map, gsize limit);

/* Adds to counts[code] the number of rows with that code, from `first_row` on. */
void codes_count_rows(const Codes *codes, gsize first_row, guint32 *counts);

/* Turns a list of repeats into a code for each row, which codes_get needs. */
void codes_expand(Codes *codes);

static inline guint32 codes_get(const Codes *codes, gsize row)
{
    if (codes->width == 1)
        return ((const guint8 *)codes->bytes.data)[row];
    if (codes->width == 2)
        return ((const guint16 *)codes->bytes.data)[row];
    return ((const guint32 *)codes->bytes.data)[row];
}
