/* A column's lengths in characters, its case, and its empty, blank, padded and garbled values. */
#pragma once

#include "dictionary.h"
#include "profile.h"

void lengths_measure(ColumnProfile *profile, const Dictionary *dictionary);

/* Appends the LengthCounts as SSIS has them: in UTF-16 units, and less the spaces at these ends. */
void lengths_list_trimmed(GArray *lengths, const Dictionary *dictionary, bool trims_start,
                          bool trims_end);
