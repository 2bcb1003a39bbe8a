/* The typed view over a snapshot's rows, in plain SQL for any SQLite client. It casts plain
 * spellings, and looks up the others in a table of what the engine made of them. */
#pragma once

#include "profile/profile.h"
#include "snapshot.h"

/* Stores the SELECT and its lookups, in place of any earlier ones. `columns` are the snapshot's. */
void typed_view_define(Sql *sql, const Snapshot *snapshot, const Rows *columns,
                       const Profile *profile);

/* Removes the lookups. */
void typed_view_forget(Sql *sql, const Snapshot *snapshot);

/* Points the dataset's view at its latest snapshot; without rows there, it has none. */
void typed_view_refresh(Sql *sql, const char *dataset);

/* The SQL of each of the view's `count` columns, which reads the rows as r. */
GStrv typed_view_columns(Sql *sql, const Snapshot *snapshot, guint count);

/* Whether the view shows NULL for a cell that has this text. Positions count from 1. */
bool typed_view_hides(Sql *sql, const Snapshot *snapshot, guint position, const char *text);

/* Fetches the lookups from an attached workbench, for a snapshot that has been copied. */
void typed_view_copy(Sql *sql, const char *schema, const Snapshot *snapshot);

/* A name for the number of a row, in a table of rows that has these columns. If they take all such
 * names, the first gives NULL, and the second records an error in `sql`. */
const char *rows_find_number_column(const char *const *columns);
const char *rows_number_column(Sql *sql, const char *const *columns);
