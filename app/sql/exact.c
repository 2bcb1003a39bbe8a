/* Most numbers are held as 128-bit integers with a decimal scale. An operation that would overflow
 * those is done again on decimal text, by values/decimal.h. */
#include "exact.h"

#include "values/native.h"

#include <math.h>

enum {
    USUAL_SCALE = 2, /* the scale of amounts of money, which is tried first */
    MAX_REAL_SCALE = NUMBER_INT64_DIGITS,
    MAX_SCALED_DIGITS = 38,        /* this many digits always fit 128 bits */
    MAX_DIGIT_PRODUCT = 100000000, /* of two operands' lengths; this takes a fraction of a second */
    KEY_HEAD_SIZE = 5,
};

#define REAL_DIGITS_LIMIT POWERS_OF_TEN[NUMBER_DOUBLE_DIGITS]

typedef unsigned __int128 Magnitude;

#define MAX_DIGITS (~(Magnitude)0 >> 1)

/* The first byte of a key. */
typedef enum {
    KEY_MINUS_INFINITY = 1,
    KEY_NEGATIVE,
    KEY_ZERO,
    KEY_POSITIVE,
    KEY_INFINITY,
} KeyClass;

static inline Magnitude magnitude_of(__int128 digits)
{
    return digits < 0 ? -(Magnitude)digits : (Magnitude)digits;
}

static inline bool fits_int64(__int128 digits)
{
    return digits == (gint64)digits;
}

static inline int bit_count(Magnitude size)
{
    return size >> 64 ? 128 - __builtin_clzll((guint64)(size >> 64))
                      : 64 - __builtin_clzll((guint64)size | 1);
}

/* The exponent is at most MAX_SCALED_DIGITS. */
static inline __int128 power_of_ten(int exponent)
{
    return exponent <= NUMBER_INT64_DIGITS
               ? POWERS_OF_TEN[exponent]
               : POWERS_OF_TEN[NUMBER_INT64_DIGITS] * power_of_ten(exponent - NUMBER_INT64_DIGITS);
}

static int digit_count(Magnitude size)
{
    /* 1233 / 4096 is the logarithm of 2, near enough to be off by one at most. */
    int count = bit_count(size) * 1233 >> 12;
    return count + (size >= (Magnitude)power_of_ten(count));
}

/* multiply and shift return false if the result might not fit. */
static inline bool multiply(__int128 *digits, __int128 factor)
{
    if (bit_count(magnitude_of(*digits)) + bit_count(magnitude_of(factor)) > 127)
        return false;
    *digits *= factor;
    return true;
}

static inline bool shift(__int128 *digits, int places)
{
    return !places || (places <= MAX_SCALED_DIGITS && multiply(digits, power_of_ten(places)));
}

/* Sets the number, without any zeros at the end of its fraction. It writes each field separately,
 * since copying a whole Exact that has just been written stalls the processor. */
static inline void set_scaled(Exact *number, __int128 digits, int scale)
{
    for (; scale > 0 && !fits_int64(digits) && digits % 10 == 0; scale--)
        digits /= 10;
    if (fits_int64(digits)) {
        gint64 small = (gint64)digits;
        for (; scale > 0 && small % 10 == 0; scale--)
            small /= 10;
        digits = small;
    }
    number->digits = digits;
    number->scale = scale;
    number->form = EXACT_SCALED;
}

static inline Exact float_of(double real)
{
    return (Exact){.form = EXACT_FLOAT, .real = real};
}

/* Reading */

void exact_from_number(Exact *number, const Number *finite)
{
    __int128 digits = finite->coefficient;
    if (!number_is_short(finite) && finite->digit_count <= MAX_SCALED_DIGITS) {
        Text rest = finite->digits;
        digits = 0;
        for (int i = 0; i < finite->digit_count; i++)
            digits = digits * 10 + number_take_digit(&rest);
    }
    if (finite->digit_count <= MAX_SCALED_DIGITS && shift(&digits, MAX(finite->exponent, 0))) {
        set_scaled(number, finite->is_negative ? -digits : digits, MAX(-finite->exponent, 0));
        return;
    }
    GString *decimal = g_string_new(NULL);
    number_append_canonical(decimal, finite);
    Number canonical = decimal_number(decimal->str);
    if (canonical.digit_count <= MAX_SCALED_DIGITS) {
        exact_from_number(number, &canonical);
        g_string_free(decimal, true);
    } else {
        *number = (Exact){.form = EXACT_DECIMAL, .decimal = g_string_free(decimal, false)};
    }
}

