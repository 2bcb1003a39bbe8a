#include "timestamp.h"

enum {
    MAX_NUMBERS = 6,
    MAX_NUMBER_DIGITS = 4,
    MAX_TIMESTAMP_BYTES = 64,
};

/* The zones of two machines can be this far apart. */
#define MAX_CLOCK_OFFSET (26 * TICKS_PER_HOUR)

/* Returns the index of the word that it takes, or -1. */
static int take_one_of(Text *text, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (text_take(text, words[i]))
            return i;
    return -1;
}

/* Rewrites a local form, like "15/05/2018 13.41.54" or "2016/10/4 上午 08:30:06", as one that
 * temporal_parse reads. */
static bool normalize(Text text, char plain[MAX_TIMESTAMP_BYTES])
{
    static const char *const halves[] = {"AM",    "PM",    "am",   "pm",   "a.m.", "p.m.",
                                         "a. m.", "p. m.", "上午", "下午", "午前", "午後",
                                         "오전",  "오후",  "πμ",   "μμ",   NULL};
    /* An export in ASCII has "?" for an invisible mark, which is harmless. "??" is a lost word for
     * AM or PM. */
    static const char *const gaps[] = {" ",      "/",      ":",      ".",      "-",  ",",  ";",
                                       "|",      "\t",     "\"",     "?",      "年", "月", "日",
                                       "\u00A0", "\u202F", "\u200E", "\u200F", NULL};
    int count = 0;
    int half = -1;
    char *out = plain;
    while (text.length) {
        gsize digits = 0;
        while (digits < text.length && is_digit(text.bytes[digits]))
            digits++;
        if (digits > MAX_NUMBER_DIGITS || (digits && count == MAX_NUMBERS) ||
            text_starts_with(text, "??"))
            return false;
        if (digits) {
            if (count++)
                *out++ = "// ::"[count - 2];
            out = (char *)memcpy(out, text.bytes, digits) + digits;
            text = text_between(text.bytes + digits, text_end(text));
        } else if (take_one_of(&text, gaps) < 0 &&
                   (half >= 0 || (half = take_one_of(&text, halves)) < 0)) {
            return false;
        }
    }
    g_stpcpy(out, half < 0 ? "" : (half % 2 ? " PM" : " AM"));
    return count > 0;
}

static bool parse_plain(Text text, Timestamp *timestamp)
{
    Temporal temporal;
    bool is_valid = false;
    for (DateOrder order = ORDER_DMY; order <= ORDER_MDY; order++) {
        if (!is_valid || temporal.traits & TEMPORAL_ORDER_MATTERS)
            is_valid = temporal_parse(text, order, &temporal) && temporal.type != TYPE_TIME;
        timestamp->ticks[order] = is_valid ? temporal.ticks : NO_TIME;
        timestamp->has_zone |= is_valid && temporal.traits & TEMPORAL_HAS_ZONE;
        timestamp->has_time_of_day |= is_valid && temporal.type == TYPE_DATETIME;
    }
    return timestamp_ticks(timestamp) != NO_TIME;
}

bool timestamp_is_cut_to_minutes(Text text)
{
    return text.length == strlen("00:00.0") && text.bytes[2] == ':' &&
           (text.bytes[5] == '.' || text.bytes[5] == ',');
}

bool timestamp_parse(Text text, Timestamp *timestamp)
{
    char plain[MAX_TIMESTAMP_BYTES];
    *timestamp = (Timestamp){{NO_TIME, NO_TIME}, .has_zone = false};
    return text.length && !timestamp_is_cut_to_minutes(text) &&
           (parse_plain(text, timestamp) ||
            (normalize(text, plain) && parse_plain(text_of(plain), timestamp)));
}

gint64 timestamp_swap_day_and_month(gint64 ticks)
{
    GDate date = temporal_to_date(ticks);
    return temporal_from_date(g_date_get_year(&date), g_date_get_day(&date),
                              g_date_get_month(&date)) +
           ticks % TICKS_PER_DAY;
}

static bool are_near(gint64 a, gint64 b)
{
    return a != NO_TIME && b != NO_TIME && ABS(a - b) <= MAX_CLOCK_OFFSET;
}

static bool rules_out(const Timestamp *timestamp, DateOrder order)
{
    return timestamp->ticks[order] == NO_TIME && timestamp_ticks(timestamp) != NO_TIME;
}

/* Both timestamps are of the same instant. So if some readings put them close together, the other
 * readings are ruled out. */
void order_evidence_add(OrderEvidence *evidence, const Timestamp timestamps[CLOCK_COUNT])
{
    const Timestamp *inner = &timestamps[CLOCK_OF_PACKAGE];
    const Timestamp *outer = &timestamps[CLOCK_OF_EXPORT];
    bool can_agree = false;
    for (DateOrder a = ORDER_DMY; a <= ORDER_MDY; a++)
        for (DateOrder b = ORDER_DMY; b <= ORDER_MDY; b++)
            can_agree |= are_near(inner->ticks[a], outer->ticks[b]);
    for (DateOrder a = ORDER_DMY; a <= ORDER_MDY; a++)
        for (DateOrder b = ORDER_DMY; b <= ORDER_MDY; b++)
            evidence->is_ruled_out[a][b] |= can_agree ? !are_near(inner->ticks[a], outer->ticks[b])
                                                      : rules_out(inner, a) || rules_out(outer, b);
}

bool order_evidence_allows(const OrderEvidence *evidence, Clock clock, DateOrder order)
{
    const bool(*out)[2] = evidence->is_ruled_out;
    return clock == CLOCK_OF_PACKAGE ? !out[order][ORDER_DMY] || !out[order][ORDER_MDY]
                                     : !out[ORDER_DMY][order] || !out[ORDER_MDY][order];
}

bool timestamps_find_offset(const Timestamp timestamps[CLOCK_COUNT], gint32 *clock_offset)
{
    const Timestamp *inner = &timestamps[CLOCK_OF_PACKAGE];
    const Timestamp *outer = &timestamps[CLOCK_OF_EXPORT];
    bool is_found = false;
    *clock_offset = 0;
    for (DateOrder a = ORDER_DMY;
         inner->has_time_of_day && outer->has_time_of_day && a <= ORDER_MDY; a++)
        for (DateOrder b = ORDER_DMY; b <= ORDER_MDY; b++) {
            gint64 seconds =
                inner->ticks[a] / TICKS_PER_SECOND - outer->ticks[b] / TICKS_PER_SECOND;
            if (are_near(inner->ticks[a], outer->ticks[b]) &&
                (!is_found || ABS(seconds) < ABS(*clock_offset))) {
                *clock_offset = (gint32)seconds;
                is_found = true;
            }
        }
    return is_found;
}
