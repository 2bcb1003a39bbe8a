/* The distribution of a column of numbers, dates or times: its percentiles, outliers, histogram,
 * extreme values, sum and moments. */
#pragma once

#include "profile.h"
#include "sorted_values.h"

/* Fills in those statistics and lists of the column. `sorted` must not be empty. */
void distribution_measure(ColumnProfile *column, const SortedValues *sorted);

/* The entries of a SortedValues from `start` up to `end`, which is not included. */
typedef struct {
    gsize start;
    gsize end;
} SortedRange;

/* Returns the entries that are not outliers. `sorted` must not be empty. */
SortedRange distribution_without_outliers(const SortedValues *sorted);
