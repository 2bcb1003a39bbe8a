/* Tells a row of totals at the end of a table from a row of data. */
#pragma once

#include "dictionary_builder.h"

/* Whether the numbers from `first_row` on add up to `total`, as far as it has digits. */
bool total_is_sum(DictionaryBuilder *builder, gsize first_row, Text total);
