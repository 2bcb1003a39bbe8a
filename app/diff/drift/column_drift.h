#pragma once

#include "change.h"
#include "portrait.h"

/* How the share that `before` is of `before_rows` became that of `after`. NULL if it stayed. */
Change *drift_of_share(Judge *judge, ChangeKind kind, const char *noun, double before,
                       double before_rows, double after, double after_rows);

/* Adds all that differs between two loads of a column. Without `has_values`, only counts and forms.
 */
void drift_of_column(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after,
                     bool has_values);
