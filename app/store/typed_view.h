/* The typed view of a snapshot gives its rows as numbers, dates and so on, in plain SQL that any
 * SQLite client can run. Every snapshot with rows stores the SELECT. The view itself exists only
 * for a dataset's latest snapshot. */
#pragma once

#include "profile/profile.h"
#include "snapshot.h"

/* Stores the SELECT and its lookup table, replacing any earlier ones. `columns` comes from
 * snapshot_columns. */
void typed_view_define(Sql *sql, const Snapshot *snapshot, const Rows *columns,
                       const Profile *profile);

/* Drops the lookup table. */
void typed_view_forget(Sql *sql, const Snapshot *snapshot);

/* Points the dataset's view at its latest snapshot. If that has no rows, the view is dropped. */
void typed_view_refresh(Sql *sql, const char *dataset);

/* Returns the SQL of each of the view's `count` columns. It calls the table of rows r. */
GStrv typed_view_columns(Sql *sql, const Snapshot *snapshot, guint count);

/* Whether the view shows NULL for a cell that has this text. Positions count from 1. */
bool typed_view_hides(Sql *sql, const Snapshot *snapshot, guint position, const char *text);

/* Completes a snapshot that was copied from the attached workbench `schema`: copies its lookup
 * table, and refreshes the view. */
void typed_view_copy(Sql *sql, const char *schema, const Snapshot *snapshot);
