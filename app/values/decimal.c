#include "decimal.h"

enum {
    CARRY_PLACES = 20, /* extra places above the highest, for what carries out of it */
    GROUP_DIGITS = 6,  /* a place takes this many digits of a short number at once */
    GROUP = 1000000,
};

/* Makes sure that the sum has the places from `lowest` up to, but not including, `highest`. */
static void ensure_places(DecimalSum *sum, int lowest, int highest)
{
    if (sum->places) {
        if (lowest >= sum->lowest && highest <= sum->lowest + sum->count)
            return;
        highest = MAX(highest, sum->lowest + sum->count);
        lowest = MIN(lowest, sum->lowest);
    }
    gint64 *places = g_new0(gint64, highest - lowest + CARRY_PLACES);
    if (sum->places)
        memcpy(places + (sum->lowest - lowest), sum->places, sizeof *places * (gsize)sum->count);
    g_free(sum->places);
    *sum = (DecimalSum){places, lowest, highest - lowest};
}

static void add_digits(DecimalSum *sum, const Number *number, gint64 weight)
{
    int highest = number->exponent + number->digit_count;
    ensure_places(sum, number->exponent, highest);
    gint64 *place = sum->places + (highest - sum->lowest);
    gint64 factor = number->is_negative ? -weight : weight;
    for (const char *at = number->digits.bytes; at < text_end(number->digits); at++)
        if (is_digit(*at))
            *--place += (*at - '0') * factor;
}

void decimal_sum_add(DecimalSum *sum, const Number *number, gint64 weight)
{
    if (!number_is_short(number)) {
        add_digits(sum, number, weight);
        return;
    }
    ensure_places(sum, number->exponent, number->exponent + NUMBER_INT64_DIGITS);
    gint64 *places = sum->places + (number->exponent - sum->lowest);
    gint64 factor = number->is_negative ? -weight : weight;
    gint64 rest = (gint64)number->coefficient;
    for (int place = 0; place < NUMBER_INT64_DIGITS; place += GROUP_DIGITS, rest /= GROUP)
        places[place] += rest % GROUP * factor;
}

void decimal_sum_add_integer(DecimalSum *sum, __int128 value, int exponent)
{
    for (; value; value /= GROUP, exponent += GROUP_DIGITS) {
        ensure_places(sum, exponent, exponent + 1);
        sum->places[exponent - sum->lowest] += (gint64)(value % GROUP);
    }
}

/* Writes the digits of `sign` times the sum, highest first. Fails if that is negative. */
static bool carry_into(char *digits, int length, const DecimalSum *sum, int sign)
{
    gint64 carry = 0;
    for (int i = 0; i < length; i++) {
        gint64 total = sum->places[i] * sign + carry;
        gint64 digit = (total % 10 + 10) % 10;
        digits[length - 1 - i] = (char)('0' + digit);
        carry = (total - digit) / 10;
    }
    return carry == 0;
}

char *decimal_sum_finish(DecimalSum *sum, int exponent)
{
    if (!sum->places)
        return g_strdup("0");
    int length = sum->count + CARRY_PLACES;
    g_autofree char *digits = g_malloc0((gsize)length + 1);
    bool is_negative = !carry_into(digits, length, sum, 1);
    if (is_negative)
        carry_into(digits, length, sum, -1);

    Number number = decimal_number(digits);
    number.is_negative = is_negative;
    number.exponent = sum->lowest + exponent;
    GString *out = g_string_new(NULL);
    number_append_canonical(out, &number);
    g_free(sum->places);
    *sum = (DecimalSum){0};
    return g_string_free(out, false);
}

Number decimal_number(const char *decimal)
{
    Number number;
    if (!number_parse(text_of(decimal), '.', &number))
        g_assert_not_reached();
    return number;
}

char *decimal_from_integer(gint64 value, int exponent)
{
    DecimalSum sum = {0};
    decimal_sum_add_integer(&sum, value, 0);
    return decimal_sum_finish(&sum, exponent);
}

char *decimal_mix(const char *a, gint64 a_weight, const char *b, gint64 b_weight, int exponent)
{
    Number first = decimal_number(a);
    Number second = decimal_number(b);
    DecimalSum sum = {0};
    decimal_sum_add(&sum, &first, a_weight);
    decimal_sum_add(&sum, &second, b_weight);
    return decimal_sum_finish(&sum, exponent);
}

bool rounding_goes_outward(Rounding rounding, bool is_negative, bool cuts_any, bool cuts_half)
{
    if (rounding == ROUND_HALF_AWAY)
        return cuts_half;
    return cuts_any && rounding == (is_negative ? ROUND_FLOOR : ROUND_CEILING);
}

char *decimal_round(const char *decimal, int exponent, Rounding rounding)
{
    Number number = decimal_number(decimal);
    DecimalSum sum = {0};
    add_digits(&sum, &number, 1);
    ensure_places(&sum, exponent, exponent + 1);
    bool cuts_any = false;
    bool cuts_half = false;
    for (int i = 0; i < exponent - sum.lowest; i++) {
        cuts_any = cuts_any || sum.places[i];
        cuts_half = ABS(sum.places[i]) >= 5;
        sum.places[i] = 0;
    }
    if (rounding_goes_outward(rounding, number.is_negative, cuts_any, cuts_half))
        decimal_sum_add_integer(&sum, number.is_negative ? -1 : 1, exponent);
    return decimal_sum_finish(&sum, 0);
}

