/* The statistics of a column's raw text: its lengths, its case, its spaces and any mojibake. */
#pragma once

#include "dictionary.h"
#include "profile.h"

/* Fills in those statistics and the list of lengths. The column's type must be set. */
void lengths_measure(ColumnProfile *column, const Dictionary *dictionary);

/* Appends LengthCounts as SSIS measures them: in UTF-16 units, and optionally without leading or
 * trailing spaces. */
void lengths_list_trimmed(GArray *lengths, const Dictionary *dictionary, bool trims_start,
                          bool trims_end);
