/* Sets of columns as arrays of bits. A table's sets all have the same count of words. */
#pragma once

#include "table/partition.h"

/* Room for any set, with a bit to spare after the last column. */
typedef guint64 ColumnSet[CODED_TABLE_MAX_COLUMNS / 64 + 1];

static inline bool set_has(const guint64 *set, guint column)
{
    return set[column / 64] >> column % 64 & 1;
}

static inline void set_add(guint64 *set, guint column)
{
    set[column / 64] |= (guint64)1 << column % 64;
}

static inline void set_remove(guint64 *set, guint column)
{
    set[column / 64] &= ~((guint64)1 << column % 64);
}

static inline void set_copy(guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        set[w] = other[w];
}

static inline void set_intersect(guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        set[w] &= other[w];
}

static inline void set_subtract(guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        set[w] &= ~other[w];
}

static inline bool set_is_within(const guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        if (set[w] & ~other[w])
            return false;
    return true;
}

static inline guint set_count_shared(const guint64 *set, const guint64 *other, guint words)
{
    guint count = 0;
    for (guint w = 0; w < words; w++)
        count += (guint)__builtin_popcountll(set[w] & other[w]);
    return count;
}

static inline guint set_count(const guint64 *set, guint words)
{
    return set_count_shared(set, set, words);
}

/* Moves `*column` down to the next member below it. False if there is none. */
static inline bool set_step_down(const guint64 *set, guint *column)
{
    for (guint end = *column; end; end = (end - 1) / 64 * 64) {
        guint64 below = set[(end - 1) / 64] << (63 - (end - 1) % 64);
        if (below) {
            *column = end - 1 - (guint)__builtin_clzll(below);
            return true;
        }
    }
    return false;
}
