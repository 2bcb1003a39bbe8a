/* Which inclusions are worth testing, and which of those that hold are likely foreign keys. */
#pragma once

#include "outline.h"

typedef struct {
    const TableFacts *child;
    const TableFacts *parent;
    const ColumnList *columns;
    const ColumnList *parent_columns; /* pairwise with those */
    guint64 checked_count;            /* rows with no null in the columns */
    guint64 orphan_count;
    double coverage; /* the share of the parent's distinct values that are referred to */
    bool is_declared;
} Inclusion;

static inline double inclusion_strength(const Inclusion *inclusion)
{
    guint64 checked = inclusion->checked_count;
    return checked ? (double)(checked - inclusion->orphan_count) / (double)checked : 1;
}

typedef enum {
    PAIR_IS_HOPELESS,
    PAIR_IS_POSSIBLE, /* types, ranges and counts leave room for an inclusion at the strength */
    PAIR_IS_NAMED,    /* the names suggest a reference, however weak it may be */
} Prospect;

Prospect reference_prospect(const TableFacts *child, guint column, const TableFacts *parent,
                            guint parent_column, double strength);

/* From here on, the best inclusion of some columns is a likely foreign key. */
#define LIKELY_SCORE 0.5

double reference_score(const Inclusion *inclusion);
