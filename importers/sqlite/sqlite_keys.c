#include "sqlite_keys.h"

/* A row for each column of each key. A foreign key may leave it unsaid that it means the primary
 * one. An index on an expression has no name for it. */
static const char KEYS[] =
    "SELECT 0 AS kind, '' AS key, pk AS place, name, NULL, NULL FROM pragma_table_info(?1) WHERE pk"
    " UNION ALL SELECT 1, l.name, seqno, i.name, NULL, NULL FROM pragma_index_list(?1) l, pragma_index_info(l.name) i"
    " WHERE \"unique\" AND NOT partial AND origin <> 'pk'"
    " AND NOT EXISTS (SELECT 1 FROM pragma_index_info(l.name) WHERE name IS NULL)"
    " UNION ALL SELECT 2, id, seq, \"from\", \"table\","
    " coalesce(\"to\", (SELECT name FROM pragma_table_info(f.\"table\") WHERE pk = seq + 1), \"from\")"
    " FROM pragma_foreign_key_list(?1) f ORDER BY kind, key, place";

static char *take_name(sqlite3_stmt *select, int column)
{
    const char *name = (const char *)sqlite3_column_text(select, column);
    return name ? g_utf8_make_valid(name, -1) : NULL;
}

void sqlite_read_keys(sqlite3 *db, const char *table, Source *source)
{
    sqlite3_stmt *select = NULL;
    if (sqlite3_prepare_v2(db, KEYS, -1, &select, NULL) == SQLITE_OK)
        sqlite3_bind_text(select, 1, table, -1, SQLITE_STATIC);
    DeclaredKey *key = NULL;
    while (select && sqlite3_step(select) == SQLITE_ROW) {
        KeyKind kind = (KeyKind)sqlite3_column_int(select, 0);
        if (!key || sqlite3_column_int(select, 2) == (kind == KEY_PRIMARY))
            key = source_declare_key(source, kind, take_name(select, 4));
        g_ptr_array_add(key->columns, take_name(select, 3));
        if (kind == KEY_FOREIGN)
            g_ptr_array_add(key->parent_columns, take_name(select, 5));
    }
    sqlite3_finalize(select);
}
