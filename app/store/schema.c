/* A workbench may come from anyone, and its schema is code: a view, a CHECK constraint or an index
 * on an expression runs whenever assay reads or writes the table. So each object in the file is
 * compared with a reference before any of them is used.
 *
 * The reference for the latest format is schema.sql. The reference for an older format is an empty
 * database on which that format's migrations have been run. Definitions are compared token by
 * token, because pragmas such as table_xinfo show neither constraints nor the bodies of views. */
#include "schema.h"

#include "base/name.h"
#include "sql/tokenizer.h"

/* The Makefile makes these from schema/. The list of migrations ends with NULL. */
extern const char SCHEMA[];
extern const char *const SCHEMA_MIGRATIONS[];

int schema_latest_format(void)
{
    return (int)g_strv_length((GStrv)SCHEMA_MIGRATIONS);
}

static void run_migrations(Sql *sql, int from, int to)
{
    for (int i = from; i < to; i++)
        sql_script(sql, "%s", SCHEMA_MIGRATIONS[i]);
}

void schema_upgrade(Sql *sql, int format)
{
    if (format)
        run_migrations(sql, format, schema_latest_format());
    else
        sql_script(sql, "%s", SCHEMA);
    sql_script(sql, "PRAGMA user_version = %d", schema_latest_format());
}

/* Returns a script with the CREATE statements of an older format. */
static char *dump_old_schema(Sql *sql, int format)
{
    sqlite3 *db = NULL;
    int status = sqlite3_open(":memory:", &db);
    Sql empty;
    sql_init(&empty, db, sql->title, sql->cancel);
    sql_note(&empty, status);
    run_migrations(&empty, 0, format);
    g_autoptr(Rows) objects =
        sql_rows(&empty, "SELECT sql FROM sqlite_schema WHERE name GLOB 'assay_*'", NULL);
    GString *script = g_string_new(NULL);
    for (guint i = 0; i < objects->count; i++)
        g_string_append_printf(script, "\n%s;", row_string((Row){objects, i}, "sql"));
    sql_check(&empty, &sql->error);
    sql_clear(&empty);
    return g_string_free(script, false);
}

/* Maps the name of each object that a script creates to the start of its statement. */
static GHashTable *index_statements(const char *script)
{
    GHashTable *statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *at = script; (at = strstr(at, "\nCREATE "));) {
        const char *name = strstr(++at, " assay_");
        g_hash_table_insert(statements, token_unquote(token_at(name)), (char *)at);
    }
    return statements;
}

/* Whether a stored definition is the reference's statement, which ends with a semicolon. Comments
 * and white space may differ. */
static bool matches_reference(const char *definition, const char *reference)
{
    gsize length = strlen(definition);
    if (strncmp(definition, reference, length) == 0 && reference[length] == ';')
        return true;
    Token actual = token_at(definition);
    Token expected = token_at(reference);
    while (*expected.text.bytes != ';' && text_equal(actual.text, expected.text)) {
        actual = token_after(actual);
        expected = token_after(expected);
    }
    return *expected.text.bytes == ';' && actual.kind == TOKEN_END;
}

/* Whether a table or an index has just one pair of parentheses, around its columns. It then has no
 * constraint or generated column with an expression, and calls no function. A virtual table has
 * arguments there instead. */
static bool has_only_columns(const char *definition)
{
    if (token_is(token_after(token_at(definition)), "VIRTUAL"))
        return false;
    if (strchr(definition, '(') == strrchr(definition, '('))
        return true;
    guint count = 0;
    for (Token token = token_at(definition); token.kind != TOKEN_END; token = token_after(token))
        count += token_is(token, "(");
    return count == 1;
}

/* A row of sqlite_schema. SQLite refuses a file in which a row disagrees with its definition. */
typedef struct {
    const char *type;
    const char *name;
    const char *table;      /* the table of an index or a trigger, and otherwise the name */
    const char *definition; /* empty for an index that a constraint has made */
} SchemaObject;

