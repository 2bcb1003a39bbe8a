/* Most of what a search finds is true by accident. This says which of it a person would care for.
 */
#pragma once

#include "constraint.h"
#include "outline.h"

typedef enum {
    FOLLOWS_FROM_NOTHING,
    FOLLOWS_FROM_KEY,      /* its determinant holds a key */
    FOLLOWS_FROM_CONSTANT, /* its dependent is nearly one value */
} FollowsFrom;

typedef struct {
    const Constraint *constraint;
    float merit;
    FollowsFrom follows_from;
} RankedConstraint;

/* Returns the keys as Ranked, the most plausible first, and enters them in the outline. */
GArray *score_rank_keys(TableFacts *facts, const Constraints *found);

/* A column that is unique, and so plainly the primary key that no search could find a better; or
 * -1. */
int score_find_obvious_key(const TableFacts *facts);

/* Returns the dependencies as Ranked, the most informative first. */
GArray *score_rank_dependencies(const TableFacts *facts, const Constraints *found, double strength);
