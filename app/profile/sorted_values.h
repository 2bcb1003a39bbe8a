/* The numbers, dates, times or booleans of a column in ascending order.
 *
 * Code that visits all values uses their keys. Statistics that must be exact, such as extremes,
 * percentiles and bin edges, involve only a few values and are computed on their decimal text. */
#pragma once

#include "parsed_column.h"

typedef struct {
    const ParsedColumn *parsed;
    const ParsedValue *values; /* the finite values, ascending */
    gsize count;
    guint64 rows;
    int scale; /* a key is its value times 10^scale, less an offset that all keys have in common */
} SortedValues;

/* Sorts the values of the parsed column, including infinities. The result borrows the finite ones.
 * It is {0} if `parsed` is NULL, or its type is not ordered. */
SortedValues sorted_values_sort(ParsedColumn *parsed);

/* Whether two of the column's entries have the same value, as 1.5 and 1.50 do. */
bool sorted_values_same_value(const ParsedColumn *parsed, ParsedValue a, ParsedValue b);

/* Returns the exact value at an index as a decimal. For a date or time, that is its ticks. */
char *sorted_values_value(const SortedValues *sorted, gsize index);

/* Converts such a decimal to the text that users see. A date or time becomes ISO text. */
char *sorted_values_format(const SortedValues *sorted, const char *decimal);

/* Counts the entries below the decimal. With `or_equal`, it also counts those equal to it. */
gsize sorted_values_rank(const SortedValues *sorted, const char *decimal, bool or_equal);

/* Counts the rows of the entries from `start` up to, but not including, `end`. */
guint64 sorted_values_rows(const SortedValues *sorted, gsize start, gsize end);
