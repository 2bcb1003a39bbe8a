/* What a search for keys and functional dependencies is asked for, and what it finds.
 *
 * The strength of a key is its distinct combinations divided by the rows. The strength of a
 * dependency is the fraction of rows that have their group's commonest dependent. */
#pragma once

#include "table/violations.h"

enum {
    NO_DEPENDENT = -1,
    MAX_VIOLATIONS = 100, /* that a discovery lists for one result */
};

typedef struct {
    guint max_columns; /* of a key or a determinant; G_MAXUINT for all */
    double strength;   /* above 0, up to 1 */
    bool finds_keys;
    bool finds_dependencies;
    guint threads;
    Budget *budget;           /* must outlive the results */
    const Progress *progress; /* or NULL */
    /* Called at most once, when the search is likely to take more than half a minute. It may come
     * from any thread, but never during a report of progress. May be NULL. */
    void (*on_long_search)(void *context);
    void *context;
} SearchSettings;

/* The candidates of an SSIS request, which names some columns and has wildcards for others. */
typedef struct {
    const ColumnList *named;      /* are part of every candidate */
    const ColumnList *addable;    /* what a wildcard may stand for; none of them is named */
    const ColumnList *dependents; /* NULL for keys */
    guint32 allowance;            /* a candidate passes with at most this many violating rows */
    bool extends_passing;         /* whether a candidate that passes still gets more columns */
    guint max_violations;
} CandidateTemplate;

/* A key or a dependency. It is one block of memory: these fields, the columns, and then the
 * violations. */
typedef struct {
    guint32 holding_rows; /* divided by the table's rows, this is the strength */
    guint32 violation_count;
    gint16 dependent; /* NO_DEPENDENT for a key */
    guint16 column_count;
    guint16 columns[]; /* of the key or the determinant, ascending */
} Constraint;

/* Returns the worst violations, in the order of violations_list. */
const Violation *constraint_violations(const Constraint *constraint);

/* Returns a copy of the columns. Free it with g_free. */
ColumnList *constraint_columns(const Constraint *constraint);

/* The parts from which a Constraint is made. */
typedef struct {
    const guint *columns; /* in any order */
    guint column_count;
    int dependent;
    guint32 holding_rows;
    const GArray *violations; /* of Violation; or NULL */
} ConstraintParts;

/* Returns the bytes that the constraint will take. */
gsize constraint_size(const ConstraintParts *parts);

/* Free it with g_free. */
Constraint *constraint_new(const ConstraintParts *parts);

/* The results of a search. */
typedef struct {
    /* The keys by size and columns, and then the dependencies by size, columns and dependent. */
    const Constraint **items;
    gsize count;

    /* The rest is private. */
    Buffer blocks; /* the constraints, end to end */
    gsize used;    /* bytes of `blocks` */
    Buffer index;  /* holds `items` */
} Constraints;

Constraints *constraints_new(Budget *budget);
void constraints_free(Constraints *constraints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Constraints, constraints_free)

void constraints_add(Constraints *constraints, const ConstraintParts *parts);

/* Fills in `items`. Call it after the last addition. If the work was cancelled meanwhile, the items
 * must not be used. */
void constraints_sort(Constraints *constraints);
