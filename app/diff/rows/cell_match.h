/* When a cell of one load equals a cell of another. */
#pragma once

#include "row_diff.h"

/* Whether the same spelling is sure to mean the same on both sides. */
bool pair_reads_alike(const ColumnPair *pair);

/* A form that equal cells share, whichever side they are from; its bytes are NULL for a null. It
 * may lie in `room`. */
Text cell_common_form(const RowDiff *diff, guint column, int side, Cell cell, GString *room);

/* With the tolerance. `rooms` are two. */
bool cells_match(const RowDiff *diff, guint column, Cell old, Cell new, GString *const *rooms);

/* Orders two common forms: null first, and numbers by their size. */
int cell_compare_forms(const RowDiff *diff, guint column, Text a, Text b);
