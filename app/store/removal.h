/* Removes rows and snapshots, inside a transaction, so that no trace of them stays in the file. */
#pragma once

#include "snapshot.h"

/* Keeps the profile. */
void removal_prune(Sql *sql, const Snapshot *snapshot);

/* A dataset goes with its last snapshot. */
void removal_drop(Sql *sql, const Snapshot *snapshot);

/* Must follow the two above, once. */
void removal_finish(Sql *sql, bool has_dropped);
