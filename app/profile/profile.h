/* What the engine finds. docs/profile.md defines each figure. */
#pragma once

#include "text_list.h"
#include "values/personal.h"
#include "values/type.h"

enum {
    PERCENTILE_COUNT = 101
};

/* How a column was read, where its spellings could be read in more than one way. */
typedef enum {
    VALUE_FORMAT_NONE,
    VALUE_FORMAT_POINT,
    VALUE_FORMAT_COMMA,
    VALUE_FORMAT_DMY,
    VALUE_FORMAT_MDY,
    VALUE_FORMAT_CODE, /* digits that are not a number */
} ValueFormat;

extern const char *const VALUE_FORMAT_NAMES[];

typedef struct {
    guint64 length;
    guint64 count;
} LengthCount;

typedef struct {
    char *regex;
    GString *example; /* NULL for the catch-all */
    guint64 count;
} Pattern;

/* Counts the values from `low` up to, but without, `high`. */
typedef struct {
    char *low;
    char *high;
    guint64 count;
} Bin;

/* What a typed view needs. Any spelling that is not among `lookups` is plain: it has no traits
 * beyond `traits`, and is not ornate. */
typedef struct {
    ValueType type;
    ValueFormat convention;
    Comparison comparison;
    guint traits; /* NumberTraits, TemporalTraits or HexTraits, by the type */
    gunichar unit;
    /* If not 0, some numbers would lose digits. Plain spellings longer than this are those,
     * in canonical form; shorter ones have no trait but a decimal point. */
    int longest_number;
    /* The spellings whose values the view cannot work out for itself. A null or a misfit has no
     * value. The number is 1 for a number that SQLite could not hold whole, which stays text. */
    TextList lookups;
    /* If there are any, no spelling is plain. It is cut two characters before its first colon, and
     * its value is the two halves' values in a row. There are far fewer halves than moments. */
    TextList halves;
} CastPlan;

/* The figures of numbers; dates and times have those down to the histogram. */
typedef struct {
    char *percentiles[PERCENTILE_COUNT]; /* canonical text */
    guint64 outlier_count;
    int scale;
    GArray *histogram; /* of Bin */
    TextList lowest;   /* values with their counts, from the end inward, like the next */
    TextList highest;
    int precision;
    guint64 zero_count;
    guint64 negative_count;
    char *sum;
    double mean, stddev, stddev_sample, skewness, kurtosis; /* NAN where undefined */
} Statistics;

typedef struct {
    CastPlan typing;
    ValueType narrower_type; /* that every value of declared text fits; or TYPE_EMPTY */
    char *notice;            /* a doubt about the reading, for the user */
    PersonalEvidence personal;

    guint64 null_count;
    guint64 misfit_count;
    guint64 infinite_count;
    guint64 distinct_count;
    guint64 once_count;
    GString *min_value;
    GString *max_value;
    Statistics *statistics; /* NULL without an ordered value */
    TextList values;        /* with their counts, commonest first, like the next two */
    TextList misfits;
    TextList placeholders; /* the spellings read as null on account of the type */

    guint64 empty_count;
    guint64 blank_count;
    guint64 padded_count;
    guint64 garbled_count;
    guint64 capitals_count; /* for text, like the next */
    guint64 lowercase_count;
    guint64 max_utf16_length;
    GArray *lengths;  /* of LengthCount, shortest first */
    GArray *patterns; /* of Pattern, commonest first */
} ColumnProfile;

typedef struct {
    guint64 row_count;
    guint64 duplicate_rows;
    guint column_count;
    ColumnProfile *columns;
} Profile;

Profile *profile_new(guint column_count, Budget *budget);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

Statistics *statistics_new(Budget *budget);

/* Distinct values, with null as one of them: the most rows that the column can tell apart. */
static inline guint64 profile_class_count(const ColumnProfile *column)
{
    return column->distinct_count + (column->null_count > 0);
}
