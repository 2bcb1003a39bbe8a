/* Counts the rows that violate a key or a functional dependency, and lists the worst cases.
 *
 * Rows are grouped by the key, or by the determinant. Under a key, one row of each group holds.
 * Under a dependency, the rows with the group's *usual* dependent hold. That is the commonest one,
 * or the earliest of several that are equally common. All other rows are violating rows. */
#pragma once

#include "groups.h"
#include "profile/top_k.h"

/* For a key, a combination that repeats. For a dependency, a dependent that is not the usual one of
 * its group. For a foreign key, a combination that the parent lacks. */
typedef struct {
    guint32 row;         /* the first that has it, from 0 */
    guint32 usual_row;   /* the first that has the usual dependent; 0 except for a dependency */
    guint32 count;       /* of the rows that have it */
    guint32 usual_count; /* of the rows that have the usual dependent */
    guint32 group_count; /* of the rows that have the determinant */
} Violation;

/* What one Violation of a dependency stands for. */
typedef enum {
    VIOLATION_PER_VALUE, /* one dependent within a group */
    VIOLATION_PER_GROUP, /* all violating rows of a group; `row` is the group's first */
} ViolationUnit;

/* The working memory of one thread, and the result of its latest count. */
typedef struct {
    guint32 violating_rows;

    /* The rest is private. */
    ViolationUnit unit;
    guint32 allowance;
    CodeCounter codes;
    TopK worst;       /* each entry's code is an index into `slots` */
    GArray *slots;    /* of Violation */
    RowSet *selected; /* if not NULL, it gets the violating rows */
} ViolationCounter;

/* The counter keeps the `max_listed` worst violations. */
ViolationCounter violation_counter_new(guint max_listed, ViolationUnit unit, Budget *budget);
void violation_counter_clear(ViolationCounter *counter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ViolationCounter, violation_counter_clear)

/* Tests the selected columns of the cache as a determinant of `dependent`, or as a key if that is
 * NULL. Gives up and returns false once more than `allowance` rows violate it. */
bool violations_count(ViolationCounter *counter, PartitionCache *cache, const Codes *dependent,
                      guint32 allowance);

/* Returns the worst Violations of a count that has succeeded. Those with the most rows come first,
 * and ties are in the order of their first rows. */
GArray *violations_list(ViolationCounter *counter);

/* Returns the rows of `scope` that violate the dependency of one grouping on another. */
RowSet *violations_select(const Groups *determinant, const RowSet *scope, const Groups *dependent);

/* Groups some violating rows, and lists the largest groups as violations_list does. */
GArray *violations_list_groups(const Groups *groups, const RowSet *rows, guint max_listed);
