/* Small charts of numbers, drawn with Unicode blocks. A count above zero always shows. Each macro's
 * text lasts to the end of the enclosing block. */
#pragma once

#include "base/display.h"

#include <math.h>

/* A horizontal bar for `count`. It is `width` characters long if the count is `max`. */
#define BAR_TEXT(count, max, width)                                                                \
    (format_bar((char[NUMBER_TEXT_SIZE]){0}, (count), (max), (width)))
const char *format_bar(char *buffer, guint64 count, guint64 max, int width);

/* A sparkline with one character for each height. A height of `max` fills the line. */
#define COLUMNS_TEXT(heights, count, max)                                                          \
    (format_columns((char[NUMBER_TEXT_SIZE]){0}, (heights), (count), (max)))
const char *format_columns(char *buffer, const double *heights, guint count, double max);
