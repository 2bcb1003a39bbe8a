/* One source made of some of the rows of stored snapshots, one after another. */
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
} Strand;

Source *splice_open(const char *const *names, const Strand *strands, guint count);

/* Must come before reading, and in a transaction of each strand's workbench that lasts as long. */
bool splice_begin(Source *splice, GError **error);
