/* Comparing two loads row by row. */
#pragma once

#include "diff/rows/row_diff.h"
#include "store/profile_diff.h"

typedef struct {
    const char *key;       /* columns with commas between them, or "auto" */
    const char *tolerance; /* like "0.01" or "0.5%"; or NULL */
    guint64 max_reported;
    /* Before the first difference, it hears the names of the columns: the key's come first. */
    void (*on_columns)(void *listener, const char *const *names, guint key_count);
    void (*on_difference)(void *listener, const RowDifference *difference);
    void *listener;
} KeyedRequest;

typedef struct {
    GStrv key;
    RowCounts counts; /* without the changed cells, which are among the changes */
} KeyedResult;

/* Adds to `changes`. The caller frees the result's key. */
bool keyed_diff(const Session *session, const Snapshot *before, const Snapshot *after,
                const DiffSettings *terms, const KeyedRequest *request, KeyedResult *result,
                GPtrArray *changes, GError **error);
