/* Makes two profiles of a column comparable, when one or both were imported from SSIS.
 *
 * Such a profile lacks many statistics. It also has the server's type and collation, whereas the
 * profile of a file has the type that the values suggest. */
#pragma once

#include "profile/profile.h"

/* Changes two shallow copies of columns. Missing statistics are estimated so that they claim no
 * change, and equal values get the same text. Each copy gets a new list of values, which the caller
 * must clear. */
void imported_columns_normalize(ColumnProfile *before, ColumnProfile *after);

/* Returns whether both columns have lengths that were measured in the same way. */
bool imported_columns_have_comparable_lengths(const ColumnProfile *a, const ColumnProfile *b);
