/* One record of a run log, cut into fields that are still as they were written. Every layout's
 * reader fills the ones that it has. */
#pragma once

#include "base/text.h"

typedef enum {
    /* An event keeps these as words. */
    FIELD_EVENT,
    FIELD_COMPUTER,
    FIELD_OPERATOR,
    FIELD_SOURCE,
    FIELD_SOURCE_ID,
    FIELD_EXECUTION_ID,
    FIELD_PATH,
    FIELD_DATA_CODE,
    FIELD_MESSAGE,
    WORD_FIELD_COUNT,

    FIELD_START = WORD_FIELD_COUNT,
    FIELD_END,
    FIELD_MILLISECONDS,
    FIELD_NUMBER, /* rises in the order of writing */

    /* What Windows says of a record. */
    FIELD_LOGGED,
    FIELD_PROVIDER,
    FIELD_EVENT_ID,
    FIELD_COUNT,
} LogField;

typedef struct {
    guint64 line;
    Text raw;
    Text fields[FIELD_COUNT];
} Entry;

/* The event that stands for a row of SSISDB's statistics, which is a whole run. */
#define EVENT_OF_STATISTICS "ExecutableStatistics"

/* Whether a word is spelled like the events of SSIS: OnError, PackageStart, User:Anything. */
static inline bool is_event_name(Text word)
{
    return (text_take(&word, "User:") || text_take(&word, "On") || text_take(&word, "Package")) &&
           word.length && g_ascii_isupper(*word.bytes) && !memchr(word.bytes, ' ', word.length);
}

/* A program that saved the log again may have made 7.0 of 7. */
static inline Text drop_zero_fraction(Text number)
{
    text_take_last(&number, ".0");
    return number;
}

/* Fails for anything but up to 18 digits. */
static inline bool parse_digits(Text text, gint64 *number)
{
    *number = 0;
    text = drop_zero_fraction(text);
    if (!text.length || text.length > 18)
        return false;
    for (gsize i = 0; i < text.length; i++) {
        if (!is_digit(text.bytes[i]))
            return false;
        *number = *number * 10 + (text.bytes[i] - '0');
    }
    return true;
}
