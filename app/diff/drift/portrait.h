/* A stored profile, as much of it as comparing takes. A figure that it lacks is NAN. */
#pragma once

#include "discover/name_stem.h"
#include "profile/profile.h"

#include <math.h>

typedef struct {
    char *text;
    double count;
} Item;

/* An empty array of them, which owns their texts. */
GArray *items_new(void);
void items_add(GArray *items, const char *text, double count);

typedef struct {
    char *name;
    Label label;
    ValueType type;
    bool is_sample;
    bool is_primary_key; /* by itself */
    bool is_declared;    /* its type is a server's, and not what its values suggest */
    bool is_imported;    /* from SSIS: its percentiles are a straight line through its range */
    bool trims_lengths;  /* they leave out spaces at an end */
    bool has_surrogates; /* some character is two units long to SSIS, as far as is known */
    bool has_spaces;     /* at an end of some value, as far as is known */
    double rows, nulls, misfits, distinct, once, negatives, capitals, lowercase;
    double min_length, max_length;
    double mean, stddev;
    double percentiles[PERCENTILE_COUNT]; /* for moments, in days */
    char *least, *median, *most;          /* as text; NULL where there is none */
    GArray *values;                       /* of Item, commonest first */
    GArray *lengths;
    GArray *patterns; /* with an example for each text; without the catch-all */
    char *first_regex;
} ColumnPortrait;

static inline double column_filled(const ColumnPortrait *column)
{
    return column->rows - column->nulls;
}

static inline double column_span(const ColumnPortrait *column)
{
    return column->percentiles[PERCENTILE_COUNT - 1] - column->percentiles[0];
}

static inline bool column_has_percentiles(const ColumnPortrait *column)
{
    return isfinite(column_span(column));
}

/* A key, dependency or inclusion that a search found. */
typedef struct {
    int kind;      /* 0, 1 or 2, in that order */
    GStrv columns; /* in an inclusion, in the order of the parent's */
    char *target;  /* the dependent, or the parent with its columns; "" for a key */
    char *parent;  /* the dataset alone */
    double rows, breaches;
    bool is_notable; /* informative, or a likely foreign key; a key always is */
    bool is_primary;
} Relation;

/* How far a search went. */
typedef struct {
    bool was_made;
    double max_columns, strength;
} Reach;

/* A custom metric; or a finding, whose number is 0 if it passed, 1 for a warning and 2 for an
 * error. */
typedef struct {
    char *column; /* NULL for the table's */
    char *name;
    double number;
    char *text;
    bool is_built_in;
} Note;

typedef struct {
    char *dataset;
    double rows, duplicates, rejected;
    bool is_sample;
    bool is_imported;      /* from SSIS, which keeps neither the order of columns nor findings */
    bool may_lack_columns; /* since SSIS was not asked about all */
    bool has_values;       /* in a form that other profiles share */
    GArray *columns;       /* of ColumnPortrait */
    GArray *metrics;       /* of Note, like the next */
    GArray *findings;
    Reach reaches[3];
    GArray *relations; /* of Relation */
    GStrv parents;     /* of either side's inclusions, those that this one's search covered */
} Portrait;

Portrait *portrait_new(const char *dataset);
void portrait_free(Portrait *portrait);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Portrait, portrait_free)

static inline const ColumnPortrait *portrait_column(const Portrait *portrait, guint index)
{
    return &g_array_index(portrait->columns, ColumnPortrait, index);
}

/* For name_index_find. */
GHashTable *portrait_index_columns(const Portrait *portrait);