/* Replaces the number with a decimal, and frees that text. */
static void replace(Exact *number, char *taken)
{
    g_autofree char *decimal = taken;
    Number parsed = decimal_number(decimal);
    exact_clear(number);
    exact_from_number(number, &parsed);
}

bool exact_from_text(Exact *number, Text text)
{
    for (gsize i = 0; i < text.length; i++)
        if (!is_digit(text.bytes[i]) && !(text.bytes[i] && strchr(".-+eE \t\n\r", text.bytes[i])))
            return false;
    Number parsed;
    if (!number_parse(text, '.', &parsed) ||
        parsed.traits & (NUMBER_HAS_GROUPS | NUMBER_HAS_ODD_SIGN))
        return false;
    exact_from_number(number, &parsed);
    if (parsed.traits & NUMBER_HAS_EXPONENT)
        exact_make_float(number);
    return true;
}

/* A double has the precision to give back any 15 digits, so scaling and rounding finds them. */
static inline bool find_digits(Exact *number, double real, int scale)
{
    double power = (double)POWERS_OF_TEN[scale];
    if (!(fabs(real) * power < (double)REAL_DIGITS_LIMIT - 0.5))
        return false;
    gint64 digits = (gint64)(real * power + copysign(0.5, real));
    if ((double)digits / power != real)
        return false;
    set_scaled(number, digits, scale);
    return true;
}

static inline void from_real(Exact *number, double real)
{
    if (find_digits(number, real, USUAL_SCALE))
        return;
    int scale = MAX_REAL_SCALE;
    while (scale > 0 &&
           fabs(real) * (double)POWERS_OF_TEN[scale] >= (double)REAL_DIGITS_LIMIT - 0.5)
        scale--;
    if (!find_digits(number, real, scale))
        *number = float_of(real);
}

static bool is_canonical(Text text)
{
    text_take(&text, "-");
    const char *point = memchr(text.bytes, '.', text.length);
    for (const char *at = text.bytes; at < text_end(text); at++)
        if (!is_digit(*at) && at != point)
            return false;
    return text.length > 1 && point != text.bytes &&
           (*text.bytes != '0' || point == text.bytes + 1) && (!point || text_end(text)[-1] > '0');
}

static bool from_long_text(Exact *number, sqlite3_value *value)
{
    Text text = {(const char *)sqlite3_value_text(value), 0};
    text.length = (gsize)sqlite3_value_bytes(value);
    Number parsed;
    if (text.length <= NUMBER_DOUBLE_DIGITS || !is_canonical(text) ||
        !number_parse(text, '.', &parsed))
        return false;
    exact_from_number(number, &parsed);
    return exact_is_long(number);
}

bool exact_from_value(Exact *number, sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        set_scaled(number, sqlite3_value_int64(value), 0);
        return true;
    case SQLITE_FLOAT:
        from_real(number, sqlite3_value_double(value));
        return true;
    case SQLITE_TEXT:
        return from_long_text(number, value);
    default:
        return false;
    }
}

/* Writing. A scaled number is always kept trimmed, which makes its representation the only one. */

bool exact_is_long(const Exact *number)
{
    if (number->form != EXACT_SCALED)
        return number->form == EXACT_DECIMAL;
    return number->scale ? number->scale > MAX_REAL_SCALE ||
                               magnitude_of(number->digits) >= (Magnitude)REAL_DIGITS_LIMIT
                         : !fits_int64(number->digits);
}

/* Writes the digits so that they end at `end`, and returns them. */
static Text write_digits(char *end, Magnitude size)
{
    char *at = end;
    for (; size >> 64; size /= (Magnitude)POWERS_OF_TEN[NUMBER_INT64_DIGITS]) {
        guint64 part = (guint64)(size % (Magnitude)POWERS_OF_TEN[NUMBER_INT64_DIGITS]);
        for (int i = 0; i < NUMBER_INT64_DIGITS; i++, part /= 10)
            *--at = (char)('0' + part % 10);
    }
    for (guint64 part = (guint64)size; part; part /= 10)
        *--at = (char)('0' + part % 10);
    return text_between(at, end);
}

