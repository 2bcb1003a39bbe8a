/* Finds a last row that may hold totals. Whether it does depends on the sums, which come later. */
#pragma once

#include "record.h"

typedef enum {
    TOTALS_LABELLED,
    TOTALS_BARE,      /* numbers alone, which could hardly be the sums by chance */
    TOTALS_AMBIGUOUS, /* numbers alone, which could well be */
} TotalsKind;

typedef struct {
    const Record *row; /* NULL if there is none */
    TotalsKind kind;
} Totals;

/* `records` are the last of a file. Those up to `header_line` are no rows of the table. */
Totals totals_find(const GPtrArray *records, guint width, guint64 header_line);
