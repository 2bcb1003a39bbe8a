/* The regular expressions that a column's values follow. */
#pragma once

#include "dictionary.h"
#include "profile.h"
#include "shape.h"

typedef struct {
    guint most;            /* patterns, the catch-all among them; at least 1 */
    guint64 max_uncovered; /* rows that may be left to the catch-all */
    bool has_empty;        /* some value is the empty text */
    /* NULL for a profile's own patterns, which count every row. With one, the list ends once it
     * covers enough, and has the catch-all only if there is room. */
    const Vocabulary *vocabulary;
} PatternRules;

/* Appends Patterns. `rows` are those that are not null. */
void patterns_list(GArray *patterns, const Dictionary *dictionary, guint64 rows,
                   const PatternRules *rules);

/* A profile's own. Needs the typing, and the misfit and empty counts. */
void patterns_find(ColumnProfile *profile, const Dictionary *dictionary, guint64 rows);