static void append_scaled(GString *out, const Exact *number)
{
    char buffer[MAX_SCALED_DIGITS + 1];
    Text digits = write_digits(buffer + sizeof buffer, magnitude_of(number->digits));
    gsize scale = (gsize)number->scale;
    gsize whole = digits.length > scale ? digits.length - scale : 0;
    if (number->digits < 0)
        g_string_append_c(out, '-');
    text_append(out, whole ? (Text){digits.bytes, whole} : text_of("0"));
    if (!scale)
        return;
    g_string_append_c(out, '.');
    for (gsize zeros = scale - (digits.length - whole); zeros; zeros--)
        g_string_append_c(out, '0');
    text_append(out, text_between(digits.bytes + whole, text_end(digits)));
}

void exact_append(GString *out, const Exact *number)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    Number shortest;
    if (number->form == EXACT_SCALED)
        append_scaled(out, number);
    else if (number->form == EXACT_DECIMAL)
        g_string_append(out, number->decimal);
    else if (number_parse(text_of(native_format_real(buffer, number->real)), '.', &shortest))
        number_append_canonical(out, &shortest);
}

static char *to_decimal(const Exact *number)
{
    GString *decimal = g_string_sized_new(MAX_SCALED_DIGITS + 2);
    exact_append(decimal, number);
    return g_string_free(decimal, false);
}

double exact_to_double(const Exact *number)
{
    if (number->form == EXACT_FLOAT)
        return number->real;
    /* Both operands are doubles without any rounding, so the quotient is rounded just once. */
    if (!exact_is_long(number))
        return (double)(gint64)number->digits / (double)POWERS_OF_TEN[number->scale];
    g_autofree char *decimal = to_decimal(number);
    return g_ascii_strtod(decimal, NULL);
}

void exact_make_float(Exact *number)
{
    double real = exact_to_double(number);
    exact_clear(number);
    *number = float_of(real);
}

void exact_to_result(const Exact *number, sqlite3_context *context)
{
    if (exact_is_long(number))
        sqlite3_result_text(context, to_decimal(number), -1, g_free);
    else if (number->form == EXACT_FLOAT || number->scale)
        sqlite3_result_double(context, exact_to_double(number));
    else
        sqlite3_result_int64(context, (gint64)number->digits);
}

/* Arithmetic */

static double apply_to_floats(double left, char symbol, double right)
{
    switch (symbol) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        return right == 0 ? NAN : (symbol == '/' ? left / right : fmod(left, right));
    }
}

static bool quotient_ends(guint64 remainder, guint64 divisor)
{
    for (divisor >>= __builtin_ctzll(divisor); divisor % 5 == 0;)
        divisor /= 5;
    return remainder % divisor == 0;
}

/* Long division, up to 18 digits at a step. */
static bool divide_scaled(Exact *left, const Exact *right)
{
    if (!fits_int64(right->digits))
        return false;
    guint64 divisor = (guint64)magnitude_of(right->digits);
    Magnitude quotient = magnitude_of(left->digits) / divisor;
    guint64 remainder = (guint64)(magnitude_of(left->digits) % divisor);
    int scale = left->scale - right->scale;
    for (int missing; remainder && (missing = QUOTIENT_DIGITS - digit_count(quotient)) > 0;) {
        int step = MIN(missing, NUMBER_INT64_DIGITS);
        Magnitude brought_down = remainder * (Magnitude)POWERS_OF_TEN[step];
        quotient = quotient * (Magnitude)POWERS_OF_TEN[step] + brought_down / divisor;
        remainder = (guint64)(brought_down % divisor);
        scale += step;
    }
    if (remainder && (digit_count(quotient) > QUOTIENT_DIGITS || quotient_ends(remainder, divisor)))
        return false;
    __int128 digits = (__int128)quotient + (remainder >= divisor - remainder);
    if (!shift(&digits, MAX(-scale, 0)))
        return false;
    set_scaled(left, (left->digits < 0) != (right->digits < 0) ? -digits : digits, MAX(scale, 0));
    return true;
}

