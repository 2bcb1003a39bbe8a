/* Stores the runs of a log with the snapshot of its events. */
#pragma once

#include "store/snapshot.h"
#include "timing.h"

/* Each task is compared with its other executions, in this snapshot and in the dataset's earlier
 * ones. */
void timing_store(Sql *sql, const Snapshot *snapshot, const Timing *timing);
