/* SQLite compares dates and times as text. That is right once both sides are written alike. */
#pragma once

#include "expression_type.h"

/* What a text is to a date or a time that it is compared with. */
typedef enum {
    TEMPORAL_TEXT_CONVERTED,
    TEMPORAL_TEXT_ISO_START, /* like 2027-01 or 2027-02-31: no moment, but in order among them */
    TEMPORAL_TEXT_AMBIGUOUS, /* like 01/02/2027, or a time beside a date */
    TEMPORAL_TEXT_OTHER,
} TemporalText;

/* If the text is a moment, appends it as `kind` is written. A time of day stays even beside dates,
 * and so do digits beyond the seventh of a second, so that order and equality are kept.
 * KIND_ANY takes a time as well as a date. */
TemporalText temporal_text_convert(GString *out, Text text, SqlKind kind);

/* Whether comparing such a text with a moment has a meaning. */
bool temporal_text_is_comparable(TemporalText verdict, Text text, bool is_ordering);

/* KIND_TEXT unless the text is a date or a time in ISO form. */
SqlKind temporal_text_kind(Text text);

/* Like 2027-01-31, for messages. */
const char *temporal_text_example(SqlKind kind);
