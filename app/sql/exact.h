/* Exact numbers inside SQLite, which has only 64-bit integers and doubles. Every number has just
 * one representation, so SQLite's own equality, grouping and indexes are right for all of them:
 *
 *   INTEGER  a whole number that fits, however it was written: 50 and 50.00 alike
 *   REAL     a fraction of up to 15 digits and 18 places, as the nearest double
 *   TEXT     any other number, in canonical form. Such a number is called long.
 *
 * Other text among numbers is an invalid value. Any other double is a float, and arithmetic with
 * one gives a float. SQLite orders the first two forms correctly. Long numbers need keys. */
#pragma once

#include "values/decimal.h"

#include <sqlite3.h>

typedef enum {
    EXACT_SCALED, /* `digits` / 10^`scale`, which serves nearly all numbers without allocation */
    EXACT_DECIMAL,
    EXACT_FLOAT,
} ExactForm;

/* {0} is zero. */
typedef struct {
    __int128 digits;
    int scale;
    ExactForm form;
    union {
        char *decimal;
        double real;
    };
} Exact;

static inline void exact_clear(Exact *number)
{
    if (number->form == EXACT_DECIMAL)
        g_free(number->decimal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exact, exact_clear)

/* These initialize a number. exact_from_value returns false for a null or an invalid value.
 * exact_from_text accepts what SQL accepts as a number, and an exponent makes it a float. */
bool exact_from_value(Exact *number, sqlite3_value *value);
bool exact_from_text(Exact *number, Text text);
void exact_from_number(Exact *number, const Number *finite);

/* Returns -1, 0 or 1. */
static inline int exact_sign(const Exact *number)
{
    if (number->form == EXACT_SCALED)
        return (number->digits > 0) - (number->digits < 0);
    if (number->form == EXACT_FLOAT)
        return (number->real > 0) - (number->real < 0);
    return *number->decimal == '-' ? -1 : 1;
}

void exact_to_result(const Exact *number, sqlite3_context *context);
bool exact_is_long(const Exact *number);

/* The nearest double. */
double exact_to_double(const Exact *number);
void exact_make_float(Exact *number);

/* Appends canonical text, with no exponent. A float gets the fewest digits that identify it. */
void exact_append(GString *out, const Exact *number);

typedef enum {
    EXACT_DONE,
    EXACT_UNDEFINED, /* as for a division by zero */
    EXACT_TOO_LONG,  /* to compute in reasonable time */
} ExactOutcome;

/* Leaves the result in `left`. The symbol is one of + - * / %. */
ExactOutcome exact_apply(Exact *left, char symbol, const Exact *right);

/* Returns -1, 0 or 1. */
int exact_compare(const Exact *a, const Exact *b);

/* Rounds to this many places after the point, or before it if `places` is negative. A finite float
 * becomes exact. */
void exact_round(Exact *number, gint64 places, Rounding rounding);

/* Appends a key, which memcmp orders like the number. Its first byte is below 0x80. */
void exact_append_key(GString *out, const Exact *number);

/* Returns false if the bytes are not such a key. */
bool exact_from_key(Exact *number, Text key);
