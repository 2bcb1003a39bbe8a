/* Running rules, and storing what they find. */
#pragma once

#include "store/session.h"
#include "store/snapshot.h"

typedef struct {
    GStrv snapshot_ids; /* of the loads that were checked */
    GStrv finding_ids;
    GStrv problems; /* why a script or a rule could not run */
} CheckOutcome;

void check_outcome_clear(CheckOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckOutcome, check_outcome_clear)

/* Runs the built-in rules, in the open transaction if there is one. Only with `reads_rows` are the
 * failing rows found. Adds to `outcome`, which may be NULL. */
bool check_built_in(const Session *session, const Snapshot *snapshot, bool reads_rows,
                    CheckOutcome *outcome, GError **error);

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

/* Start `outcome` from {0}. Until the next round, SQL too takes the names for the loads checked. */
bool check_round(Check *check, CheckOutcome *outcome, GError **error);
