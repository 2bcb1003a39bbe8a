/* Groups a column's spellings into values, and finds their count, extremes and commonest. */
#pragma once

#include "sorted_values.h"

/* Which spellings are one value. Start from {.map.budget = ...}. */
typedef struct {
    Region map; /* by code, the code that stands for its value; empty while each is its own */
} Classes;

static inline guint32 classes_get(const Classes *classes, guint32 code)
{
    return classes->map.data ? ((const guint32 *)classes->map.data)[code] : code;
}

/* Counts the reading's blanks and placeholders as null from here on, in the tally too. */
void distinct_merge_nulls(ColumnProfile *profile, Classes *classes, Tally *tally,
                          const Reading *reading);

/* `reading` is NULL for text, and `line` for any type without one. The points get used up. */
void distinct_measure(ColumnProfile *profile, Classes *classes, const Tally *tally,
                      const Line *line, Reading *reading, Comparison comparison, guint64 row_count);
