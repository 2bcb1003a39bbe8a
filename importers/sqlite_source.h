/* Tables of other programs' SQLite databases. */
#pragma once

#include "source.h"

#include <sqlite3.h>

/* The names of a file's tables; with `with_views`, of its views too. */
GStrv sqlite_list_tables(const char *path, bool with_views, GError **error);

Source *sqlite_source_open(const char *path, const char *name, GError **error);

/* Borrows the statement. The arrays are by column, and may be NULL. `is_exact` says whose doubles
 * stand for decimals. `is_all_text` gets whether the values so far were all text or null. */
Source *sqlite_source_of_statement(sqlite3_stmt *select, const bool *is_exact, bool *is_all_text);

/* Keeps a database's own schema from running anything, and mistyped names from being strings. */
void sqlite_distrust(sqlite3 *db);
