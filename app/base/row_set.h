/* A set of a table's rows, with one bit for each row. Rows count from 0 here, and from 1 for users.
 */
#pragma once

#include "budget.h"

typedef struct {
    gsize row_count; /* of the table */
    guint64 words[];
} RowSet;

/* The size of `words` in bytes. */
static inline gsize row_set_size(gsize row_count)
{
    return (row_count + 63) / 64 * sizeof(guint64);
}

/* These return an empty set and a set of all rows. Every set is freed with g_free. */
RowSet *row_set_new(gsize row_count);
RowSet *row_set_new_full(gsize row_count);

/* Adds the row if `is_in` is true. It never removes one. */
static inline void row_set_put(RowSet *set, gsize row, bool is_in)
{
    set->words[row / 64] |= (guint64)is_in << row % 64;
}

static inline bool row_set_has(const RowSet *set, gsize row)
{
    return set->words[row / 64] >> row % 64 & 1;
}

/* The first row in the set from `row` on, or else the count of rows. */
static inline gsize row_set_next(const RowSet *set, gsize row)
{
    for (; row < set->row_count; row = (row / 64 + 1) * 64)
        if (set->words[row / 64] >> row % 64)
            return row + (gsize)__builtin_ctzll(set->words[row / 64] >> row % 64);
    return set->row_count;
}

/* The last row in the set before `row`, or else 0. */
static inline gsize row_set_previous(const RowSet *set, gsize row)
{
    for (; row--; row -= row % 64)
        if (set->words[row / 64] << (63 - row % 64))
            return row - (gsize)__builtin_clzll(set->words[row / 64] << (63 - row % 64));
    return 0;
}

/* Loops over the rows in the set. It is two nested loops, so `break` does not leave it. */
#define FOR_EACH_ROW(row, set) FOR_EACH_ROW_WITH(row, set, (void)0)

/* Loops over the rows in the set, and trims the budget as it goes. */
#define FOR_EACH_ROW_TRIMMING(row, set, budget)                                                    \
    FOR_EACH_ROW_WITH(row, set, budget_trim_at(budget, base_))

#define FOR_EACH_ROW_WITH(row, set, after_word)                                                    \
    for (gsize base_ = 0, (row) = 0; base_ < (set)->row_count; base_ += 64, after_word)            \
        for (guint64 rest_ = (set)->words[base_ / 64];                                             \
             rest_ && ((row) = base_ + (gsize)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

gsize row_set_count(const RowSet *set);

typedef enum {
    SET_INTERSECT,
    SET_UNION,
    SET_SUBTRACT,
} SetOperation;

/* Stores the result in `first`. */
void row_set_apply(RowSet *first, SetOperation operation, const RowSet *second);
RowSet *row_set_copy(const RowSet *set);

/* Returns the rows in the set, ascending. */
guint32 *row_set_list(const RowSet *set);
