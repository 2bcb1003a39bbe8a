/* Reads the tables of other programs' SQLite databases, and the results of statements. */
#pragma once

#include "importers/source.h"

#include <sqlite3.h>

/* What the caller knows about a statement's result, and how it watches the values. */
typedef struct {
    const bool *is_exact; /* by column: its doubles stand for decimals */
    void (*on_value)(void *context, guint column,
                     sqlite3_value *value); /* called for each value that is not null */
    void *context;
} ResultReading;

/* Borrows the statement, and `reading`, which may be NULL. */
Source *sqlite_source_of_statement(sqlite3_stmt *select, const ResultReading *reading);

/* Keeps an untrusted database's schema from running code. It also makes a mistyped "name" an error
 * and not a string. */
void sqlite_harden(sqlite3 *db);
