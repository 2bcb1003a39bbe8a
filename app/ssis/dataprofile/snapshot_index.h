/* Finds the snapshots that a table's name in a request refers to. */
#pragma once

#include "request.h"
#include "store/snapshot.h"

typedef struct SnapshotIndex SnapshotIndex;

/* Borrows the Snapshots. */
SnapshotIndex *snapshot_index_new(Sql *sql, const GPtrArray *snapshots);
void snapshot_index_free(SnapshotIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SnapshotIndex, snapshot_index_free)

/* Returns the snapshots that fit the name best. There may be none or several. */
GPtrArray *snapshot_index_find(const SnapshotIndex *index, const RequestSide *side);

/* Returns the snapshot that fits best, or NULL. Among equals it prefers the one from the same
 * folder or database as `beside`. */
const Snapshot *snapshot_index_find_beside(const SnapshotIndex *index, const RequestSide *side,
                                           const Snapshot *beside);
