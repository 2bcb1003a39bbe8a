/* The functions that translated SQL calls. All give null for null. None quotes a value of the data
 * in an error, since errors are stored with findings.
 *
 *   assay_read(cell, how)          a stored cell's number, or its text if it is invalid
 *   assay_number(x)                the number in a text, or else x
 *   assay_cast_number(x, name)     like SQLite's CAST, for which '12abc' is 12, but exact
 *   assay_valid(x, ValueType)      x if it is a value of that type, or else null
 *   assay_short(x)                 x if SQLite holds it as a number, or else null
 *   assay_double(x)                the nearest double to a number, or else x
 *   assay_text(x)                  a number's canonical text, or else x
 *   assay_temporal(x, SqlKind, use, name)   a date or time in that kind's format, or else x
 *
 * These give null for an invalid value, or leave it out:
 *
 *   assay_calculate(steps, x...)   runs a program in postfix form: 'eef*+' is a + b * c.
 *                                  Each e takes the next x as exact, and each f as a float.
 *   assay_abs(x), assay_round(x, places, Rounding), assay_compare(a, b)
 *   assay_least(x...), assay_greatest(x...)
 *   assay_sum(x), assay_total(x), assay_avg(x)
 *   assay_key(x)                   a blob that orders as the number does
 *
 * assay_sort_key(x) is like assay_key, but puts text and blobs after all numbers. assay_unkey(key)
 * gives the value back.
 *
 * These take a value of a text column and its name, and fail where the result would mislead:
 *
 *   assay_text_as_number(x, name, use)
 *   assay_text_beside_numbers(x, name, numbers)   `numbers` is like ' 1 2.5 '
 *   assay_text_beside_date(x, name, use)
 *   assay_ordered_with_text(other, x, name)       gives `other` */
#pragma once

#include "profile/parsed_column.h"
#include "value.h"

/* What a value is used for. */
typedef enum {
    USE_UNCHECKED,
    USE_EQUALITY,
    USE_ORDERING,
    USE_ARITHMETIC,
    USE_TRUTH,
    USE_JOIN, /* a whole column is converted, even the rows that WHERE leaves out */
    USE_CAST,
    USE_DATE_FUNCTION,
} ValueUse;

enum {
    MAX_CALCULATED_OPERANDS = 100 /* SQLite allows a function 127 arguments */
};

void runtime_register(sqlite3 *db);

/* Returns the `how` argument of assay_read. For a type that is not a number, assay_read takes every
 * cell that is not null to be invalid. */
gint64 runtime_how_to_read(const ParseSpec *spec);

/* Whether assay_valid would keep the value. */
bool runtime_is_of_type(sqlite3_value *value, ValueType type);

/* Returns the message for a text column that cannot be used in this way. For text that SQL has
 * computed, `name` is that SQL in parentheses. */
char *runtime_explain_text(const char *name, ValueUse use);
