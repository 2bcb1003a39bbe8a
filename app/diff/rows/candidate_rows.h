/* The rows whose fingerprints found no twin, which have to be looked at cell by cell. */
#pragma once

#include "base/buffer.h"
#include "row_diff.h"

/* The suspects of one key. */
typedef struct {
    guint32 counts[SIDE_COUNT];
    guint32 rows[]; /* from 0: the old ones, and then the new */
} Case;

/* Start from {.cases.budget = ...}. */
typedef struct {
    Buffer cases; /* end to end */
    gsize size;   /* of those, in bytes */
    gsize case_count;
} Suspects;

/* For the caller to fill with its rows. */
Case *suspects_add(Suspects *suspects, const guint32 counts[SIDE_COUNT]);

/* Fetches them, as many at a time as fit in memory, and adds their fates to the counts. It may
 * reorder and drop cases. */
bool suspects_examine(const RowDiff *diff, Suspects *suspects, RowCounts *counts, GError **error);
