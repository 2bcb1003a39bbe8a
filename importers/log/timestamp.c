#include "timestamp.h"

enum {
    MAX_NUMBERS = 6,
    LONGEST_NUMBER = 4,
    LONGEST_STAMP = 64,
};

/* Two machines' clocks may be in zones so far apart. */
#define WIDEST_OFFSET (26 * TICKS_PER_HOUR)

/* Returns the index of the word that it takes, or -1. */
static int take_one_of(Text *text, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (text_take(text, words[i]))
            return i;
    return -1;
}

/* Spells a local form, like "15/05/2018 13.41.54" or "2016/10/4 上午 08:30:06", in a plain one. */
static bool respell(Text text, char plain[LONGEST_STAMP])
{
    static const char *const halves[] = {"AM",    "PM",    "am",   "pm",   "a.m.", "p.m.",
                                         "a. m.", "p. m.", "上午", "下午", "午前", "午後",
                                         "오전",  "오후",  "πμ",   "μμ",   NULL};
    /* An export in ASCII has a ? for an invisible mark, but ?? for a half of the day. */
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
        if (digits > LONGEST_NUMBER || (digits && count == MAX_NUMBERS) ||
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

static bool parse_plain(Text text, Stamp *stamp)
{
    Temporal temporal;
    bool is_valid = false;
    for (DateOrder order = ORDER_DMY; order <= ORDER_MDY; order++) {
        if (!is_valid || temporal.traits & TEMPORAL_ORDER_MATTERS)
            is_valid = temporal_parse(text, order, &temporal) && temporal.type != TYPE_TIME;
        stamp->ticks[order] = is_valid ? temporal.ticks : NO_TIME;
        stamp->has_zone |= is_valid && temporal.traits & TEMPORAL_HAS_ZONE;
        stamp->has_time_of_day |= is_valid && temporal.type == TYPE_DATETIME;
    }
    return stamp_ticks(stamp) != NO_TIME;
}

bool stamp_is_cut_to_minutes(Text text)
{
    return text.length == strlen("00:00.0") && text.bytes[2] == ':' &&
           (text.bytes[5] == '.' || text.bytes[5] == ',');
}

bool stamp_parse(Text text, Stamp *stamp)
{
    char plain[LONGEST_STAMP];
    *stamp = (Stamp){{NO_TIME, NO_TIME}, .has_zone = false};
    return text.length && !stamp_is_cut_to_minutes(text) &&
           (parse_plain(text, stamp) ||
            (respell(text, plain) && parse_plain(text_of(plain), stamp)));
}

gint64 swap_day_and_month(gint64 ticks)
{
    GDate date = temporal_to_date(ticks);
    return temporal_from_date(g_date_get_year(&date), g_date_get_day(&date),
                              g_date_get_month(&date)) +
           ticks % TICKS_PER_DAY;
}

static bool are_near(gint64 a, gint64 b)
{
    return a != NO_TIME && b != NO_TIME && ABS(a - b) <= WIDEST_OFFSET;
}

static bool rules_out(const Stamp *stamp, DateOrder order)
{
    return stamp->ticks[order] == NO_TIME && stamp_ticks(stamp) != NO_TIME;
}

/* Both times tell the same moment, so readings that set them apart are wrong, if others do not. */
void order_evidence_add(OrderEvidence *evidence, const Stamp stamps[CLOCK_COUNT])
{
    const Stamp *inner = &stamps[CLOCK_OF_PACKAGE];
    const Stamp *outer = &stamps[CLOCK_OF_EXPORT];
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

bool stamps_find_lead(const Stamp stamps[CLOCK_COUNT], gint32 *lead)
{
    const Stamp *inner = &stamps[CLOCK_OF_PACKAGE];
    const Stamp *outer = &stamps[CLOCK_OF_EXPORT];
    bool is_found = false;
    *lead = 0;
    for (DateOrder a = ORDER_DMY;
         inner->has_time_of_day && outer->has_time_of_day && a <= ORDER_MDY; a++)
        for (DateOrder b = ORDER_DMY; b <= ORDER_MDY; b++) {
            gint64 seconds =
                inner->ticks[a] / TICKS_PER_SECOND - outer->ticks[b] / TICKS_PER_SECOND;
            if (are_near(inner->ticks[a], outer->ticks[b]) &&
                (!is_found || ABS(seconds) < ABS(*lead))) {
                *lead = (gint32)seconds;
                is_found = true;
            }
        }
    return is_found;
}
