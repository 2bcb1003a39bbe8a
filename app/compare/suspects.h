/* The rows whose fingerprints found no twin, which have to be looked at cell by cell. */
#pragma once

#include "engine/region.h"
#include "row_diff.h"

/* The suspects of one key: the old rows and then the new, from `first` on in the list. */
typedef struct {
    guint32 first;
    guint32 counts[SIDES];
} Case;

typedef struct {
    Region rows; /* of guint32, from 0 */
    gsize row_count;
    Region cases;
    gsize case_count;
} Suspects;

/* Fetches them, as many at a time as fit in `room` bytes, and adds their fates to the counts. */
bool suspects_examine(const RowDiff *diff, const Suspects *suspects, gsize room, RowCounts *counts,
                      GError **error);
