/* Reading the rows of both sides of a comparison, one side to a thread. */
#pragma once

#include "row_diff.h"

/* `numbers` are those of the batch's rows in their table, from 0. */
typedef void (*RowVisit)(void *context, int side, const Batch *batch, const guint32 *numbers);

/* A side's `rows` are NULL for all. */
bool row_scan(const RowDiff *diff, const RowSet *const rows[SIDE_COUNT], RowVisit visit,
              void *context, GError **error);

static inline Cell row_scan_cell(const Batch *batch, int place, gsize row)
{
    return place == NO_COLUMN ? (Cell){0} : batch_column(batch, (guint)place)[row];
}
