/* Removes rows and snapshots so that no trace of them stays in the file. `snapshots` is an array of
 * Snapshot. Except for removal_rebuild, call these inside a transaction. */
#pragma once

#include "snapshot.h"

enum {
    REMOVAL_ALL_PAGES = G_MAXINT32
};

/* Removes the rows and keeps the profiles. */
void removal_prune(Sql *sql, const GPtrArray *snapshots);

/* Removes the snapshots, and each dataset that has none left. */
void removal_drop(Sql *sql, const GPtrArray *snapshots);

/* These are the last two steps of pruning and dropping. On a full disk each can run as a
 * transaction of its own, which needs only a small journal. The rows' bytes stay in the file until
 * it has shrunk. */
void removal_free_rows(Sql *sql, const GPtrArray *snapshots);
void removal_shrink(Sql *sql, guint max_pages);

/* Rewrites the whole file with auto_vacuum on, which removal_shrink needs. */
void removal_rebuild(Sql *sql);
