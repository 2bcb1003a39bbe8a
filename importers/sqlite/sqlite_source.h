/* Tables of other programs' SQLite databases. */
#pragma once

#include "importers/source.h"

#include <sqlite3.h>

/* What the maker of a statement knows of its result, and wants to learn. */
typedef struct {
    const bool *is_exact; /* by column: its doubles stand for decimals */
    void (*on_value)(void *context, guint column, sqlite3_value *value); /* that is not null */
    void *context;
} ResultReading;

/* Borrows the statement, and `reading`, which may be NULL. */
Source *sqlite_source_of_statement(sqlite3_stmt *select, const ResultReading *reading);

/* Keeps a database's own schema from running anything, and mistyped names from being strings. */
void sqlite_distrust(sqlite3 *db);
