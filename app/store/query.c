/* Three things keep a user's statement from writing. The authorizer refuses attaching, transactions
 * and pragmas that set something. SQLite must report the prepared statement as read-only. And the
 * connection runs with PRAGMA query_only. */
#include "query.h"

static const char READ_ONLY[] =
    "SQL may only read here, and this statement could change something.\n"
    "  To remove data, use assay prune or assay drop.";

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    static const char *const reading_pragmas[] = {
        "table_info",       "table_xinfo",     "table_list",  "index_list", "index_info",
        "foreign_key_list", "integrity_check", "quick_check", NULL};
    (void)database, (void)view;
    if (action == SQLITE_READ)
        g_hash_table_add(((Query *)context)->tables_read, g_strdup(first));
    if (action == SQLITE_PRAGMA)
        return !second || text_find(text_of(first), reading_pragmas) >= 0 ? SQLITE_OK : SQLITE_DENY;
    /* Other writes are caught once the statement is prepared. */
    bool escapes = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                   action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return escapes ? SQLITE_DENY : SQLITE_OK;
}

static bool explain_failure(const Sql *sql, int status, GError **error)
{
    g_autoptr(GString) message = g_string_new(sqlite3_errmsg(sql->db));
    if (!cancel_check(sql->cancel, error))
        return false;
    if (status == SQLITE_INTERRUPT) {
        g_set_error_literal(error, ASSAY_ERROR, ASSAY_ERROR_INTERRUPTED, message->str);
        return false;
    }
    if (status == SQLITE_AUTH || status == SQLITE_READONLY ||
        g_str_has_prefix(message->str, "cannot modify"))
        return fail(error, READ_ONLY);
    if (g_str_equal(message->str, "parser stack overflow"))
        return fail(error,
                    "the SQL is nested too deeply.\n  Move a part of it into a WITH clause.");
    /* The user wrote sum, and the translation has assay_sum. */
    if (g_str_has_suffix(message->str, "()"))
        g_string_replace(message, " assay_", " ", 1);
    return fail(error, "%s%s", message->str, g_str_has_suffix(message->str, ".") ? "" : ".");
}

static bool prepare(Query *query, Sql *sql, const char *text, GError **error)
{
    const char *rest = NULL;
    g_autoptr(sqlite3_stmt) next = NULL;
    query->sql = sql;
    sql_forbid_writing(sql, true);
    if (!sql_check(sql, error))
        return false;
    sqlite3_set_authorizer(sql->db, authorize, query);
    int status = sqlite3_prepare_v2(sql->db, text, -1, &query->statement, &rest);
    bool is_prepared = status == SQLITE_OK || explain_failure(sql, status, error);
    bool has_more =
        is_prepared && (sqlite3_prepare_v2(sql->db, rest, -1, &next, NULL) != SQLITE_OK || next);
    sqlite3_set_authorizer(sql->db, NULL, NULL);
    if (!is_prepared)
        return false;
    if (!query->statement)
        return fail(error, "the query is empty.");
    if (!sqlite3_stmt_readonly(query->statement) || has_more)
        return fail(error, has_more ? "SQL runs one statement at a time." : READ_ONLY);
    query->types = g_new0(ResultType, (guint)sqlite3_column_count(query->statement));
    return true;
}

Query *query_new_untranslated(Sql *sql, const char *text, GError **error)
{
    g_autoptr(Query) query = g_new0(Query, 1);
    query->tables_read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return prepare(query, sql, text, error) ? g_steal_pointer(&query) : NULL;
}

Query *query_new(Sql *sql, const char *text, GError **error)
{
    QueryCatalog *catalog = query_catalog_new(sql);
    g_autoptr(GArray) types = g_array_new(false, false, sizeof(ResultType));
    g_autofree char *translated = sql_translate(text, &catalog->catalog, types, error);
    Query *query = translated ? query_new_untranslated(sql, translated, error) : NULL;
    if (!query) {
        query_catalog_free(catalog);
        return NULL;
    }
    query->catalog = catalog;
    for (guint i = 0; i < types->len && !sqlite3_stmt_isexplain(query->statement); i++)
        query->types[i] = g_array_index(types, ResultType, i);
    return query;
}

void query_free(Query *query)
{
    sqlite3_finalize(query->statement);
    g_free(query->types);
    g_clear_pointer(&query->catalog, query_catalog_free);
    g_hash_table_unref(query->tables_read);
    g_free(query);
}

bool query_step(const Query *query, GError **error)
{
    int status = sqlite3_step(query->statement);
    return status == SQLITE_ROW ||
           (status != SQLITE_DONE && explain_failure(query->sql, status, error));
}
