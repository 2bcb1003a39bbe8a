/* Finds what changed from one profile to another, and whether it matters. */
#pragma once

#include "relation_drift.h"

enum {
    DRIFT_MIN_HISTORY = 5,
    DRIFT_MAX_HISTORY = 22, /* three weeks of nightly loads */
};

/* Returns the Changes, sorted by changes_sort. The profiles need their columns with values,
 * lengths, patterns and percentiles. Metrics and findings are compared if they are loaded.
 * `relations` has the old set and the new one, or is NULL. */
GPtrArray *drift_find(const Profile *before, const Profile *after,
                      const RelationSet *const *relations, const DriftLimits *limits,
                      const CancelToken *cancel);

/* Judges the measured changes again, by how the dataset has changed before. A significant change
 * becomes minor if it is normal for the dataset. A small change of the row count becomes
 * significant if the row count used to be steady.
 *
 * `history` has the Profiles of earlier snapshots in order, at most DRIFT_MAX_HISTORY. They need
 * only the columns that have significant changes. */
void drift_check_history(GPtrArray *changes, const GPtrArray *history, const DriftLimits *limits);
