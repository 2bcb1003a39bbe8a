#include "temporal_text.h"

#include "values/temporal.h"

enum {
    TICK_DIGITS = 7,
    MAX_TEXT_LENGTH = 128,
};

static const char ISO_PATTERN[] = "0000-00-00 00:00:00";
static const char *const ISO_TIME_PATTERN = ISO_PATTERN + sizeof "0000-00-00";

static bool is_start_of(Text text, const char *pattern)
{
    for (gsize i = 0; i < text.length; i++)
        if (!pattern[i] ||
            (pattern[i] == '0' ? !is_digit(text.bytes[i]) : text.bytes[i] != pattern[i]))
            return i == strlen(pattern) && text.bytes[i] == '.';
    return true;
}

/* The digits of the seconds' fraction that are finer than a tick, if there are any. */
static Text find_fine_digits(Text text)
{
    const char *colon = memchr(text.bytes, ':', text.length);
    const char *point = colon ? memchr(colon, '.', (gsize)(text_end(text) - colon)) : NULL;
    const char *end = point ? point + 1 : text_end(text);
    while (end < text_end(text) && is_digit(*end))
        end++;
    return point && end - point > TICK_DIGITS + 1 ? text_between(point + 1 + TICK_DIGITS, end)
                                                  : (Text){text_end(text), 0};
}

static bool parse(Text text, Temporal *temporal, Text *fine_digits)
{
    *fine_digits = find_fine_digits(text);
    char coarse[MAX_TEXT_LENGTH];
    gsize before = (gsize)(fine_digits->bytes - text.bytes);
    gsize length = text.length - fine_digits->length;
    if (length > sizeof coarse || text_find_invalid(text) != text_end(text))
        return false;
    if (fine_digits->length) {
        memcpy(coarse, text.bytes, before);
        memcpy(coarse + before, text_end(*fine_digits), length - before);
        text = (Text){coarse, length};
    }
    while (fine_digits->length && text_end(*fine_digits)[-1] == '0')
        fine_digits->length--;
    return temporal_parse(text, ORDER_DMY, temporal) || temporal_parse(text, ORDER_MDY, temporal) ||
           temporal_parse_compact(text, temporal);
}

TemporalText temporal_text_convert(GString *out, Text text, SqlKind kind)
{
    Temporal temporal;
    Text fine_digits;
    if (!parse(text, &temporal, &fine_digits))
        return is_start_of(text, kind == KIND_TIME ? ISO_TIME_PATTERN : ISO_PATTERN)
                   ? TEMPORAL_TEXT_ISO_START
                   : TEMPORAL_TEXT_OTHER;
    if (kind == KIND_ANY)
        kind = temporal.type == TYPE_TIME ? KIND_TIME : KIND_DATETIME;
    if (temporal.traits & TEMPORAL_ORDER_MATTERS ||
        (temporal.type == TYPE_TIME) != (kind == KIND_TIME))
        return TEMPORAL_TEXT_AMBIGUOUS;
    bool is_day = kind == KIND_DATE && temporal.ticks % TICKS_PER_DAY == 0 && !fine_digits.length;
    ValueType type = kind == KIND_TIME ? TYPE_TIME : (is_day ? TYPE_DATE : TYPE_DATETIME);
    gint64 fraction = temporal.ticks % TICKS_PER_SECOND;
    temporal_append_canonical(out, temporal.ticks - (fine_digits.length ? fraction : 0), type,
                              false);
    if (fine_digits.length) {
        g_string_append_printf(out, ".%07" G_GINT64_FORMAT, fraction);
        text_append(out, fine_digits);
    }
    if (kind == KIND_ZONED)
        text_append(out, text_of("+00:00"));
    return TEMPORAL_TEXT_CONVERTED;
}

/* Most other text is simply unequal to every date. But = '2027-01' is refused, since its author
 * must mean the whole month. */
bool temporal_text_is_comparable(TemporalText outcome, Text text, bool is_ordering)
{
    if (outcome == TEMPORAL_TEXT_ISO_START)
        return is_ordering || !text.length || text.length >= strlen("00:00:00");
    return outcome == TEMPORAL_TEXT_CONVERTED || (outcome == TEMPORAL_TEXT_OTHER && !is_ordering);
}

SqlKind temporal_text_kind(Text text)
{
    Temporal temporal;
    Text fine_digits;
    if (!parse(text, &temporal, &fine_digits))
        return KIND_TEXT;
    if (temporal.type == TYPE_TIME)
        return KIND_TIME;
    gsize date_length = strlen("0000-00-00");
    if (text.length < date_length || !is_start_of((Text){text.bytes, date_length}, ISO_PATTERN))
        return KIND_TEXT;
    return temporal.type == TYPE_DATE
               ? KIND_DATE
               : (temporal.traits & TEMPORAL_HAS_ZONE ? KIND_ZONED : KIND_DATETIME);
}

const char *temporal_text_example(SqlKind kind)
{
    if (kind == KIND_TIME)
        return "09:30";
    return kind == KIND_DATE ? "2027-01-31" : "2027-01-31 09:30";
}
