/* One attempt to read all of a column's spellings as one type, under one convention. */
#pragma once

#include "dictionary.h"
#include "profile.h"
#include "radix_sort.h"
#include "values/number.h"
#include "values/temporal.h"

/* The keys of the infinities. */
#define KEY_LOWEST G_MININT64
#define KEY_HIGHEST G_MAXINT64
/* For a number that has to be read from its spelling again. */
#define KEY_OF_LONG_NUMBER (G_MAXINT64 - 1)

static inline bool point_is_infinite(SortEntry point)
{
    return point.key == KEY_LOWEST || point.key == KEY_HIGHEST;
}

typedef struct {
    const Dictionary *dictionary;
    ValueType widest; /* the widest type allowed: TYPE_FLOAT admits every number */
    ValueFormat convention;
    bool is_pinned;        /* by the user, which admits 0 and 1 as booleans, and 20210403 */
    bool is_settled;       /* by an earlier profile, so that the type is `widest` */
    bool has_placeholders; /* NA and the like are null */
    gunichar unit;         /* if not 0, numbers in any other unit are misfits */
} ParseSpec;

typedef struct {
    ParseSpec spec;
    ValueType type;     /* the narrowest that all which fit have */
    guint traits;       /* of any spelling that fits */
    gsize ornate_count; /* of the spellings of moments */
    gunichar unit;      /* the commonest */
    bool has_mixed_units;

    /* A point for each spelling that fits an ordered type. A moment's key is its ticks. A number's
     * is its digits, to go with its exponent, until sorted_values_arrange brings all to one scale.
     */
    Buffer points;
    gsize point_count;
    Buffer exponents; /* of gint8, by point; empty if all are 0 */
    int scale;        /* the most digits after the mark */
    int magnitude;    /* the most before it */

    GArray *misfits; /* of guint32 codes, ascending, like the next */
    GArray *nulls;   /* blanks and placeholders */
    guint64 fit_rows;
    guint64 misfit_rows;
} ParsedColumn;

/* Gives up, and returns NULL, once more than `max_misfits` rows do not fit. */
ParsedColumn *parsed_column_new(ParseSpec spec, guint64 max_misfits);
void parsed_column_free(ParsedColumn *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParsedColumn, parsed_column_free)

/* The number of a point, until they are arranged. Quick, but it may lack its text of digits. */
Number parsed_column_unsorted_number(const ParsedColumn *reading, gsize index, RawText *room);

/* Whether its numbers have too many digits between them for exact keys. */
static inline bool parsed_column_is_coarse(const ParsedColumn *reading)
{
    return type_is_number(reading->type) &&
           reading->magnitude + reading->scale > NUMBER_INT64_DIGITS;
}

/* For spellings that fit. A number borrows from the tally, or from `room`. */
Number parsed_column_number(const ParsedColumn *reading, gsize code, RawText *room);
gint64 parsed_column_ticks(const ParsedColumn *reading, Text spelling);
void parsed_column_append_canonical(GString *out, const ParsedColumn *reading, Text spelling);

/* These need no tally. The first is for a spelling that does not fit. */
bool parse_spec_takes_for_null(const ParseSpec *spec, Text text);

/* False if the spelling does not fit the type. The number borrows from the text. */
bool parse_spec_parse_number(const ParseSpec *spec, Text text, Number *number);

/* Canonical text in which a date is its midnight and has no zone. False if the spelling does not
 * fit the type. */
bool parse_spec_append_common_form(GString *out, const ParseSpec *spec, Text spelling);
