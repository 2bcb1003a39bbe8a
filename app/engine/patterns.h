/* The regular expressions that a column's values follow. */
#pragma once

#include "profile.h"
#include "tally.h"

/* `rows` are those that are not null. Needs the typing, and the misfit and empty counts. */
void patterns_find(ColumnProfile *profile, const Tally *tally, guint64 rows);
