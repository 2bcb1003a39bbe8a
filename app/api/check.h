/* Running rules, and storing what they find. */
#pragma once

#include "script/scripts.h"

/* Several loads of one dataset are checked one after another, since each may be the next one's
 * baseline. So a check goes in rounds, and a round has at most one load of each dataset. */
typedef struct {
    const Session *session;
    const char *const *files; /* with none, the built-in rules run */
    GPtrArray *waiting;       /* of Snapshot, borrowed */
    GPtrArray *bound;         /* the same: what each dataset's name stands for by now */
} Check;

/* Without `targets`, the rules say which datasets they are about. */
Check check_begin(const Session *session, const char *const *files, const GPtrArray *targets);
void check_clear(Check *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/* Adds to `results`. Until the next round, SQL too takes the names for the loads checked. */
bool check_round(Check *check, RuleResults *results, GError **error);