/* Judges an object that is not in the reference. Triggers never fire. Other programs' tables and
 * views are reached only by SQL that names them. What remains is the tables of rows and lookups,
 * and indexes on assay's tables. */
static bool is_harmless(SchemaObject object)
{
    bool is_reserved = g_ascii_strncasecmp(object.table, "assay_", strlen("assay_")) == 0 ||
                       strchr(object.table, '@');
    return !is_reserved || g_str_equal(object.type, "trigger") ||
           (!g_str_equal(object.type, "view") && has_only_columns(object.definition));
}

/* Whether a view's SELECT is the one stored with the snapshot whose rows it reads. typed_view.c
 * checks that SELECT before assay uses it. */
static bool is_typed_view(Sql *sql, const char *definition)
{
    Token name = token_after(token_after(token_at(definition)));
    Text select = text_of(text_end(name.text));
    const char *rows_table = g_strrstr(definition, "assay_rows_");
    return rows_table && text_take(&select, " AS ") &&
           sql_run(
               sql, "SELECT 1 FROM assay_snapshot WHERE id = ? AND typed_select = ?",
               SQL_VALUES(sql_int(g_ascii_strtoull(rows_table + strlen("assay_rows_"), NULL, 10)),
                          sql_bytes(select)));
}

/* A view may have a dataset's name only if it is a typed view. */
static void verify_view(Sql *sql, const char *name, const char *definition)
{
    if (is_typed_view(sql, definition))
        return;
    g_autofree char *key = name_key(name);
    if (sql_run(sql, "SELECT 1 FROM assay_dataset WHERE name_key = ? OR name = ? COLLATE NOCASE",
                SQL_VALUES(sql_text(key), sql_text(name))))
        sql_note_damage(
            sql,
            "its view %s is not as assay makes it, but has a dataset's name. If you added it, drop it",
            name);
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    return value_text(sqlite3_column_value(row, column)).bytes;
}

/* Checks every object against the reference, and adds the name and the definition of each view that
 * is not in the reference to `other_views`. */
static void verify_objects(Sql *sql, const char *reference, GPtrArray *other_views)
{
    g_autoptr(GHashTable) unseen = index_statements(reference);
    g_autoptr(sqlite3_stmt) row = NULL;
    sql_note(sql, sqlite3_prepare_v2(sql->db,
                                     "SELECT lower(type), name, tbl_name, sql FROM sqlite_schema",
                                     -1, &row, NULL));
    while (sql_step(sql, row)) {
        SchemaObject object = {text_at(row, 0), text_at(row, 1), text_at(row, 2), text_at(row, 3)};
        const char *expected = g_hash_table_lookup(unseen, object.name);
        if (expected ? !matches_reference(object.definition, expected) : !is_harmless(object)) {
            sql_note_damage(sql, "its %s %s is not as assay makes it, and might run anything",
                            object.type, object.name);
        } else if (expected) {
            g_hash_table_remove(unseen, object.name);
        } else if (g_str_equal(object.type, "view")) {
            g_ptr_array_add(other_views, g_strdup(object.name));
            g_ptr_array_add(other_views, g_strdup(object.definition));
        }
    }
    g_autofree void **missing = g_hash_table_get_keys_as_array(unseen, NULL);
    if (missing[0])
        sql_note_damage(sql, "%s is missing", (const char *)missing[0]);
}

void schema_verify(Sql *sql, int format)
{
    g_autofree char *old = format < schema_latest_format() ? dump_old_schema(sql, format) : NULL;
    g_autoptr(GPtrArray) other_views = g_ptr_array_new_with_free_func(g_free);
    verify_objects(sql, old ? old : SCHEMA, other_views);
    /* This reads assay's tables, so it must wait until they have been verified. */
    for (guint i = 0; i < other_views->len; i += 2)
        verify_view(sql, other_views->pdata[i], other_views->pdata[i + 1]);
}
