/* A column's numbers, moments or booleans in order, on one line.
 *
 * Keys stand in for values wherever all of them are visited. Figures that must be exact (extremes,
 * quantiles, fences, bin edges) are worked out on the few values that they involve, as decimals. */
#pragma once

#include "parsed_column.h"

typedef struct {
    const Reading *reading;
    const Point *points; /* the finite ones, ascending */
    gsize count;
    guint64 rows;
    int scale; /* keys are values times 10^scale, give or take one offset */
    char *sum; /* of the numbers; the caller frees it */
} Line;

/* Sorts the reading's points, infinities included, and borrows the finite ones. */
Line line_arrange(Reading *reading);

/* Whether two of the reading's points are one value. */
bool line_same_value(const Reading *reading, Point a, Point b);

/* The exact value of a point, as a decimal; for a moment, its ticks. */
char *line_value(const Line *line, gsize index);

/* A decimal on this line as users see it: a moment becomes ISO text. */
char *line_spell(const Line *line, const char *decimal);

/* The count of points below the decimal, or with `or_equal` not above it. */
gsize line_rank(const Line *line, const char *decimal, bool or_equal);

/* The rows of the points from `start` up to, but without, `end`. */
guint64 line_rows(const Line *line, gsize start, gsize end);
