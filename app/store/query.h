/* Runs a user's SQL, which may read everything and change nothing. */
#pragma once

#include "query_catalog.h"
#include "sql/exact.h"
#include "sql/translate.h"

typedef struct {
    sqlite3_stmt *statement;
    ResultType *types; /* one for each column of the result */
    QueryCatalog *catalog;
    GHashTable *tables_read; /* the names of the tables that it reads, also through views */
    const Sql *sql;
} Query;

/* Translates and prepares one statement. The connection cannot write from then until its next
 * transaction. */
Query *query_new(Sql *sql, const char *text, GError **error);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

/* Prepares assay's own SQL as it is. The query has no catalog, and its types are unknown. */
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
