#include "statistics.h"

#define IS_TEXT(field) _Generic((ColumnProfile){0}.field, GString * : true, double : false)
#define FIELD(field) #field, offsetof(ColumnProfile, field), IS_TEXT(field)

/* Short names, so that the rows stay readable. */
enum {
    SHOW = STATISTIC_IN_SHOW,
    HISTORY = STATISTIC_IN_HISTORY,
    REPORT = STATISTIC_IN_REPORT,
    RULES = STATISTIC_IN_RULES,
    EVERYWHERE = STATISTIC_EVERYWHERE,
    NO_HISTORY = EVERYWHERE & ~HISTORY,
    UNLESS_ZERO = STATISTIC_HIDDEN_IF_ZERO,
    ALL_ROWS = STATISTIC_NEEDS_ALL_ROWS,
    SAFE = STATISTIC_REVEALS_NO_VALUE,
};

const Statistic STATISTICS[] = {
    {FIELD(null_count), "nulls", NULL, STATISTIC_ROWS, SCOPE_ALL, EVERYWHERE | SAFE},
    {FIELD(distinct_count), "distinct", NULL, STATISTIC_COUNT, SCOPE_ALL,
     EVERYWHERE | ALL_ROWS | SAFE},
    {FIELD(once_count), "seen once", NULL, STATISTIC_COUNT, SCOPE_ALL,
     NO_HISTORY | ALL_ROWS | SAFE},
    {FIELD(key_strength), "key strength", NULL, STATISTIC_FRACTION, SCOPE_ALL,
     SHOW | RULES | ALL_ROWS | SAFE},
    {FIELD(misfit_count), "invalid values", NULL, STATISTIC_ROWS, SCOPE_ALL,
     EVERYWHERE | UNLESS_ZERO | SAFE},
    {FIELD(empty_count), "empty", NULL, STATISTIC_ROWS, SCOPE_ALL, NO_HISTORY | UNLESS_ZERO | SAFE},
    {FIELD(blank_count), "only spaces", NULL, STATISTIC_ROWS, SCOPE_ALL,
     NO_HISTORY | UNLESS_ZERO | SAFE},
    {FIELD(padded_count), "leading or trailing spaces", NULL, STATISTIC_ROWS, SCOPE_ALL,
     NO_HISTORY | UNLESS_ZERO | SAFE},
    {FIELD(garbled_count), "garbled text", NULL, STATISTIC_ROWS, SCOPE_ALL,
     NO_HISTORY | UNLESS_ZERO | SAFE},
    {FIELD(capitals_count), "in capitals", NULL, STATISTIC_ROWS, SCOPE_CASED, RULES | SAFE},
    {FIELD(lowercase_count), "in lower case", NULL, STATISTIC_ROWS, SCOPE_CASED, RULES | SAFE},
    {FIELD(infinite_count), "infinite", NULL, STATISTIC_ROWS, SCOPE_NUMERIC,
     NO_HISTORY | UNLESS_ZERO | SAFE},

    {FIELD(min_value), "minimum", "min", STATISTIC_VALUE, SCOPE_NOT_ALL_NULL, EVERYWHERE},
    {FIELD(p1), "1st percentile", "1%", STATISTIC_PERCENTILE, SCOPE_ORDERED, NO_HISTORY},
    {FIELD(p5), "5th percentile", "5%", STATISTIC_PERCENTILE, SCOPE_ORDERED, EVERYWHERE},
    {FIELD(q1), "first quartile", "25%", STATISTIC_PERCENTILE, SCOPE_ORDERED, EVERYWHERE},
    {FIELD(median), "median", NULL, STATISTIC_PERCENTILE, SCOPE_ORDERED, EVERYWHERE},
    {FIELD(q3), "third quartile", "75%", STATISTIC_PERCENTILE, SCOPE_ORDERED, EVERYWHERE},
    {FIELD(p95), "95th percentile", "95%", STATISTIC_PERCENTILE, SCOPE_ORDERED, EVERYWHERE},
    {FIELD(p99), "99th percentile", "99%", STATISTIC_PERCENTILE, SCOPE_ORDERED, NO_HISTORY},
    {FIELD(max_value), "maximum", "max", STATISTIC_VALUE, SCOPE_NOT_ALL_NULL, EVERYWHERE},

    {FIELD(sum), "sum", NULL, STATISTIC_EXACT_NUMBER, SCOPE_FINITE, EVERYWHERE | ALL_ROWS},
    {FIELD(mean), "mean", NULL, STATISTIC_NUMBER, SCOPE_FINITE, EVERYWHERE},
    {FIELD(stddev), "standard deviation", "stddev", STATISTIC_NUMBER, SCOPE_FINITE, EVERYWHERE},
    {FIELD(stddev_sample), "sample deviation", "sample stddev", STATISTIC_NUMBER, SCOPE_FINITE,
     NO_HISTORY},
    {FIELD(skewness), "skewness", NULL, STATISTIC_NUMBER, SCOPE_FINITE, NO_HISTORY},
    {FIELD(kurtosis), "excess kurtosis", "kurtosis", STATISTIC_NUMBER, SCOPE_FINITE, NO_HISTORY},

    {FIELD(zero_count), "zeros", NULL, STATISTIC_ROWS, SCOPE_FINITE, EVERYWHERE | SAFE},
    {FIELD(negative_count), "negatives", NULL, STATISTIC_ROWS, SCOPE_FINITE, EVERYWHERE | SAFE},
    {FIELD(outlier_count), "outliers", NULL, STATISTIC_ROWS, SCOPE_ORDERED, EVERYWHERE | SAFE},

    {FIELD(min_length), "minimum length", "shortest", STATISTIC_LENGTH, SCOPE_NOT_ALL_NULL,
     EVERYWHERE | SAFE},
    {FIELD(mean_length), "mean length", NULL, STATISTIC_LENGTH, SCOPE_NOT_ALL_NULL,
     HISTORY | REPORT | RULES | SAFE},
    {FIELD(max_length), "maximum length", "longest", STATISTIC_LENGTH, SCOPE_NOT_ALL_NULL,
     EVERYWHERE | SAFE},
    {FIELD(max_utf16_length), "maximum length in UTF-16", NULL, STATISTIC_LENGTH,
     SCOPE_NOT_ALL_NULL, SAFE},
    {FIELD(precision), "precision", NULL, STATISTIC_LENGTH, SCOPE_FINITE, NO_HISTORY | SAFE},
    {FIELD(scale), "scale", NULL, STATISTIC_LENGTH, SCOPE_ORDERED, NO_HISTORY | SAFE},
    {0},
};

static bool is_in_scope(const ColumnProfile *column, StatisticScope scope)
{
    ValueType type = column->typing.type;
    switch (scope) {
    case SCOPE_NOT_ALL_NULL:
        return profile_non_nulls(column) > 0;
    case SCOPE_CASED:
        return type_has_case(type);
    case SCOPE_NUMERIC:
        return type_is_number(type);
    case SCOPE_ORDERED:
        return column->percentile_json;
    case SCOPE_FINITE:
        return column->percentile_json && type_is_number(type);
    default:
        return true;
    }
}

void statistics_complete(Profile *profile)
{
    for (guint i = 0; i < profile->column_count; i++) {
        ColumnProfile *column = &profile->columns[i];
        column->key_strength =
            profile->row_count ? profile_group_count(column) / profile->row_count : NAN;
        for (const Statistic *statistic = STATISTICS; statistic->name; statistic++)
            if (!statistic->is_text && !is_in_scope(column, statistic->scope))
                STATISTIC_NUMBER_OF(column, statistic) = NAN;
    }
}
