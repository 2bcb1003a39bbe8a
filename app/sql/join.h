/* Joins by USING and NATURAL become joins by ON, since their columns may need converting like any
 * others. */
#pragma once

#include "scope.h"

/* The sources from `first` up to `middle` are joined with all those after them. */
typedef struct {
    const SqlScope *scope;
    guint first;
    guint middle;
} JoinSides;

/* Does nothing to any other JOIN node. */
void join_by_names(SqlTree *tree, JoinSides sides, SqlNode *join);
