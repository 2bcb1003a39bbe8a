#pragma once

#include "importers/source.h"

#include <sqlite3.h>

/* Adds the primary, unique and foreign keys that a SQLite table declares to the source's. */
void sqlite_read_keys(sqlite3 *db, const char *table, Source *source);
