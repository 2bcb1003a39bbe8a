/* Bins with round edges: 1, 2 or 5 times a power of ten, or whole units of the calendar. */
#pragma once

#include "sorted_values.h"

enum {
    MAX_BINS = 24
};

/* Appends Bins from the least value to the greatest. The line must not be empty. */
void histogram_fill(GArray *bins, const SortedValues *line);
