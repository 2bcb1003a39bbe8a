/* Makes two profiles of a column comparable, when one or both were imported from SSIS.
 *
 * Such a profile lacks many statistics. It also has the server's type and collation, whereas the
 * profile of a file has the type that the values suggest. */
#pragma once

#include "profile/profile.h"

/* Copies of the two columns. They own their lists of values, and borrow everything else. */
typedef struct {
    ColumnProfile before, after;
} NormalizedColumns;

/* In the copies, missing statistics are estimated so that they claim no change, and equal values
 * have the same text. */
void imported_columns_normalize(NormalizedColumns *normalized, const ColumnProfile *before,
                                const ColumnProfile *after);
void imported_columns_clear(NormalizedColumns *normalized);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NormalizedColumns, imported_columns_clear)

/* Returns whether both columns have lengths that were measured in the same way. */
bool imported_columns_have_comparable_lengths(const ColumnProfile *a, const ColumnProfile *b);
