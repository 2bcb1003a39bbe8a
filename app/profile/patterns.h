/* Finds the regular expressions that a column's values match. */
#pragma once

#include "dictionary.h"
#include "profile.h"
#include "shape.h"

typedef struct {
    guint max_patterns;    /* the number of patterns at most, including the catch-all; at least 1 */
    guint64 max_uncovered; /* rows that may be left to the catch-all */
    bool has_empty;        /* some value is the empty text */
    /* NULL for the patterns of a profile, which count every row. With a vocabulary, the list ends
     * once it covers enough rows, and gets the catch-all only if it is not full. */
    const Vocabulary *vocabulary;
} PatternRules;

/* Appends Pattern structs. `rows` is the number of rows that are not null. */
void patterns_list(GArray *patterns, const Dictionary *dictionary, guint64 rows,
                   const PatternRules *rules);

/* Finds the patterns of a profile. Its type, and its counts of invalid and empty values, must be
 * set. */
void patterns_find(ColumnProfile *profile, const Dictionary *dictionary, guint64 rows);
