/* The table of a column's statistics. Storing, loading, masking, the terminal, history, Lua and the
 * report all go through it, so none of them needs to know a statistic by name.
 *
 * To add a statistic, give it a field in ColumnProfile, compute it, add a row to the table, and add
 * a column of the same name to assay_profile and assay_columns. */
#pragma once

#include "profile.h"

typedef enum {
    /* These are doubles in ColumnProfile. */
    STATISTIC_ROWS,     /* a count of rows, which is shown with its percentage */
    STATISTIC_COUNT,    /* any other count */
    STATISTIC_FRACTION, /* from 0 to 1 */
    STATISTIC_LENGTH,   /* in characters or digits */
    STATISTIC_NUMBER,

    /* These are GStrings of canonical text. */
    STATISTIC_EXACT_NUMBER,
    STATISTIC_VALUE,      /* one of the column's values */
    STATISTIC_PERCENTILE, /* of the column's type. A number is stored as a double. */
} StatisticKind;

/* Which columns have a statistic. */
typedef enum {
    SCOPE_ALL,
    SCOPE_NOT_ALL_NULL,
    SCOPE_CASED,   /* the types that have upper and lower case */
    SCOPE_NUMERIC, /* the types of numbers */
    SCOPE_ORDERED, /* numbers, dates and times, if there is a finite one */
    SCOPE_FINITE,  /* numbers, if there is a finite one */
} StatisticScope;

typedef enum {
    /* Where a statistic appears. SQL, the exports and Lua's columns have all of them. */
    STATISTIC_IN_SHOW = 1 << 0,
    STATISTIC_IN_HISTORY = 1 << 1,
    STATISTIC_IN_REPORT = 1 << 2,
    STATISTIC_IN_RULES = 1 << 3,
    STATISTIC_EVERYWHERE = (1 << 4) - 1,

    STATISTIC_HIDDEN_IF_ZERO = 1 << 4, /* in `show` and in the report */
    STATISTIC_NEEDS_ALL_ROWS = 1 << 5, /* a rule cannot judge it by a sample */
    /* It tells nothing about the column's values. A statistic without this flag is left out
     * wherever values are masked or redacted. */
    STATISTIC_REVEALS_NO_VALUE = 1 << 6,
} StatisticFlags;

typedef struct {
    const char *name; /* of its field, and of its column in the workbench */
    gsize offset;     /* of its field in ColumnProfile */
    bool is_text;     /* that field is a GString, and not a double */
    const char *label;
    const char *short_label; /* for the terminal, or NULL to use the label */
    StatisticKind kind;
    StatisticScope scope;
    guint flags;
} Statistic;

/* In the order in which they are shown. The last row has no name. */
extern const Statistic STATISTICS[];

/* The field of a column that holds a statistic. Its `is_text` tells which one applies. */
#define STATISTIC_NUMBER_OF(column, statistic) G_STRUCT_MEMBER(double, column, (statistic)->offset)
#define STATISTIC_TEXT_OF(column, statistic) G_STRUCT_MEMBER(GString *, column, (statistic)->offset)

/* Call this once all columns are measured. It computes the statistics that follow from others, and
 * sets those that are out of a column's scope to NAN. */
void statistics_complete(Profile *profile);
