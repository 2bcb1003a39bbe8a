/* Counts the rows that repeat an earlier row, exactly, from the columns' codes. */
#pragma once

#include "codes.h"
#include "distinct.h"

typedef struct {
    const Codes *codes;
    const CanonicalCodes *classes;
} CodedColumn;

/* Reorders `columns`. */
guint64 duplicates_count(CodedColumn *columns, guint column_count, gsize row_count, guint threads,
                         Budget *budget);
