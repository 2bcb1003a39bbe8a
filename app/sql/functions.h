/* The functions that assay adds to SQLite for users to call, and its NOCASE collation. */
#pragma once

#include <sqlite3.h>

/* Registers those of runtime.h too. */
void functions_register(sqlite3 *db);
