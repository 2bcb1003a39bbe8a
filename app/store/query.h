/* A user's own SQL, which may read everything and change nothing. */
#pragma once

#include "sql.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Prepares one statement, with a temporary view for each name like "orders@3". From then on the
 * connection cannot write. Sets `reads_profiles` if the statement does. */
sqlite3_stmt *query_prepare(Sql *sql, const char *text, bool *reads_profiles, GError **error);

/* Returns false after the last row, and also on failure. */
bool query_step(sqlite3_stmt *statement, GError **error);
