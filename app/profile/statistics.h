/* Percentiles, outliers, sum and moments of the values on a line. */
#pragma once

#include "sorted_values.h"

/* The line must hold at least one number or moment. */
Statistics *statistics_measure(const SortedValues *line);

/* Points from `start` up to, but without, `end`. */
typedef struct {
    gsize start;
    gsize end;
} Span;

/* The points that are no outliers, on such a line. */
Span statistics_find_usual(const SortedValues *line);
