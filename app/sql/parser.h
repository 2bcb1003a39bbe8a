/* Parses SQLite's SELECT statement, with all of its expression grammar. */
#pragma once

#include "tree.h"

/* The tree borrows the SQL. Its root is a SELECT, which may have followed EXPLAIN. For any other
 * statement, such as a PRAGMA, the root is NULL. Fails if a second statement follows a SELECT. */
SqlTree *sql_parse(const char *sql, GError **error);
