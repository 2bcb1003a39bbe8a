/* Stores what comparisons found, and reads what they need beside the profiles. */
#pragma once

#include "diff/drift/change.h"
#include "diff/rows/row_diff.h"
#include "snapshot.h"

/* In place of all that an earlier comparison of the pair found. `after` is NULL for a missing load.
 */
void changes_store(Sql *sql, const Snapshot *before, const Snapshot *after,
                   const GPtrArray *changes);
void changes_store_rows(Sql *sql, const Snapshot *before, const Snapshot *after,
                        const char *const *key, const RowCounts *counts);

/* Rows of assay_changes, for pairs of ids written like "(1, 2), (3, 0)". A brief report has only
 * the columns that people read. */
Rows *changes_report(Sql *sql, const char *pairs, bool takes_minor, bool is_brief);

/* The thresholds and ignored columns that rules have set for its dataset, as name=value. */
GStrv changes_settings(Sql *sql, const Snapshot *snapshot);

/* The Snapshots that could be a baseline, up to this one and with it: the last few, in order. */
GPtrArray *changes_history(Sql *sql, const Snapshot *last, guint most);

/* Records that a folder held the files of just these Snapshots, some of which an earlier command
 * had loaded. Inside a transaction. */
void changes_note_present(Sql *sql, const GPtrArray *present);

/* Finds the last comparison by key between `before` and a snapshot with the content of `after`, and
 * tells whether any row differed. Returns false if none is stored. */
bool changes_recall_rows(Sql *sql, const Snapshot *before, const Snapshot *after, bool *differed);

/* The latest Snapshots of the datasets that a later load of their folder or database lacked: the
 * one that brought `among`, or for NULL any. */
GPtrArray *changes_missing(Sql *sql, const Snapshot *among);
