/* Exact arithmetic on numbers of any size. A "decimal" here is a finite number's canonical text.
 * All that a profile needs (sums, ranges, interpolated quantiles, fences) is a sum of whole
 * multiples, so that operation is the one made fast. */
#pragma once

#include "number.h"

/* Start from {0}. The weights that go into one sum must total less than 2^36. */
typedef struct {
    gint64 *places; /* a running total for each power of ten; carrying waits until the end */
    int lowest;     /* the power of places[0] */
    int count;
} DecimalSum;

void decimal_sum_add(DecimalSum *sum, const Number *number, gint64 weight);

/* Adds `value` times 10^exponent. */
void decimal_sum_add_integer(DecimalSum *sum, __int128 value, int exponent);

/* Returns the sum times 10^exponent, and empties it. */
char *decimal_sum_finish(DecimalSum *sum, int exponent);

/* Parses a decimal. The number borrows its digits. */
Number decimal_number(const char *decimal);

/* `value` times 10^exponent. */
char *decimal_from_integer(gint64 value, int exponent);

/* (a * a_weight + b * b_weight) * 10^exponent. */
char *decimal_mix(const char *a, gint64 a_weight, const char *b, gint64 b_weight, int exponent);

typedef enum {
    ROUND_HALF_AWAY, /* to the nearest, and a half away from zero */
    ROUND_FLOOR,
    ROUND_CEILING,
    ROUND_TOWARD_ZERO,
} Rounding;

/* Whether rounding goes to the next multiple away from zero, given what it cuts off. */
bool rounding_goes_outward(Rounding rounding, bool is_negative, bool cuts_any, bool cuts_half);

/* Rounds to a multiple of 10^exponent. */
char *decimal_round(const char *decimal, int exponent, Rounding rounding);

int decimal_compare(const char *a, const char *b);
char *decimal_multiply(const char *a, const char *b);

enum {
    QUOTIENT_DIGITS = 38
};

/* A quotient is exact if its digits end, and otherwise rounded to QUOTIENT_DIGITS significant
 * digits. A remainder has the sign of the dividend. The divisor must not be zero. */
char *decimal_divide(const char *dividend, const char *divisor);
char *decimal_remainder(const char *dividend, const char *divisor);

/* Returns NULL for text that is not a finite number, or that has a unit. The decimal mark is a
 * point. */
char *decimal_from_text(Text text);
