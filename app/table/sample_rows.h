/* The first few rows behind every entry of one of a column's lists, found in one pass. */
#pragma once

#include "store/loaded_table.h"

typedef enum {
    SAMPLE_VALUES, /* as canonical text; a misfit as it is spelled */
    SAMPLE_RAW_TEXTS,
    SAMPLE_LENGTHS,
    SAMPLE_PATTERNS,
    SAMPLE_BINS,
} SampleKind;

/* Indexed by the above, and ended by NULL. */
extern const char *const SAMPLE_KIND_NAMES[];

typedef struct {
    SampleKind kind;
    guint count;
    const Text *entries; /* as in the profile, and in its order; for bins, their low edges */
    const guint *wanted; /* by entry, how many rows; the pass ends when all have them */
} SampleRequest;

/* By entry, a GArray of guint32 rows. The column must be loaded. */
GPtrArray *sample_rows_find(const LoadedTable *table, guint column, const SampleRequest *listing,
                            GError **error);
