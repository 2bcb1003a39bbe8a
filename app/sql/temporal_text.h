/* Converts text to the formats of dates and times. SQLite compares those as text, which is right
 * once both sides have the same format. */
#pragma once

#include "expression_type.h"

/* What a text turns out to be when it is compared with a date or a time. */
typedef enum {
    TEMPORAL_TEXT_CONVERTED,
    TEMPORAL_TEXT_ISO_START, /* like 2027-01 or 2027-02-31: not a date, but it sorts among dates */
    TEMPORAL_TEXT_AMBIGUOUS, /* like 01/02/2027, or a time beside a date */
    TEMPORAL_TEXT_OTHER,
} TemporalText;

/* If the text is a date or a time, appends it in the format of `kind`. To keep order and equality,
 * a time of day is kept even for KIND_DATE, and so are digits beyond the seventh of a second.
 * KIND_ANY accepts both times and dates. */
TemporalText temporal_text_convert(GString *out, Text text, SqlKind kind);

/* Whether it makes sense to compare a date or a time with a text that had this outcome. */
bool temporal_text_is_comparable(TemporalText outcome, Text text, bool is_ordering);

/* Returns KIND_TEXT unless the text is a date or a time in ISO form. */
SqlKind temporal_text_kind(Text text);

/* Returns an example like 2027-01-31, for messages. */
const char *temporal_text_example(SqlKind kind);