/* Returns false, and changes nothing, if 128 bits are not enough. */
static inline bool apply_to_scaled(Exact *left, char symbol, const Exact *right)
{
    if (symbol == '/')
        return divide_scaled(left, right);
    __int128 a = left->digits;
    __int128 b = symbol == '-' ? -right->digits : right->digits;
    int scale = symbol == '*' ? left->scale + right->scale : MAX(left->scale, right->scale);
    bool fits = symbol == '*' ? scale <= 2 * MAX_SCALED_DIGITS && multiply(&a, b)
                              : shift(&a, scale - left->scale) && shift(&b, scale - right->scale);
    if (fits && symbol == '%')
        a %= b;
    else if (fits && symbol != '*')
        fits = !__builtin_add_overflow(a, b, &a) && !(magnitude_of(a) >> 127);
    if (fits)
        set_scaled(left, a, scale);
    return fits;
}

static ExactOutcome apply_to_decimals(Exact *left, char symbol, const Exact *right)
{
    g_autofree char *a = to_decimal(left);
    g_autofree char *b = to_decimal(right);
    gsize steps = strlen(a) + (symbol == '/' ? 4 * strlen(b) : 0);
    if (symbol == '+' || symbol == '-')
        replace(left, decimal_mix(a, 1, b, symbol == '+' ? 1 : -1, 0));
    else if ((steps + strlen(b)) * strlen(b) > MAX_DIGIT_PRODUCT)
        return EXACT_TOO_LONG;
    else if (symbol == '*')
        replace(left, decimal_multiply(a, b));
    else
        replace(left, symbol == '/' ? decimal_divide(a, b) : decimal_remainder(a, b));
    return EXACT_DONE;
}

ExactOutcome exact_apply(Exact *left, char symbol, const Exact *right)
{
    if (left->form == EXACT_FLOAT || right->form == EXACT_FLOAT) {
        exact_make_float(left);
        left->real = apply_to_floats(left->real, symbol, exact_to_double(right));
        return isnan(left->real) ? EXACT_UNDEFINED : EXACT_DONE;
    }
    bool is_by_zero = right->form == EXACT_SCALED && !right->digits;
    if (is_by_zero && (symbol == '/' || symbol == '%'))
        return EXACT_UNDEFINED;
    return left->form == EXACT_SCALED && right->form == EXACT_SCALED &&
                   apply_to_scaled(left, symbol, right)
               ? EXACT_DONE
               : apply_to_decimals(left, symbol, right);
}

int exact_compare(const Exact *a, const Exact *b)
{
    if (a->form == EXACT_FLOAT || b->form == EXACT_FLOAT)
        return (exact_to_double(a) > exact_to_double(b)) -
               (exact_to_double(a) < exact_to_double(b));
    if (a->form == EXACT_DECIMAL || b->form == EXACT_DECIMAL) {
        g_autofree char *first = to_decimal(a);
        g_autofree char *second = to_decimal(b);
        return decimal_compare(first, second);
    }
    /* A number that overflows when it is brought to the other's scale is the further from zero. */
    __int128 first = a->digits;
    __int128 second = b->digits;
    for (int scale = a->scale; first && scale < b->scale; scale++, first *= 10)
        if (magnitude_of(first) > MAX_DIGITS / 10)
            return exact_sign(a);
    for (int scale = b->scale; second && scale < a->scale; scale++, second *= 10)
        if (magnitude_of(second) > MAX_DIGITS / 10)
            return -exact_sign(b);
    return (first > second) - (first < second);
}

