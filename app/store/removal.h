/* Removes rows and snapshots, inside a transaction, so that no trace of them stays in the file. */
#pragma once

#include "snapshot.h"

/* Each takes an array of Snapshot. Pruning keeps the profiles; a dataset goes with its last load.
 */
void removal_prune(Sql *sql, const GPtrArray *snapshots);
void removal_drop(Sql *sql, const GPtrArray *snapshots);

/* The last two steps of both. Each journals little when it is a transaction by itself, but the
 * rows' bytes stay in the file until it has shrunk. */
void removal_free_rows(Sql *sql, const GPtrArray *snapshots);
void removal_shrink(Sql *sql, guint max_pages);

/* Outside a transaction: writes the whole file afresh, as one that removal_shrink can shrink. */
void removal_rebuild(Sql *sql);

enum {
    ALL_PAGES = G_MAXINT32
};
