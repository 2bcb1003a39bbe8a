#include "serial.h"

#include "values/number.h"
#include "values/temporal.h"

#include <math.h>

enum {
    MILLISECONDS_PER_DAY = 86400000,
    PHANTOM_LEAP_DAY = 60, /* Excel counts a 29 February 1900 */
    MAX_PLAIN_DIGITS = 20,
};

/* From ECMA-376 part 1, 18.8.30. The ids from 27 to 36 and from 50 to 58 are East Asian. */
static NumberStyle built_in_style(guint64 id)
{
    bool is_time = (id >= 18 && id <= 21) || (id >= 45 && id <= 47) || id == 32 || id == 33;
    bool is_date = (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return (NumberStyle){(is_date && !is_time) || id == 22, is_time || id == 22, id == 46, 0};
}

NumberStyle number_style(guint64 id, const char *code)
{
    if (!code)
        return built_in_style(id);
    NumberStyle style = {0};
    if (strspn(code, "0") == strlen(code) && strlen(code) <= G_MAXUINT8)
        style.digits = (guint8)strlen(code);
    bool has_m = false;
    for (const char *at = code; *at && *at != ';'; at++) {
        char c = g_ascii_tolower(*at);
        if (c == '"' || c == '[') {
            const char *close = strchr(at + 1, c == '"' ? '"' : ']');
            style.is_duration |=
                c == '[' && close > at + 1 && at + 1 + strspn(at + 1, "hmsHMS") == close;
            at = close ? close : at;
        } else if ((c == '\\' || c == '_' || c == '*') && at[1]) {
            at++;
        } else {
            style.has_date |= c == 'y' || c == 'd';
            style.has_time |= c == 'h' || c == 's';
            has_m |= c == 'm';
        }
    }
    style.has_time |= style.is_duration;
    style.has_date |= has_m && !style.has_time;
    return style;
}

static bool append_temporal(GString *out, double days, NumberStyle style, bool counts_from_1904)
{
    gint64 epoch = counts_from_1904
                       ? temporal_from_date(1904, 1, 1)
                       : temporal_from_date(1899, 12, days < PHANTOM_LEAP_DAY ? 31 : 30);
    gint64 day_limit = (temporal_from_date(10000, 1, 1) - epoch) / TICKS_PER_DAY;
    double milliseconds = rint(days * MILLISECONDS_PER_DAY);
    if (!(days >= 0 && milliseconds < (double)day_limit * MILLISECONDS_PER_DAY))
        return false;
    gint64 ticks = (gint64)milliseconds * (TICKS_PER_DAY / MILLISECONDS_PER_DAY);
    if (!style.has_date && (ticks < TICKS_PER_DAY || style.is_duration))
        temporal_append_canonical(out, ticks, TYPE_TIME, false);
    else if (!counts_from_1904 && (int)days == PHANTOM_LEAP_DAY)
        g_string_append(out, "1900-02-29");
    else
        temporal_append_canonical(
            out, epoch + ticks, style.has_time || ticks % TICKS_PER_DAY ? TYPE_DATETIME : TYPE_DATE,
            false);
    return true;
}

void serial_append(GString *out, const char *value, NumberStyle style, bool counts_from_1904)
{
    Number number;
    if (!number_parse(text_of(value), '.', &number)) {
        g_string_append(out, value);
        return;
    }
    if ((style.has_date || style.has_time) &&
        append_temporal(out, g_ascii_strtod(value, NULL), style, counts_from_1904))
        return;
    if (!number.traits) {
        for (gsize length = strlen(value); length < style.digits && !number.is_negative; length++)
            g_string_append_c(out, '0');
        g_string_append(out, value);
        return;
    }
    /* Excel writes 17 digits but shows 15, so that 1.1000000000000001 is the 1.1 that was typed. */
    char rounded[G_ASCII_DTOSTR_BUF_SIZE];
    if (number.digit_count > NUMBER_DOUBLE_DIGITS) {
        value = g_ascii_formatd(rounded, sizeof rounded, "%.15g", g_ascii_strtod(value, NULL));
        number_parse(text_of(value), '.', &number);
    }
    if (ABS(number_magnitude(&number)) > MAX_PLAIN_DIGITS)
        g_string_append(out, value);
    else
        number_append_canonical(out, &number);
}
