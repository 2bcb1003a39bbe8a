/* A key or a functional dependency, with how well it holds. */
#pragma once

#include "base/buffer.h"

enum {
    NO_DEPENDENT = -1,
    MAX_VIOLATIONS = 100,
};

/* For a key, a combination that repeats. For a dependency, a dependent value that is not the
 * commonest in its group. */
typedef struct {
    guint32 row;       /* the first that has it, from 0 */
    guint32 usual_row; /* the same for the commonest, the earliest of equals; 0 for a key */
    guint32 count;     /* of rows that have it */
    guint32 usual_count;
    guint32 group_count; /* of rows that have its determinant */
} Violation;

/* One block of memory: these fields, the columns, then the violations. */
typedef struct {
    guint32 holding_rows; /* over the table's rows, this is the strength */
    gint16 dependent;     /* NO_DEPENDENT for a key */
    guint16 violation_count;
    guint16 column_count;
    guint16 columns[]; /* of the key or the determinant, ascending */
} Constraint;

/* The worst ones: most rows first, then by first row. */
const Violation *constraint_violations(const Constraint *constraint);

/* A constraint in the making. */
typedef struct {
    const guint *columns; /* in any order */
    guint column_count;
    int dependent;
    guint32 holding_rows;
    const Violation *violations;
    guint violation_count;
} Draft;

gsize draft_size(const Draft *draft);

/* Into draft_size bytes. */
void draft_write(const Draft *draft, Constraint *constraint);

typedef struct {
    /* Keys by size and columns, then dependencies by size, columns and dependent. */
    const Constraint **items;
    gsize count;
    Buffer blocks; /* the constraints, back to back */
    gsize used;    /* bytes of those */
    Buffer index;  /* holds `items` */
} Constraints;

Constraints *constraints_new(Budget *budget);
void constraints_free(Constraints *constraints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Constraints, constraints_free)

void constraints_add(Constraints *constraints, const Draft *draft);

/* Fills in `items`, after the last addition. After an interrupt they must not be used. */
void constraints_sort(Constraints *constraints);
