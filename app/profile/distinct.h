/* Groups a column's spellings into values, and finds their count, extremes and commonest. */
#pragma once

#include "sorted_values.h"

/* Which spellings are one value. Start from {.map.budget = ...}. */
typedef struct {
    Buffer map; /* by code, the code that stands for its value; empty while each is its own */
} CanonicalCodes;

static inline guint32 canonical_code(const CanonicalCodes *classes, guint32 code)
{
    return classes->map.data ? ((const guint32 *)classes->map.data)[code] : code;
}

/* Counts the reading's blanks and placeholders as null from here on, in the tally too. */
void distinct_merge_nulls(ColumnProfile *profile, CanonicalCodes *classes, Dictionary *dictionary,
                          const ParsedColumn *reading);

/* `reading` is NULL for text, and `line` for any type without one. The points get used up. */
void distinct_measure(ColumnProfile *profile, CanonicalCodes *classes, const Dictionary *dictionary,
                      const SortedValues *line, ParsedColumn *reading, Comparison comparison,
                      guint64 row_count);
