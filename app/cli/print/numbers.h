/* Figures as people like to read them, and small charts. Each macro's text lasts to the end of the
 * enclosing block. */
#pragma once

#include "base/display.h"
#include "store/sql.h"

/* A double to a few digits, or ISO text as it is; "" for a null. */
#define FIGURE_TEXT(value) (format_figure((char[FIGURE_SIZE]){0}, (value)))
const char *format_figure(char *buffer, sqlite3_value *value);

/* A bar of up to `width` columns, for `count` out of `most`. */
#define BAR_TEXT(count, most, width) (format_bar((char[FIGURE_SIZE]){0}, (count), (most), (width)))
const char *format_bar(char *buffer, guint64 count, guint64 most, int width);

/* A column for each height, of which `most` fills the line. Anything above zero shows. */
#define COLUMNS_TEXT(heights, count, most)                                                         \
    (format_columns((char[FIGURE_SIZE]){0}, (heights), (count), (most)))
const char *format_columns(char *buffer, const double *heights, guint count, double most);

/* A column for each row's `count`, neighbours added up as far as it takes to fit `width`. */
#define SPARKLINE_TEXT(rows, width) (format_sparkline((char[FIGURE_SIZE]){0}, (rows), (width)))
const char *format_sparkline(char *buffer, const Rows *rows, guint width);

/* Like format_value, for a value of a row of assay_columns, whose floats get their exponent back.
 */
char *format_value_of(Row column, Text value, int width);
