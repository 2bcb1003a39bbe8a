/* Counts exactly how many rows repeat an earlier row. It is the fast path of table/groups.h for
 * when only the count is needed, and lies here because the profiler needs it too. */
#pragma once

#include "codes.h"
#include "distinct.h"

typedef struct {
    const Codes *codes;
    const CanonicalCodes *canonical;
} CodedColumn;

/* There must be at least one column. The array is reordered. */
guint64 duplicates_count(CodedColumn *columns, guint column_count, gsize row_count, guint threads,
                         Budget *budget);
