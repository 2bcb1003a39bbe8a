/* Finds the first few rows behind every entry of one of a profile's lists, in one pass. */
#pragma once

#include "table.h"

/* What the list holds. */
typedef enum {
    SAMPLE_VALUES, /* as canonical text, or as raw text if they are invalid */
    SAMPLE_RAW_TEXTS,
    SAMPLE_LENGTHS,
    SAMPLE_PATTERNS,
    SAMPLE_BINS,
} SampleKind;

/* Indexed by SampleKind, and ended by NULL. */
extern const char *const SAMPLE_KIND_NAMES[];

typedef struct {
    SampleKind kind;
    guint count;
    const Text *entries; /* as in the profile, and in its order; for bins, their low edges */
    const guint *wanted; /* how many rows for each entry; the pass ends when all have them */
} SampleRequest;

/* Returns a GArray of guint32 rows for each entry. The column must be loaded. */
GPtrArray *sample_rows_find(const LoadedTable *table, guint column, const SampleRequest *request,
                            GError **error);