int decimal_compare(const char *a, const char *b)
{
    Number first = decimal_number(a);
    Number second = decimal_number(b);
    return number_compare(&first, &second);
}

char *decimal_multiply(const char *a, const char *b)
{
    Number first = decimal_number(a);
    Number second = decimal_number(b);
    DecimalSum sum = {0};
    Number shifted = first;
    shifted.exponent += second.exponent + second.digit_count;
    for (const char *at = second.digits.bytes; at < text_end(second.digits); at++)
        if (is_digit(*at)) {
            shifted.exponent--;
            decimal_sum_add(&sum, &shifted, second.is_negative ? '0' - *at : *at - '0');
        }
    return decimal_sum_finish(&sum, 0);
}

/* Long division, as on paper. Digits are the values 0 to 9, highest first. */
typedef struct {
    Number dividend; /* its `digits` are those that have not been brought down yet */
    gsize width;     /* of `divisor` and `remainder`, which have a leading zero to leave space for a
                        digit */
    guchar *divisor;
    guchar *remainder;
    GString *quotient; /* as characters, without leading zeros */
    int exponent;      /* of the quotient's last digit */
    bool is_negative;
} Division;

static void division_clear(Division *division)
{
    g_free(division->divisor);
    g_free(division->remainder);
    g_string_free(division->quotient, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Division, division_clear)

static Division division_begin(const char *dividend, const char *divisor)
{
    Number top = decimal_number(dividend);
    Number bottom = decimal_number(divisor);
    gsize width = (gsize)bottom.digit_count + 1;
    Division division = {top,
                         width,
                         g_malloc0(width),
                         g_malloc0(width),
                         g_string_new(NULL),
                         top.exponent + top.digit_count - bottom.exponent,
                         top.is_negative != bottom.is_negative};
    for (gsize i = 1; i < width; i++)
        division.divisor[i] = (guchar)number_take_digit(&bottom.digits);
    return division;
}

/* Brings down the dividend's next digit, or a zero, and finds one more digit of the quotient. */
static void division_step(Division *division)
{
    guchar *remainder = division->remainder;
    memmove(remainder, remainder + 1, division->width - 1);
    remainder[division->width - 1] = (guchar)number_take_digit(&division->dividend.digits);
    char digit = '0';
    for (; memcmp(remainder, division->divisor, division->width) >= 0; digit++) {
        int borrow = 0;
        for (gsize i = division->width; i-- > 0;) {
            int difference = remainder[i] - division->divisor[i] - borrow;
            borrow = difference < 0;
            remainder[i] = (guchar)(difference + 10 * borrow);
        }
    }
    if (division->quotient->len || digit != '0')
        g_string_append_c(division->quotient, digit);
    division->exponent--;
}

static bool division_has_ended(const Division *division)
{
    for (gsize i = 0; i < division->width; i++)
        if (division->remainder[i])
            return false;
    return !division->dividend.digits.length;
}

static char *division_quotient(const Division *division)
{
    Number number = decimal_number(division->quotient->len ? division->quotient->str : "0");
    number.exponent = division->exponent;
    number.is_negative = division->is_negative;
    GString *decimal = g_string_new(NULL);
    number_append_canonical(decimal, &number);
    return g_string_free(decimal, false);
}

char *decimal_divide(const char *dividend, const char *divisor)
{
    g_auto(Division) division = division_begin(dividend, divisor);
    /* A quotient that ends needs one more step for each 2 or 5 among the divisor's factors, and
     * there are fewer than four of those to a digit. */
    gsize steps_to_end = (gsize)division.dividend.digit_count + 4 * division.width;
    for (gsize steps = 0; steps < steps_to_end || division.quotient->len <= QUOTIENT_DIGITS;
         steps++) {
        if (division_has_ended(&division))
            return division_quotient(&division);
        division_step(&division);
    }
    g_autofree char *cut = division_quotient(&division);
    return decimal_round(cut, division.exponent + (int)division.quotient->len - QUOTIENT_DIGITS,
                         ROUND_HALF_AWAY);
}

char *decimal_remainder(const char *dividend, const char *divisor)
{
    g_auto(Division) division = division_begin(dividend, divisor);
    while (division.exponent > 0)
        division_step(&division);
    g_autofree char *whole = division_quotient(&division);
    g_autofree char *multiple = decimal_multiply(whole, divisor);
    return decimal_mix(dividend, 1, multiple, -1, 0);
}

char *decimal_from_text(Text text)
{
    Number number;
    if (!number_parse(text, '.', &number) || number.traits & NUMBER_IS_INFINITE || number.unit)
        return NULL;
    GString *decimal = g_string_new(NULL);
    number_append_canonical(decimal, &number);
    return g_string_free(decimal, false);
}
