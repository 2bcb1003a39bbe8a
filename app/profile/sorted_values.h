/* A column's numbers, moments or booleans in order, on one line.
 *
 * Keys stand in for values wherever all of them are visited. Figures that must be exact (extremes,
 * quantiles, fences, bin edges) are worked out on the few values that they involve, as decimals. */
#pragma once

#include "parsed_column.h"

typedef struct {
    const ParsedColumn *reading;
    const SortEntry *points; /* the finite ones, ascending */
    gsize count;
    guint64 rows;
    int scale; /* keys are values times 10^scale, give or take one offset */
    char *sum; /* of the numbers; the caller frees it */
} SortedValues;

/* Sorts the reading's points, infinities included, and borrows the finite ones. */
SortedValues sorted_values_arrange(ParsedColumn *reading);

/* Whether two of the reading's points are one value. */
bool sorted_values_same_value(const ParsedColumn *reading, SortEntry a, SortEntry b);

/* The exact value of a point, as a decimal; for a moment, its ticks. */
char *sorted_values_value(const SortedValues *line, gsize index);

/* A decimal on this line as users see it: a moment becomes ISO text. */
char *sorted_values_spell(const SortedValues *line, const char *decimal);

/* The count of points below the decimal, or with `or_equal` not above it. */
gsize sorted_values_rank(const SortedValues *line, const char *decimal, bool or_equal);

/* The rows of the points from `start` up to, but without, `end`. */
guint64 sorted_values_rows(const SortedValues *line, gsize start, gsize end);
