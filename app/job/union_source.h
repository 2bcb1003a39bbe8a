/* A source that gives chosen rows of several stored snapshots, one snapshot after another. */
#pragma once

#include "base/row_set.h"
#include "store/snapshot.h"

typedef struct {
    Sql *sql;
    const Snapshot *snapshot; /* whose columns are matched by name; others are null */
    const RowSet *rows;       /* NULL for all */
    /* Changes the batch's last row, which is `row` of the snapshot. May be NULL. */
    void (*amend)(void *context, Batch *batch, gsize row);
    void *context;
} UnionInput;

Source *union_source_open(const char *const *names, const UnionInput *inputs, guint count);

/* Call this before reading. Each input's workbench must be in a transaction until the reading ends.
 */
bool union_source_begin(Source *united, GError **error);
