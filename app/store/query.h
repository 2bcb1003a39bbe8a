/* A user's own SQL, which may read everything and change nothing. */
#pragma once

#include "query_catalog.h"
#include "sql/exact.h"
#include "sql/translate.h"

typedef struct {
    sqlite3_stmt *statement;
    ResultType *types; /* by column of its result */
    QueryCatalog *catalog;
    GHashTable *tables_read; /* the set of SQLite's tables that it reads, through views too */
    const Sql *sql;
} Query;

/* Translates and prepares one statement. The connection cannot write from then until its next
 * transaction. */
Query *query_new(Sql *sql, const char *text, GError **error);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

/* For assay's own SQL, which SQLite takes as it is. It has no catalog and no known types. */
Query *query_new_untranslated(Sql *sql, const char *text, GError **error);

/* Whether a value of this column of the result is an exact number that SQLite holds as text. */
static inline bool query_gives_long_number(const Query *query, guint column, sqlite3_value *value)
{
    g_auto(Exact) number = {0};
    return result_is_exact(query->types[column]) && sqlite3_value_type(value) == SQLITE_TEXT &&
           exact_from_value(&number, value);
}

/* Returns false after the last row, and also on failure. */
bool query_step(const Query *query, GError **error);
