/* Stores the changes between snapshots, and finds the snapshots and settings to compare with. */
#pragma once

#include "diff/drift/change.h"
#include "diff/rows/row_diff.h"
#include "snapshot.h"

/* Replaces what an earlier comparison of the pair stored. `after` is NULL if the dataset is
 * missing. */
void changes_store(Sql *sql, const Snapshot *before, const Snapshot *after,
                   const GPtrArray *changes);

/* Stores the counts of a comparison by key. Call it after changes_store. */
void changes_store_rows(Sql *sql, const Snapshot *before, const Snapshot *after,
                        const char *const *key, const RowCounts *counts);

/* Returns the values of the setting "threshold" or "ignore" that rules have stored for the
 * snapshot's dataset. */
GStrv changes_settings(Sql *sql, const Snapshot *snapshot, const char *name);

/* Returns the dataset's latest Snapshots that could be a baseline, up to and including `last`. The
 * oldest comes first. */
GPtrArray *changes_history(Sql *sql, const Snapshot *last, guint max_count);

/* Records that a folder held the files of exactly these Snapshots. An earlier command may have
 * loaded some of them. Call it inside a transaction. */
void changes_note_present(Sql *sql, const GPtrArray *present);

/* Finds the last comparison by key between `before` and a snapshot with the content of `after`, and
 * tells whether any row differed. Returns false if none is stored. */
bool changes_recall_rows(Sql *sql, const Snapshot *before, const Snapshot *after, bool *differed);

/* Returns the latest Snapshot of each dataset that was missing from a later load of its folder or
 * database. Unless `among` is NULL, only the load that brought that snapshot is considered. */
GPtrArray *changes_missing(Sql *sql, const Snapshot *among);
