/* Sets of columns as arrays of bits. All sets of one table use the same count of `words`. */
#pragma once

#include "table/groups.h"

/* Large enough for any set, with one more bit after the last column. */
typedef guint64 ColumnSet[CODED_TABLE_MAX_COLUMNS / 64 + 1];

static inline bool column_set_has(const guint64 *set, guint column)
{
    return set[column / 64] >> column % 64 & 1;
}

static inline void column_set_add(guint64 *set, guint column)
{
    set[column / 64] |= (guint64)1 << column % 64;
}

static inline void column_set_remove(guint64 *set, guint column)
{
    set[column / 64] &= ~((guint64)1 << column % 64);
}

static inline void column_set_copy(guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        set[w] = other[w];
}

static inline void column_set_intersect(guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        set[w] &= other[w];
}

static inline void column_set_subtract(guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        set[w] &= ~other[w];
}

static inline bool column_set_is_subset(const guint64 *set, const guint64 *other, guint words)
{
    for (guint w = 0; w < words; w++)
        if (set[w] & ~other[w])
            return false;
    return true;
}

static inline guint column_set_count_shared(const guint64 *set, const guint64 *other, guint words)
{
    guint count = 0;
    for (guint w = 0; w < words; w++)
        count += (guint)__builtin_popcountll(set[w] & other[w]);
    return count;
}

static inline guint column_set_count(const guint64 *set, guint words)
{
    return column_set_count_shared(set, set, words);
}

/* Moves `*column` down to the next member below it. Returns false if there is none. */
static inline bool column_set_previous(const guint64 *set, guint *column)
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
