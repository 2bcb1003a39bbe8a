/* The functions that assay adds to SQLite for users to call, and its NOCASE collation. */
#pragma once

#include <sqlite3.h>

/* Also registers the functions of runtime.h. */
void functions_register(sqlite3 *db);
