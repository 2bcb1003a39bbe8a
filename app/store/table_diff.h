/* Comparing the stored rows of two frames, which may be of different workbenches. */
#pragma once

#include "diff/rows/row_diff.h"
#include "loaded_table.h"

/* Each as its profile read it. Either place may be NO_COLUMN. */
ColumnPair table_diff_pair(LoadedTable *const tables[SIDE_COUNT], int old, int new);

/* The caller fills the first part of `diff`. */
bool table_diff_run(LoadedTable *const tables[SIDE_COUNT], RowDiff diff, RowCounts *counts,
                    GError **error);
