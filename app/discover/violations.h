/* How far a table is from keeping a key or a dependency, counted on all its rows. */
#pragma once

#include "constraint.h"
#include "table/group_counter.h"

typedef struct {
    guint32 rows; /* the fewest that would have to go */
    guint violation_count;
    Violation violations[MAX_VIOLATIONS]; /* the worst first */
} Breach;

/* Measures the trail's columns as a determinant of `dependent`, or as a key if that is NULL.
 * Gives up, returning false, once more than `allowance` rows are in breach. */
bool breach_measure(Breach *breach, Trail *trail, GroupCounter *census, const Codes *dependent,
                    guint32 allowance);

/* The `most` worst groups, with one Violation for each. For a dependency, its count is of all the
 * group's rows that lack the commonest dependent. */
GArray *breach_list_groups(Trail *trail, GroupCounter *census, const Codes *dependent, guint most);

/* Keeps any count of the worst Violations: most rows first, and then by first row. */
typedef struct {
    GArray *kept;
    guint most;
    Violation bar; /* what a newcomer has to beat */
} Worst;

Worst worst_new(guint most);
void worst_offer(Worst *worst, Violation violation);

/* Returns `kept`, in order, which the caller frees in the end. */
GArray *worst_settle(Worst *worst);
