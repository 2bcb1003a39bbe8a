#include "native.h"

#include "number.h"

#include <math.h>

enum {
    USUAL_DECIMALS = 6
};

Text native_format_integer(char buffer[G_ASCII_DTOSTR_BUF_SIZE], gint64 value)
{
    char *end = buffer + G_ASCII_DTOSTR_BUF_SIZE;
    char *at = end;
    for (guint64 digits = value < 0 ? -(guint64)value : (guint64)value; digits || at == end;
         digits /= 10)
        *--at = (char)('0' + digits % 10);
    if (value < 0)
        *--at = '-';
    return text_between(at, end);
}

/* Most stored reals are amounts with a few decimals, which need no search for their digits. */
static const char *format_short_real(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value)
{
    double power = (double)POWERS_OF_TEN[USUAL_DECIMALS];
    double scaled = rint(fabs(value) * power);
    if (!(scaled < (double)POWERS_OF_TEN[NUMBER_DOUBLE_DIGITS]) || scaled / power != fabs(value))
        return NULL;
    char *at = buffer + G_ASCII_DTOSTR_BUF_SIZE - 1;
    *at = '\0';
    guint64 digits = (guint64)scaled;
    int place = -USUAL_DECIMALS;
    for (; place < -1 && digits % 10 == 0; place++)
        digits /= 10;
    for (; digits || place <= 0; place++, digits /= 10) {
        if (place == 0)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (value < 0)
        *--at = '-';
    return at;
}

const char *native_format_real(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    const char *text = format_short_real(buffer, value);
    for (gsize i = 0; !text && i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(buffer, G_ASCII_DTOSTR_BUF_SIZE, formats[i], value);
        if (g_ascii_strtod(buffer, NULL) == value || i + 1 == G_N_ELEMENTS(formats))
            text = buffer;
    }
    return text;
}

const char *native_format_decimal(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value)
{
    const char *text = native_format_real(buffer, value);
    Number number;
    if (fabs(value) > 1e-4 || !number_parse(text_of(text), '.', &number) ||
        -number.exponent > NUMBER_INT64_DIGITS)
        return text;
    g_autoptr(GString) plain = g_string_new(NULL);
    number_append_canonical(plain, &number);
    g_strlcpy(buffer, plain->str, G_ASCII_DTOSTR_BUF_SIZE);
    return buffer;
}

void native_format_bytes(char *out, const guchar *bytes, gsize length)
{
    *out++ = '0';
    *out++ = 'x';
    for (gsize i = 0; i < 2 * length; i++)
        out[i] = "0123456789ABCDEF"[i % 2 ? bytes[i / 2] & 0xF : bytes[i / 2] >> 4];
}
