/* Removes rows and snapshots, inside a transaction, so that no trace of them stays in the file. */
#pragma once

#include "snapshot.h"

/* Each takes an array of Snapshot. Pruning keeps the profiles; a dataset goes with its last load.
 */
void removal_prune(Sql *sql, const GPtrArray *snapshots);
void removal_drop(Sql *sql, const GPtrArray *snapshots);