void exact_round(Exact *number, gint64 places, Rounding rounding)
{
    if (number->form == EXACT_FLOAT && isinf(number->real))
        return;
    if (number->form == EXACT_FLOAT) {
        from_real(number, number->real);
        if (number->form == EXACT_FLOAT)
            replace(number, to_decimal(number));
    }
    if (number->form == EXACT_SCALED && places >= number->scale)
        return;
    if (number->form == EXACT_SCALED && places >= 0 &&
        number->scale - places <= MAX_SCALED_DIGITS) {
        __int128 unit = power_of_ten(number->scale - (int)places);
        Magnitude cut = magnitude_of(number->digits % unit);
        bool is_negative = number->digits < 0;
        int step = rounding_goes_outward(rounding, is_negative, cut, 2 * cut >= (Magnitude)unit);
        set_scaled(number, number->digits / unit + (is_negative ? -step : step), (int)places);
        return;
    }
    /* Rounding beyond all of the number's digits gives the same result at every place. */
    g_autofree char *decimal = to_decimal(number);
    gint64 reach = (gint64)strlen(decimal) + 1;
    replace(number, decimal_round(decimal, (int)-CLAMP(places, -reach, reach), rounding));
}

/* Keys. After its class, a key has the count of digits before the point, and then the significant
 * digits. A negative number's are inverted, and end in a byte above any digit. */

static void append_key(GString *out, bool is_negative, int magnitude, Text digits)
{
    guchar flip = is_negative ? 0xFF : 0;
    guint32 biased = GUINT32_TO_BE((guint32)magnitude + 0x80000000) ^ (is_negative ? ~0U : 0);
    gsize start = out->len;
    char *at = g_string_set_size(out, start + KEY_HEAD_SIZE + digits.length + 1)->str + start;
    *at = is_negative ? KEY_NEGATIVE : KEY_POSITIVE;
    memcpy(at + 1, &biased, sizeof biased);
    at += KEY_HEAD_SIZE;
    while (digits.length && text_end(digits)[-1] == '0')
        digits.length--;
    for (gsize i = 0; i < digits.length; i++)
        if (is_digit(digits.bytes[i]))
            *at++ = (char)(digits.bytes[i] ^ flip);
    *at = (char)flip;
    g_string_truncate(out, (gsize)(at + is_negative - out->str));
}

void exact_append_key(GString *out, const Exact *number)
{
    if (!exact_sign(number)) {
        g_string_append_c(out, KEY_ZERO);
    } else if (number->form == EXACT_FLOAT && isinf(number->real)) {
        g_string_append_c(out, number->real < 0 ? KEY_MINUS_INFINITY : KEY_INFINITY);
    } else if (number->form == EXACT_SCALED) {
        char buffer[MAX_SCALED_DIGITS + 1];
        Text digits = write_digits(buffer + sizeof buffer, magnitude_of(number->digits));
        append_key(out, number->digits < 0, (int)digits.length - number->scale, digits);
    } else {
        g_autofree char *decimal = to_decimal(number);
        Number parsed = decimal_number(decimal);
        append_key(out, parsed.is_negative, number_magnitude(&parsed), parsed.digits);
    }
}

bool exact_from_key(Exact *number, Text key)
{
    KeyClass class = key.length ? (guchar)*key.bytes : 0;
    bool is_negative = class == KEY_NEGATIVE;
    if (class == KEY_ZERO || class == KEY_INFINITY || class == KEY_MINUS_INFINITY) {
        *number =
            class == KEY_ZERO ? (Exact){0} : float_of(class == KEY_INFINITY ? INFINITY : -INFINITY);
        return true;
    }
    if ((class != KEY_POSITIVE && !is_negative) || key.length <= (gsize)KEY_HEAD_SIZE + is_negative)
        return false;
    g_autoptr(GString) plain = text_copy((Text){key.bytes, key.length - is_negative});
    for (gsize i = 0; is_negative && i < plain->len; i++)
        plain->str[i] = (char)~plain->str[i];
    guint32 biased = 0;
    memcpy(&biased, plain->str + 1, sizeof biased);
    gint64 magnitude = (gint64)GUINT32_FROM_BE(biased) - 0x80000000;
    Text digits = {plain->str + KEY_HEAD_SIZE, plain->len - KEY_HEAD_SIZE};
    if (strspn(digits.bytes, "0123456789") != digits.length || ABS(magnitude) > MAX_DIGIT_PRODUCT)
        return false;
    Number parsed = decimal_number(digits.bytes);
    parsed.exponent = (int)(magnitude - (gint64)digits.length);
    parsed.is_negative = is_negative;
    exact_from_number(number, &parsed);
    return true;
}
